from typing import Any

from django.db import models

from core import audit
from core.constraints import Range, ranges, unique_name
from core.errors import Refusal

CONCENTRATION = Range("The concentration", 0, 20, "mol/L", above=True)
CHIP_MASS = Range("The chip mass", 0, 100, "g", above=True)
PH = Range("The pH", -1, 15)
TIME = Range("The time", 0, 10_000, "h")


@audit.tracked(creation=True)
class Material(models.Model):
    """One batch of chips of an alloy."""

    name = models.CharField(max_length=200)
    metal = models.CharField(max_length=100, default="Mg")
    alloy = models.CharField(max_length=100, blank=True)
    chip_batch = models.CharField("batch of chips", max_length=100, blank=True)
    composition = models.TextField(blank=True, help_text="Alloying elements and impurities, with their units.")
    specific_surface_cm2_per_g = models.FloatField("specific surface (cm²/g)", null=True, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            unique_name("material"),
            Range("The specific surface", 0, 1e7, above=True).constraint("material", "specific_surface_cm2_per_g"),
        ]

    def __str__(self) -> str:
        return self.name


@audit.tracked(creation=True)
class Protocol(models.Model):
    """How an assay is run. The defaults are the paper's, but for the volume, which it does not give."""

    name = models.CharField(max_length=500)
    method = models.CharField(max_length=200, default="H2 evolution")
    medium = models.CharField(max_length=200, default="0.5 wt% NaCl")
    volume_ml = models.FloatField("volume of medium (mL)", default=500)
    chip_mass_g = models.FloatField("chip mass (g)", default=0.5)
    concentration_M = models.FloatField("concentration (mol/L)", default=0.05, help_text="Moles of parent.")
    ph = models.FloatField("pH", default=7.0)
    ph_tolerance = models.FloatField("pH tolerance", default=0.1)
    duration_h = models.FloatField("duration (h)", default=20)
    replicates = models.PositiveSmallIntegerField(default=3)

    class Meta:
        ordering = ["name"]
        constraints = [
            unique_name("protocol"),
            *ranges(
                "protocol",
                {
                    "volume_ml": Range("The volume", 0, 1e6, "mL", above=True),
                    "chip_mass_g": CHIP_MASS,
                    "concentration_M": CONCENTRATION,
                    "ph": PH,
                    "ph_tolerance": Range("The pH tolerance", 0, 14),
                    "duration_h": Range("The duration", 0, TIME.high, "h", above=True),
                    "replicates": Range("The number of replicates", 1, 100),
                },
            ),
        ]

    def __str__(self) -> str:
        return self.name


@audit.tracked(creation=True)
class Assay(models.Model):
    """What is measured, on what and how. Values of different assays are never pooled."""

    class Kind(models.TextChoices):
        COMPOUNDS = "compounds", "Compounds: inhibition efficiency"
        REACTIONS = "reactions", "Reactions: a rate or equilibrium constant"

    name = models.CharField(max_length=700)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.COMPOUNDS)
    # Only an assay of reactions lacks these two, and `require` keeps it from the code that reads them.
    material: "models.ForeignKey[Material | None, Material]" = models.ForeignKey(  # type: ignore[assignment]
        Material, models.PROTECT, null=True, blank=True, help_text="For compounds. If empty, one with the assay's name."
    )
    protocol: "models.ForeignKey[Protocol | None, Protocol]" = models.ForeignKey(  # type: ignore[assignment]
        Protocol, models.PROTECT, null=True, blank=True, help_text="For compounds. If empty, the paper's."
    )
    quantity = models.CharField(max_length=100, blank=True, help_text="For reactions: the values' name, such as log k.")
    description = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            unique_name("assay"),
            models.CheckConstraint(
                condition=models.Q(kind="compounds", material__isnull=False, protocol__isnull=False, quantity="")
                | models.Q(~models.Q(quantity=""), kind="reactions", material=None, protocol=None),
                name="assay_has_the_parts_of_its_kind",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def of_reactions(self) -> bool:
        return self.kind == self.Kind.REACTIONS

    @property
    def quantity_label(self) -> str:
        return self.quantity or "IE (%)"

    def require(self, kind: Kind) -> None:
        if self.kind != kind:
            raise Refusal(f"{self} is an assay of {self.kind}, and this is for assays of {kind}.")

    def get_constraints(self) -> list[Any]:
        return [(Assay, self._meta.constraints[:1])]  # the service fills in the parts of its kind
