from functools import cached_property

import pgtrigger
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core import audit
from core.constraints import frozen
from experiments.efficiency.conditions import Conditions
from experiments.models import Assay, Experiment
from experiments.models.setup import Setup
from modelling.models.versions import TrainedModel
from registry.models import Batch, Catalogue, Compound


class BlindTest(models.Model):
    class State(models.TextChoices):
        PROPOSED = "proposed"
        ORDERED = "ordered"
        MEASURED = "measured"
        SCORED = "scored"
        CANCELLED = "cancelled"

    OPEN = (State.PROPOSED, State.ORDERED)

    assay = models.ForeignKey(Assay, models.PROTECT, related_name="blind_tests")
    round = models.PositiveIntegerField(help_text="Counted for each assay.")
    catalogue = models.ForeignKey(Catalogue, models.SET_NULL, null=True, related_name="+")
    model = models.ForeignKey(TrainedModel, models.PROTECT, related_name="blind_tests")
    strategy = models.CharField(max_length=50, blank=True, help_text="Empty if the candidates were chosen by hand.")
    seed = models.PositiveIntegerField(null=True)
    choices = models.JSONField(default=dict, help_text="The selection's aim and filters.")
    notes = models.TextField(blank=True, help_text="What the selection passed over.")
    conditions = models.JSONField(help_text="The assay's material and protocol when the predictions were sealed.")
    usual_conditions = models.JSONField(default=dict, help_text="The pH and so on that the predictions are for.")
    state = models.CharField(max_length=20, choices=State, default=State.PROPOSED)
    scores = models.JSONField(null=True, help_text="Of its model, on the new compounds if there are any.")
    other_scores = models.JSONField(
        default=list, help_text="On compounds known elsewhere, and of every other predictor."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    ordered_at = models.DateTimeField(null=True)
    cancelled_at = models.DateTimeField(null=True)
    cancelled_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    cancelled_because = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["assay", "round"], name="one_blind_test_per_round")]
        triggers = [
            pgtrigger.ReadOnly(name="sealed", fields=["assay", "model", "conditions", "usual_conditions"]),
            pgtrigger.Protect(
                name="cancelled",
                operation=pgtrigger.UpdateOf("cancelled_at", "cancelled_because"),
                condition=pgtrigger.Q(old__cancelled_at__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.assay} blind test {self.round}"

    @property
    def sealed_conditions(self) -> Setup:
        return Setup(**self.conditions)

    @property
    def asked_conditions(self) -> Conditions:
        return Conditions(**self.usual_conditions).within(self.sealed_conditions.conditions)

    @property
    def chosen(self) -> list["Candidate"]:
        return [candidate for candidate in self.candidates.all() if not candidate.reserve]

    @property
    def in_reserve(self) -> list["Candidate"]:
        return [candidate for candidate in self.candidates.all() if candidate.reserve]


class CandidateQuerySet(models.QuerySet["Candidate"]):
    def remaining(self) -> "CandidateQuerySet":
        return self.filter(reserve=False, dropped_because="")


@audit.tracked(creation=False, exclude=["concentration_M", "measured_on", "results", "elsewhere", "unbeaten"])
class Candidate(models.Model):
    blind_test = models.ForeignKey(BlindTest, models.PROTECT, related_name="candidates")
    compound = models.ForeignKey(Compound, models.PROTECT, related_name="candidacies")
    concentration_M = models.FloatField("concentration (mol/L)", help_text="What its predictions are sealed for.")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="+", help_text="What to order.")
    parent = models.ForeignKey(Compound, models.PROTECT, null=True, related_name="+")
    similarity = models.FloatField(null=True)
    reason = models.TextField(help_text="Why it was chosen.")
    solubility_M = models.FloatField(
        "solubility (mol/L)", help_text="Estimated, at the protocol's pH. 10 is a cap, and means that or more."
    )
    doubtful = models.BooleanField(help_text="Whether that is below its concentration.")
    elsewhere = models.JSONField(
        default=list, db_default=[], help_text="What was expected of it in the other assays that it was chosen for."
    )
    unbeaten = models.BooleanField(null=True, help_text="Whether no other candidate is expected to beat it in all.")
    reserve = models.BooleanField(default=False, help_text="It is sealed, but tested only if it replaces another.")
    experiment = models.ForeignKey(Experiment, models.SET_NULL, null=True, related_name="+")
    measured = models.FloatField(null=True, help_text="The result that answers what was sealed.")
    measured_on = models.DateField(null=True, help_text="The first day of that result, if it is known.")
    results = models.JSONField(default=list, help_text="Every result of the compound, with why it does not score.")
    dropped_because = models.TextField(blank=True)
    insoluble = models.BooleanField(default=False, help_text="Whether that is why it was dropped.")

    objects = CandidateQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        triggers = [
            pgtrigger.ReadOnly(name="sealed_solution", fields=["concentration_M"]),
            pgtrigger.Trigger(
                name="sealed",
                when=pgtrigger.Before,
                operation=pgtrigger.UpdateOf("blind_test_id", "compound_id"),
                func="""
                    IF NEW.blind_test_id <> OLD.blind_test_id OR NEW.compound_id <> ALL (
                        SELECT OLD.compound_id UNION
                        SELECT merged_into_id FROM registry_compound
                        WHERE id = OLD.compound_id AND merged_into_id IS NOT NULL UNION
                        SELECT alias_id FROM registry_merge WHERE kept_id = OLD.compound_id
                    ) THEN
                        RAISE EXCEPTION 'Cannot move a sealed prediction, except by a merge';
                    END IF;
                    RETURN NEW;
                """,
            ),
        ]

    def __str__(self) -> str:
        return str(self.compound)

    @property
    def audit_label(self) -> str:
        return str(self)

    @property
    def remains(self) -> bool:
        return not self.reserve and not self.dropped_because

    @cached_property
    def prediction(self) -> "SealedPrediction":
        """That of the blind test's own model, which is sealed first."""
        return self.predictions.all()[0]


class SealedPrediction(models.Model):
    """Made by one of Eudio's models, or else by a predictor of the user's."""

    candidate = models.ForeignKey(Candidate, models.PROTECT, related_name="predictions")
    model = models.ForeignKey(TrainedModel, models.PROTECT, null=True, related_name="+")
    predictor = models.TextField(help_text="The model's name, or the one that the user gave.")
    structure = models.TextField()
    value = models.FloatField()
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    box = ArrayField(models.FloatField(), default=list, help_text="The members' least, quartiles and greatest.")
    in_domain = models.BooleanField(null=True)
    known_from = models.JSONField(null=True, help_text="The compound's results that the model had learnt.")
    sealed_at = models.DateTimeField(auto_now_add=True)
    sealed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["candidate", "model"], name="one_prediction_per_model"),
            models.UniqueConstraint(
                fields=["candidate", "predictor"], condition=Q(model=None), name="one_prediction_per_predictor"
            ),
        ]
        triggers = [frozen()]

    def __str__(self) -> str:
        return f"Prediction for {self.candidate}"

    @property
    def is_answered(self) -> bool:
        """Whether its candidate remains, and has a result that was not measured before this was sealed."""
        candidate = self.candidate
        too_late = candidate.measured_on is not None and candidate.measured_on < timezone.localdate(self.sealed_at)
        return candidate.remains and candidate.measured is not None and not too_late


class Manifest(models.Model):
    """What can be deposited before measuring. Each sealing adds one, which covers all predictions so far."""

    blind_test = models.ForeignKey(BlindTest, models.PROTECT, related_name="manifests")
    content = models.TextField(help_text="JSON. It gives the digest of the predictions, and not the predictions.")
    predictions = models.TextField(help_text="CSV.")
    digest = models.CharField(max_length=64, help_text="The SHA-256 of the content.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()
        triggers = [frozen()]

    def __str__(self) -> str:
        return f"Manifest of {self.blind_test}"
