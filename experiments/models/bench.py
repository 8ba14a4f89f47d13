from functools import cached_property
from typing import Any

import pgtrigger
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.db.models.expressions import RawSQL
from django.utils import timezone

from core import audit
from core.constraints import Range, ranges
from core.models import StoredFile
from experiments.efficiency.conditions import Conditions
from experiments.efficiency.flasks import Measure
from experiments.models.assays import CHIP_MASS, DURATION, PH, SALT, TEMPERATURE, Assay
from experiments.models.entered import Dosed, Entered, amount_constraints, solution_key
from registry.chemistry import parents
from registry.models import Batch

VOLUME = Range("The volume", 0, 100_000, "mL")
RUN_RANGES = {
    "chip_mass_g": CHIP_MASS,
    "ph_before": PH,
    "ph_after": PH,
    "temperature_c": TEMPERATURE,
    "pressure_hpa": Range("The pressure", 500, 1500, "hPa"),
    "salt_M": SALT,
    "evaluated_at_h": DURATION,
    "area_cm2": Range("The area", 0, 1e7, "cm²", above=True),
    "mass_loss_mg": Range("The mass loss", 0, 1e6, "mg"),
    "current_uA": Range("The corrosion current", 0, 1e9, "µA"),
    "resistance_ohm": Range("The polarisation resistance", 0, 1e15, "Ω", above=True),
}
MEASURES = {Measure.MASS_LOSS: "mass_loss_mg", Measure.CURRENT: "current_uA", Measure.RESISTANCE: "resistance_ohm"}
CURVE = ("times_h", "volumes_ml")
MOST_IN_OUTLINE = 1000


def has_measurements() -> Q:
    """Selects the flasks with a reading of any kind."""
    return Q(("times_h__len__gt", 0), *((f"{field}__isnull", False) for field in MEASURES.values()), _connector=Q.OR)


def _unless_signed_off(experiments: str) -> pgtrigger.Trigger:
    return pgtrigger.Trigger(
        name="signed_off",
        when=pgtrigger.Before,
        operation=pgtrigger.Insert | pgtrigger.Update | pgtrigger.Delete,
        func=f"""
            IF EXISTS (
                SELECT FROM experiments_experiment WHERE id IN ({experiments}) AND signed_off_at IS NOT NULL
            ) THEN
                RAISE EXCEPTION 'The experiment is signed off';
            END IF;
            RETURN coalesce(NEW, OLD);
        """,
    )


