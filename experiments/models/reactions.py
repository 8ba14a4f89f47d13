from django.db import models

from core import audit
from core.constraints import Range, ranges
from experiments.models.assays import Assay
from registry.chemistry import solvents
from registry.models import Reaction, Solvent

REACTION_RANGES = {
    "temperature_K": Range("The temperature", 150, 700, "K"),
    "fraction": Range("The mole fraction", 0, 1, above=True),
    "value": Range("The value", -1e12, 1e12),
}


@audit.tracked(creation=True)
class ReactionResult(models.Model):
    """One value that a source reports for a reaction under its conditions."""

    assay = models.ForeignKey(
        Assay, models.PROTECT, related_name="reaction_results", limit_choices_to={"kind": "reactions"}
    )
    reaction = models.ForeignKey(Reaction, models.PROTECT, related_name="results")
    solvent = models.ForeignKey(Solvent, models.PROTECT, related_name="results")
    fraction = models.FloatField("mole fraction", default=1, help_text="The solvent's, in water. 1 if it is pure.")
    temperature_K = models.FloatField("temperature (K)")
    value = models.FloatField()
    source = models.TextField(blank=True, help_text="The citation.")
    extra = models.JSONField("other columns", default=dict, db_default={}, editable=False)

    class Meta:
        ordering = ["id"]
        constraints = ranges("reactionresult", REACTION_RANGES)

    def __str__(self) -> str:
        return f"{self.reaction.code} in {self.medium} at {self.temperature_K:g} K"

    @property
    def medium(self) -> str:
        return solvents.describe(self.solvent.name, self.fraction)
