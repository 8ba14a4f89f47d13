import datetime
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from core import audit
from core.constraints import Range, ranges
from experiments.efficiency.conditions import Conditions
from experiments.efficiency.flasks import Measure
from experiments.models.assays import PH, SALT, Assay
from experiments.models.entered import Dosed, Entered, amount_constraints, solution_key
from registry.chemistry import identifiers, parents
from registry.models import Compound

RESULT_RANGES = {
    "ph": PH,
    "temperature_c": Range("The temperature", -100, 500, "°C"),
    "time_h": Range("The time", 0, 1e6, "h"),
    "salt_M": SALT,
    "sd": Range("The standard deviation", 0, 1e12),
    "n": Range("The number of replicates", 1, 1e6),
}


@audit.tracked(creation=True, exclude=["flags", "power_db", "standard_error", "run_ids", "is_mixture"])
class Result(Entered):
    """One value for one solution in one assay: averaged from runs, or reported by a source."""

    class Origin(models.TextChoices):
        MEASURED = "measured"
        REPORTED = "reported"

    assay = models.ForeignKey(
        Assay, models.PROTECT, related_name="results", db_index=False, limit_choices_to={"kind": "compounds"}
    )
    compound = models.ForeignKey(Compound, models.PROTECT, related_name="results")
    form = models.CharField("salt form", blank=True, help_text="Such as 'Na' or '2 Cl'; empty for the parent.")
    # It has further components, or its one structure is really several substances.
    is_mixture = models.BooleanField("mixture", default=False, db_default=False, editable=False)
    ph = models.FloatField("pH", null=True, blank=True)
    temperature_c = models.FloatField("temperature (°C)", null=True, blank=True)
    time_h = models.FloatField("time (h)", null=True, blank=True)
    value = models.FloatField(help_text="The IE in %, or the assay's quantity in its unit.")
    sd = models.FloatField("SD", null=True, blank=True)
    n = models.PositiveIntegerField(null=True, blank=True)
    standard_error = models.FloatField(null=True, editable=False)
    power_db = models.FloatField("power (dB)", null=True, editable=False)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.REPORTED, editable=False)
    measure = models.CharField(
        max_length=30, default="", db_default="", editable=False, help_text="What its flasks measured."
    )
    run_ids = ArrayField(models.BigIntegerField(), default=list, editable=False, help_text="Its flasks, used or not.")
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
                fields=[
                    "assay",
                    "compound",
                    "form",
                    "concentration_M",
                    "grams_per_litre",
                    "signed_off",
                    "measure",
                    *vars(Conditions()),
                ],
                condition=Q(origin="measured", is_mixture=False),
                nulls_distinct=False,
                name="one_average_per_solution",
            ),
            models.CheckConstraint(condition=Q(value__gt=-1e300, value__lt=1e300), name="result_is_finite"),
            *amount_constraints("result"),
            *ranges("result", RESULT_RANGES),
        ]

    def __str__(self) -> str:
        return f"{self.solute} at {self.amounts} on {self.assay}"

    @property
    def may_have_components(self) -> bool:
        return self.is_mixture

    @property
    def solute(self) -> str:
        """The names of all its components."""
        return " + ".join(map(_named, (self, *self.further)))

    @property
    def solution(self) -> tuple[Any, ...]:
        return solution_key((one.compound_id, one.form, one) for one in (self, *self.further))

    @property
    def conditions(self) -> Conditions:
        """Its own. Where it has none, the protocol's may hold."""
        return Conditions.of(self)

    @property
    def known_conditions(self) -> Conditions:
        """With the protocol's. Eudio's default protocol says nothing about what a source did."""
        protocol = self.assay.protocol
        is_unknown = protocol.is_a_default and self.origin == self.Origin.REPORTED
        return self.conditions if is_unknown else self.conditions.within(protocol.conditions)

    @property
    def holds_several(self) -> bool:
        return bool(self.further) or parents.is_mixture(self.compound.smiles, self.form)

    @property
    def trust(self) -> tuple[Any, ...]:
        """Of two results for one solution the higher is preferred: measured, more replicates, newer, entered last."""
        is_measured = self.origin == self.Origin.MEASURED
        by_hydrogen = self.measure in ("", Measure.HYDROGEN)
        return (
            is_measured and self.signed_off,
            is_measured,
            by_hydrogen,
            self.n or 0,
            self.date or datetime.date.min,
            self.id,
        )

    @property
    def status(self) -> str:
        if self.origin == self.Origin.REPORTED:
            return "reported"
        return "measured" if self.signed_off else "measured, not signed off"

    def get_constraints(self) -> list[Any]:
        return []  # forms leave these to the service, which first fills in the protocol's concentration


@audit.tracked(creation=True)
class ResultComponent(Dosed):
    """A further compound in a result's solution."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="components")
    compound = models.ForeignKey(Compound, models.PROTECT, related_name="result_components")
    form = models.CharField("salt form", blank=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()
        constraints = amount_constraints("resultcomponent")

    def __str__(self) -> str:
        return f"{_named(self)} at {self.amount}"

    @property
    def solute(self) -> tuple[int, str]:
        return self.compound_id, self.form

    @property
    def audit_label(self) -> str:
        return f"component {identifiers.code(self.compound_id)} at {self.amount}"


def _named(part: Result | ResultComponent) -> str:
    name = part.compound.name_for_salt(part.form) or part.compound.code
    return f"{name} ({part.form})" if part.form else name
