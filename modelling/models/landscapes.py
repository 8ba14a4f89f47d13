from django.contrib.postgres.fields import ArrayField
from django.db import models

from experiments.models import Assay
from registry.models import Catalogue


class CatalogueColumn(models.Model):
    """A cache: something computed for each compound in one block of a catalogue."""

    key = models.UUIDField(primary_key=True, help_text="A hash of the catalogue, the block and what is computed.")
    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="+")
    block = models.UUIDField(help_text="A hash of the block's structures.")
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Column {self.key}"


class Landscape(models.Model):
    """The kernel PCA of an assay's tested compounds, with a catalogue projected onto it. Drawing again replaces it."""

    assay = models.ForeignKey(Assay, models.CASCADE, related_name="landscapes")
    catalogue = models.ForeignKey(Catalogue, models.CASCADE, null=True, related_name="+")
    tested = ArrayField(models.BigIntegerField(), help_text="The compounds that had a result when it was drawn.")
    entries = models.PositiveIntegerField(help_text="How many the catalogue had.")
    explained = ArrayField(models.FloatField(), help_text="The two axes' shares of the variance.")
    arrays = models.BinaryField(help_text="In the safetensors format.")
    drawn_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["assay", "catalogue"], name="one_landscape", nulls_distinct=False)
        ]

    def __str__(self) -> str:
        return f"Landscape of {self.assay}" + (f" with {self.catalogue}" if self.catalogue else "")
