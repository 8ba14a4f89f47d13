from functools import cached_property
from typing import Any

import pgtrigger
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from core import audit
from core.constraints import Range, ranges
from core.models import StoredFile
from experiments.models.assays import CHIP_MASS, CONCENTRATION, PH, Assay
from experiments.models.entered import Entered
from registry.models import Batch

VOLUME = Range("The volume", 0, 100_000, "mL")
RUN_RANGES = {
    "concentration_M": CONCENTRATION,
    "chip_mass_g": CHIP_MASS,
    "ph_before": PH,
    "ph_after": PH,
    "temperature_c": Range("The temperature", -20, 100, "°C"),
    "pressure_hpa": Range("The pressure", 500, 1500, "hPa"),
}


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


@audit.tracked(creation=True)
class Run(Entered):
    """One flask: a reference, or a batch at a concentration."""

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
    concentration_M = models.FloatField("concentration (mol/L)", null=True, blank=True)
    chip_mass_g = models.FloatField("chip mass (g)", blank=True)
    times_h = ArrayField(models.FloatField(), verbose_name="times (h)", default=list, blank=True)
    volumes_ml = ArrayField(models.FloatField(), verbose_name="volumes (mL)", default=list, blank=True)
    ph_before = models.FloatField("pH before", null=True, blank=True)
    ph_after = models.FloatField("pH after", null=True, blank=True)
    temperature_c = models.FloatField("temperature (°C)", null=True, blank=True)
    pressure_hpa = models.FloatField("pressure (hPa)", null=True, blank=True)
    deviation = models.CharField(max_length=20, choices=Deviation, blank=True)
    operator = models.CharField(blank=True)
    notes = models.TextField(blank=True)
    excluded_because = models.TextField(blank=True, help_text="A reason here leaves the flask out of the results.")

    class Meta:
        ordering = ["id"]
        constraints = [
            # Deferred, so that two flasks can swap labels.
            models.UniqueConstraint(
                fields=["experiment", "flask"], name="one_run_per_flask", deferrable=models.Deferrable.DEFERRED
            ),
            models.CheckConstraint(condition=Q(times_h__len=F("volumes_ml__len")), name="a_volume_for_each_time"),
            models.CheckConstraint(
                condition=Q(batch=None, concentration_M=None) | Q(batch__isnull=False, concentration_M__isnull=False),
                name="concentration_unless_reference",
            ),
            *ranges("run", RUN_RANGES),
        ]
        triggers = [
            pgtrigger.Trigger(
                name="signed_off",
                when=pgtrigger.Before,
                operation=pgtrigger.Insert | pgtrigger.Update | pgtrigger.Delete,
                func="""
                    IF EXISTS (
                        SELECT FROM experiments_experiment
                        WHERE id IN (OLD.experiment_id, NEW.experiment_id) AND signed_off_at IS NOT NULL
                    ) THEN
                        RAISE EXCEPTION 'The experiment is signed off';
                    END IF;
                    RETURN coalesce(NEW, OLD);
                """,
            )
        ]

    def __str__(self) -> str:
        return f"Flask {self.flask}"

    @property
    def audit_label(self) -> str:
        return f"flask {self.flask}"

    def get_constraints(self) -> list[Any]:
        return []  # forms leave these to the service, which first fills in the protocol's defaults


class RunEvaluation(models.Model):
    """What follows from a run. It is derived, so it is kept apart from what is audited and locked."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="evaluation")
    volume_ml_per_g = models.FloatField(null=True)
    ie = models.FloatField(null=True)
    flags = ArrayField(models.TextField())

    def __str__(self) -> str:
        return f"Evaluation of {self.run}"


class ReferenceLevel(models.Model):
    """An experiment's references in mL/g, with the limits that the assay's earlier ones set."""

    experiment = models.OneToOneField(Experiment, models.CASCADE, primary_key=True, related_name="references")
    mean = models.FloatField()
    sd = models.FloatField(null=True)
    n = models.PositiveIntegerField()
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
    def masses_g(self) -> dict[str, float]:
        return {line["flask"]: line["bottle"]["mass_g"] for line in self.content["lines"] if line["bottle"]}


@audit.tracked(creation=True)
class Attachment(models.Model):
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="attachments")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="attachments")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.file.name