@audit.tracked(creation=True)
class Experiment(models.Model):
    """Flasks that were run together, with the references that they share."""

    assay = models.ForeignKey(Assay, models.PROTECT, related_name="experiments", limit_choices_to={"kind": "compounds"})
    name = models.CharField(max_length=200, blank=True, help_text="If left empty, the date.")
    date = models.DateField(default=timezone.localdate)
    notes = models.TextField(blank=True)
    signed_off_at = models.DateTimeField(null=True, editable=False)
    signed_off_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    reopened_because = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["-date", "-id"]
        permissions = [("sign_off_experiment", "Can sign off and reopen experiment")]
        constraints = [
            models.UniqueConstraint(
                fields=["assay", "name"],
                name="one_experiment_per_name",
                violation_error_message="The assay already has an experiment of that name.",
            )
        ]
        triggers = [
            pgtrigger.Protect(
                name="signed_off",
                operation=pgtrigger.Update,
                condition=pgtrigger.Q(old__signed_off_at__isnull=False, new__signed_off_at__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return self.name


class RunQuerySet(models.QuerySet["Run"]):
    def whole(self) -> "RunQuerySet":
        return self.defer(None)

    def outlined(self) -> "RunQuerySet":
        """With a long curve thinned by the database to even steps, and its last reading."""
        thinned = f"""
            CASE WHEN cardinality(times_h) <= {MOST_IN_OUTLINE} THEN ARRAY[times_h, volumes_ml] ELSE (
                SELECT ARRAY[array_agg(time ORDER BY place), array_agg(volume ORDER BY place)]
                FROM (SELECT cardinality(times_h) OFFSET 0) AS curve(total),
                    unnest(times_h, volumes_ml) WITH ORDINALITY AS reading(time, volume, place)
                WHERE mod(place - 1, total / {MOST_IN_OUTLINE} + 1) = 0 OR place = total
            ) END
        """
        outline = RawSQL(thinned, [], ArrayField(ArrayField(models.FloatField())))
        count = models.Func("times_h", function="cardinality", output_field=models.IntegerField())
        return self.annotate(**{"outline": outline, "stored_readings": count})


class RunManager(models.Manager.from_queryset(RunQuerySet)):  # type: ignore[misc]
    """A curve may have megabytes, so it is loaded only once it is read."""

    def get_queryset(self) -> RunQuerySet:
        return RunQuerySet(self.model, using=self._db).defer(*CURVE)


@audit.tracked(creation=True)
class Run(Entered):
    """One flask: a reference, or a solution of one or more batches."""

    class Deviation(models.TextChoices):
        SATURATED = "saturated", "Tested at saturation"
        IN_HCL = "hcl", "Dissolved in HCl"
        INSOLUBLE = "insoluble", "Insoluble"
        NOT_DELIVERED = "not_delivered", "Not delivered"

    NOT_RUN = (Deviation.INSOLUBLE, Deviation.NOT_DELIVERED)

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="runs", db_index=False)
    flask = models.CharField(max_length=200)
    batch = models.ForeignKey(
        Batch, models.PROTECT, null=True, blank=True, related_name="runs", help_text="Empty for a reference."
    )
    chip_mass_g = models.FloatField("chip mass (g)", blank=True)
    times_h = ArrayField(models.FloatField(), verbose_name="times (h)", default=list, blank=True)
    volumes_ml = ArrayField(models.FloatField(), verbose_name="volumes (mL)", default=list, blank=True)
    ph_before = models.FloatField("pH before", null=True, blank=True)
    ph_after = models.FloatField("pH after", null=True, blank=True)
    temperature_c = models.FloatField("temperature (°C)", null=True, blank=True)
    pressure_hpa = models.FloatField("pressure (hPa)", null=True, blank=True)
    evaluated_at_h = models.FloatField("evaluated at (h)", null=True, blank=True, help_text="If empty, the protocol's.")
    area_cm2 = models.FloatField("exposed area (cm²)", null=True, blank=True)
    mass_loss_mg = models.FloatField("mass loss (mg)", null=True, blank=True)
    # Only their ratio to the references' counts, so either may be given for the whole electrode or for 1 cm².
    current_uA = models.FloatField("corrosion current (µA or µA/cm²)", null=True, blank=True)
    resistance_ohm = models.FloatField("polarisation resistance (Ω or Ω cm²)", null=True, blank=True)
    deviation = models.CharField(max_length=20, choices=Deviation, blank=True)
    operator = models.CharField(blank=True)
    notes = models.TextField(blank=True)
    excluded_because = models.TextField(blank=True, help_text="A reason here leaves the flask out of the results.")

    objects = RunManager()
    # Known only for a row that `outlined` gave.
    stored_readings = 0

    class Meta:
        ordering = ["id"]
        constraints = [
            # Deferred, so that two flasks can swap labels.
            models.UniqueConstraint(
                fields=["experiment", "flask"], name="one_run_per_flask", deferrable=models.Deferrable.DEFERRED
            ),
            models.CheckConstraint(condition=Q(times_h__len=F("volumes_ml__len")), name="a_volume_for_each_time"),
            models.CheckConstraint(
                condition=Q(batch=None, concentration_M=None, grams_per_litre=None)
                | Q(~Q(concentration_M=None, grams_per_litre=None), batch__isnull=False),
                name="concentration_unless_reference",
            ),
            *amount_constraints("run"),
            *ranges("run", RUN_RANGES),
        ]
        triggers = [_unless_signed_off("OLD.experiment_id, NEW.experiment_id")]

    def __str__(self) -> str:
        return f"Flask {self.flask}"

    @property
    def audit_label(self) -> str:
        return f"flask {self.flask}"

    @property
    def solute(self) -> tuple[int, str]:
        """The first component's compound and salt."""
        assert self.batch
        return self.batch.compound_id, parents.salt_of(self.batch.form)

    @property
    def solution(self) -> tuple[Any, ...] | None:
        """Equal for replicates, and None for a reference."""
        return (
            solution_key((one.solute[0], one.solute[1], one) for one in (self, *self.further))
            if self.batch_id
            else None
        )

    @property
    def measured(self) -> dict[Measure, float]:
        """What it records besides hydrogen."""
        return {
            measure: getattr(self, field) for measure, field in MEASURES.items() if getattr(self, field) is not None
        }

    @property
    def outline(self) -> list[list[float]]:
        return [self.times_h, self.volumes_ml]

    @outline.setter
    def outline(self, curve: list[list[float]]) -> None:
        self.times_h, self.volumes_ml = curve or ([], [])

    @property
    def is_thinned(self) -> bool:
        """If so, its curve is for showing, and must never be stored."""
        return self.stored_readings > MOST_IN_OUTLINE

    @property
    def has_readings(self) -> bool:
        return bool(self.times_h or self.measured)

    def get_constraints(self) -> list[Any]:
        return []  # forms leave these to the service, which first fills in the protocol's defaults


@audit.tracked(creation=True)
class RunComponent(Dosed):
    """A further batch in a flask's solution."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="components")
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="run_components")

    class Meta:
        ordering = ["id"]
        default_permissions = ()
        constraints = amount_constraints("runcomponent")
        triggers = [
            _unless_signed_off("SELECT experiment_id FROM experiments_run WHERE id IN (OLD.run_id, NEW.run_id)")
        ]

    def __str__(self) -> str:
        return f"{self.batch} at {self.amount}"

    @property
    def audit_label(self) -> str:
        return f"component {audit.in_words(self._meta.get_field('batch'), self.batch_id)} at {self.amount}"

    @property
    def solute(self) -> tuple[int, str]:
        return self.batch.compound_id, parents.salt_of(self.batch.form)


class RunEvaluation(models.Model):
    """What follows from a run. It is derived, so it is kept apart from what is audited and locked."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="evaluation")
    volume_ml_per_g = models.FloatField(null=True)
    ie = models.FloatField(null=True, help_text="By hydrogen, or else by the first other measure.")
    efficiencies = models.JSONField(default=dict, help_text="By measure: the IE, and its references' mean, SD and n.")
    conditions = models.JSONField(default=dict, help_text="The flask's own.")
    corrosion_rate_mm_per_y = models.FloatField(null=True)
    flags = ArrayField(models.TextField())

    def __str__(self) -> str:
        return f"Evaluation of {self.run}"

    @property
    def own_conditions(self) -> Conditions:
        return Conditions(**self.conditions)


class ReferenceLevel(models.Model):
    """An experiment's references in mL/g, with the limits that the assay's earlier ones set."""

    experiment = models.OneToOneField(Experiment, models.CASCADE, primary_key=True, related_name="references")
    mean = models.FloatField()
    sd = models.FloatField(null=True)
    n = models.PositiveIntegerField()
    conditions = models.JSONField(default=dict, help_text="Only references under the same conditions set its limits.")
    lower_limit = models.FloatField(null=True)
    upper_limit = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"References of {self.experiment}"

    @property
    def drifts(self) -> bool:
        if self.lower_limit is None or self.upper_limit is None:
            return False
        return not self.lower_limit <= self.mean <= self.upper_limit


class SignedSheet(models.Model):
    """The bench sheet as it was at sign-off, whatever becomes of its batches and protocol."""

    experiment = models.OneToOneField(Experiment, models.CASCADE, primary_key=True, related_name="signed_sheet")
    content = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Bench sheet of {self.experiment}"

    @cached_property
    def masses_g(self) -> dict[str, list[float]]:
        """By flask, the mass of each component."""
        return {line["flask"]: [bottle["mass_g"] for bottle in line["bottles"]] for line in self.content["lines"]}


@audit.tracked(creation=True)
class Attachment(models.Model):
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="attachments")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="attachments")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.file.name
