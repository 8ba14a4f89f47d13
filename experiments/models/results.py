from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from core import audit
from core.constraints import Range, ranges
from experiments.models.assays import CONCENTRATION, Assay
from experiments.models.entered import Entered
from registry.models import Compound

RESULT_RANGES = {
    "concentration_M": CONCENTRATION,
    "sd": Range("The standard deviation", 0, 1e12),
    "n": Range("The number of replicates", 1, 1e6),
}


@audit.tracked(creation=True, exclude=["flags", "power_db", "standard_error"])
class Result(Entered):
    """One value for one compound in one assay: averaged from runs, or reported by a source."""

    class Origin(models.TextChoices):
        MEASURED = "measured"
        REPORTED = "reported"

    assay = models.ForeignKey(
        Assay, models.PROTECT, related_name="results", db_index=False, limit_choices_to={"kind": "compounds"}
    )
    compound = models.ForeignKey(Compound, models.PROTECT, related_name="results")
    form = models.CharField("salt form", blank=True, help_text="Such as 'Na' or '2 Cl'; empty for the parent.")
    concentration_M = models.FloatField("concentration (mol/L)", blank=True, help_text="If empty, the protocol's.")
    value = models.FloatField("IE (%)")
    sd = models.FloatField("SD", null=True, blank=True)
    n = models.PositiveIntegerField(null=True, blank=True)
    standard_error = models.FloatField(null=True, editable=False)
    power_db = models.FloatField("power (dB)", null=True, editable=False)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.REPORTED, editable=False)
    # Runs that are signed off are averaged apart from those that are not.
    signed_off = models.BooleanField(default=False, editable=False)
    source = models.TextField(blank=True, help_text="The citation.")
    date = models.DateField(null=True, blank=True)
    flags = ArrayField(models.TextField(), default=list, editable=False)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["assay", "compound"])]
        constraints = [
            models.UniqueConstraint(
                fields=["assay", "compound", "form", "concentration_M", "signed_off"],
                condition=Q(origin="measured"),
                name="one_average_per_solution",
            ),
            models.CheckConstraint(condition=Q(value__gt=-1e300, value__lt=1e300), name="result_is_finite"),
            *ranges("result", RESULT_RANGES),
        ]

    def __str__(self) -> str:
        return f"{self.solute} at {self.concentration_M:g} M on {self.assay}"

    @property
    def solute(self) -> str:
        name = self.compound.name_for_salt(self.form) or self.compound.code
        return f"{name} ({self.form})" if self.form else name

    @property
    def status(self) -> str:
        if self.origin == self.Origin.REPORTED:
            return "reported"
        return "measured" if self.signed_off else "measured, not signed off"

    def get_constraints(self) -> list[Any]:
        return []  # forms leave these to the service, which first fills in the protocol's concentration
