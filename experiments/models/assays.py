from typing import Any

from django.db import models

from core import audit
from core.constraints import Range, ranges, unique_name
from core.errors import Refusal
from experiments.efficiency.conditions import Conditions

CONCENTRATION = Range("The concentration", 0, 20, "mol/L", above=True)
CHIP_MASS = Range("The chip mass", 0, 100, "g", above=True)
PH = Range("The pH", -1, 15)
TIME = Range("The time", 0, 10_000, "h")
DURATION = Range("The time", 0, TIME.high, "h", above=True)
TEMPERATURE = Range("The temperature", -20, 100, "°C")
SALT = Range("The salt's concentration", 0, 20, "mol/L")
# The protocol that a new assay gets where nobody gives one.
PAPERS_PROTOCOL, PAPERS_CONCENTRATION_M = "H2 evolution, 0.5 wt% NaCl", 0.05


@audit.tracked(creation=True)
class Material(models.Model):
    """One batch of chips of an alloy."""

    name = models.CharField(max_length=200)
    metal = models.CharField(
        max_length=100, blank=True, help_text="Such as Mg. Assays on one metal learn from each other."
    )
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
    """How an assay is run. The defaults are the paper's, but for the volume, which it does not give.

    A condition that is empty is not known.
    """

    name = models.CharField(max_length=500)
    method = models.CharField(max_length=200, default="H2 evolution", blank=True)
    medium = models.CharField(max_length=200, default="0.5 wt% NaCl", blank=True)
    volume_ml = models.FloatField("volume of medium (mL)", default=500)
    chip_mass_g = models.FloatField("chip mass (g)", default=0.5)
    concentration_M = models.FloatField(
        "concentration (mol/L)", default=PAPERS_CONCENTRATION_M, null=True, blank=True, help_text="Moles of parent."
    )
    ph = models.FloatField("pH", default=7.0, null=True, blank=True)
    ph_tolerance = models.FloatField("pH tolerance", default=0.1)
    duration_h = models.FloatField("duration (h)", default=20, null=True, blank=True)
    temperature_c = models.FloatField("temperature (°C)", null=True, blank=True)
    salt_M = models.FloatField("salt (mol/L)", null=True, blank=True)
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
                    "temperature_c": TEMPERATURE,
                    "salt_M": SALT,
                    "replicates": Range("The number of replicates", 1, 100),
                },
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.ph, self.temperature_c, self.duration_h, self.salt_M)

    @property
    def is_a_default(self) -> bool:
        """Whether it is the paper's as Eudio made it, and so says nothing about what a source did."""
        paper = (PAPERS_PROTOCOL, PAPERS_CONCENTRATION_M, Protocol().conditions)
        return (self.name, self.concentration_M, self.conditions) == paper


@audit.tracked(creation=True, exclude=["is_example"])
class Assay(models.Model):
    """What is measured, on what and how. Values of different assays are never pooled."""

    class Kind(models.TextChoices):
        COMPOUNDS = "compounds", "Compounds: inhibition efficiency, or another quantity"
        REACTIONS = "reactions", "Reactions: a rate or equilibrium constant"

    class Better(models.TextChoices):
        HIGHER = "higher"
        LOWER = "lower"

    name = models.CharField(max_length=700)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.COMPOUNDS)
    # Only an assay of reactions lacks these two, and `require` keeps it from the code that reads them.
    material: "models.ForeignKey[Material | None, Material]" = models.ForeignKey(  # type: ignore[assignment]
        Material, models.PROTECT, null=True, blank=True, help_text="For compounds. If empty, one with the assay's name."
    )
    protocol: "models.ForeignKey[Protocol | None, Protocol]" = models.ForeignKey(  # type: ignore[assignment]
        Protocol, models.PROTECT, null=True, blank=True, help_text="For compounds. If empty, the paper's."
    )
    quantity = models.CharField(
        max_length=100, blank=True, help_text="Such as voltage or log k. If empty, inhibition efficiency."
    )
    unit = models.CharField(max_length=30, blank=True, default="", db_default="")
    better = models.CharField(max_length=6, choices=Better, default=Better.HIGHER, db_default=Better.HIGHER)
    description = models.TextField(blank=True)
    is_example = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Other assays learn only its published results."
    )

    class Meta:
        ordering = ["name"]
        constraints = [
            unique_name("assay"),
            models.CheckConstraint(
                condition=models.Q(kind="compounds", material__isnull=False, protocol__isnull=False)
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
    def measures_efficiency(self) -> bool:
        return not self.quantity

    @property
    def quantity_label(self) -> str:
        if self.measures_efficiency:
            return "IE (%)"
        return f"{self.quantity} ({self.unit})" if self.unit else self.quantity

    def shown(self, value: float) -> str:
        """With its unit."""
        return f"{value:.1f} %" if self.measures_efficiency else f"{value:.4g} {self.unit}".strip()

    @property
    def sign(self) -> int:
        """A value times this is the higher the better it is."""
        return 1 if self.better == self.Better.HIGHER else -1

    @property
    def best_first(self) -> str:
        """For `order_by`."""
        return "-value" if self.sign > 0 else "value"

    @property
    def usual_concentration_m(self) -> float:
        """The protocol's where somebody set one, and else the commonest among its results."""
        own = self.protocol.concentration_M
        if own is None or self.protocol.is_a_default:
            own = self._commonest("concentration_M") or own
        return own or PAPERS_CONCENTRATION_M

    @property
    def usual_conditions(self) -> Conditions:
        """Likewise the protocol's, or else the commonest."""
        own = self.protocol.conditions
        reported = Conditions(*(self._commonest(name, origin="reported") for name in vars(own)))
        return reported.within(own) if self.protocol.is_a_default else own.within(reported)

    def _commonest(self, field: str, **lookup: Any) -> float | None:
        counts = self.results.filter(is_mixture=False, **lookup).values_list(field).annotate(count=models.Count("id"))
        return next((value for value, _ in counts.order_by("-count", f"-{field}")[:1]), None)

    def require_efficiency(self) -> None:
        self.require(self.Kind.COMPOUNDS)
        if not self.measures_efficiency:
            raise Refusal(
                f"{self} measures {self.quantity}, and flasks give efficiencies: report its values as results."
            )

    def require(self, kind: Kind) -> None:
        if self.kind != kind:
            raise Refusal(f"{self} is an assay of {self.kind}, and this is for assays of {kind}.")

    def get_constraints(self) -> list[Any]:
        return [(Assay, self._meta.constraints[:1])]  # the service fills in the parts of its kind
