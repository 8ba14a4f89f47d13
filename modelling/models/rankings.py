from django.db import models

from modelling.models.versions import TrainedModel
from registry.models import Batch, Catalogue, Compound


class Ranking(models.Model):
    """A model's predictions for a whole catalogue."""

    model = models.ForeignKey(TrainedModel, models.PROTECT, related_name="rankings")
    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="+")
    concentration_M = models.FloatField("concentration (mol/L)")
    headings = models.JSONField(default=list, help_text="Of the catalogue's own columns.")
    size = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.catalogue} ranked by {self.model}"


class RankedCompound(models.Model):
    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="rows", db_index=False)
    rank = models.PositiveIntegerField()
    compound = models.ForeignKey(Compound, models.CASCADE, related_name="+")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="+")
    prediction = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    in_domain = models.BooleanField(null=True)
    message = models.TextField()
    known_results = models.TextField(help_text="What the model had learnt of it, in this assay and in related ones.")
    tested = models.BooleanField(help_text="Whether the assay had, or awaited, a result for it.")
    dissolves = models.BooleanField(help_text="Whether it is estimated to dissolve to a tenth of the concentration.")
    hazards = models.TextField()
    dangerous = models.BooleanField(help_text="Whether it is explosive or fatal, as far as is known.")
    cost = models.FloatField(null=True, help_text="Of the grams for all replicates.")
    cells = models.JSONField(help_text="The catalogue's own columns.")
    numbers = models.JSONField(help_text="Those of them that are numbers, for sorting.")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["ranking", "rank"], name="one_compound_per_rank")]

    def __str__(self) -> str:
        return f"Number {self.rank} of {self.ranking}"
