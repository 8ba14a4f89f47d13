from django.db import models

from core import audit
from core.constraints import frozen
from experiments.models import Assay
from modelling.models.versions import TrainedModel
from registry.models import Catalogue, Compound


class BlindTest(models.Model):
    class State(models.TextChoices):
        PROPOSED = "proposed"
        SCORED = "scored"

    assay = models.ForeignKey(Assay, models.PROTECT, related_name="blind_tests")
    round = models.PositiveIntegerField(help_text="Counted for each assay.")
    catalogue = models.ForeignKey(Catalogue, models.SET_NULL, null=True, related_name="+")
    model = models.ForeignKey(TrainedModel, models.PROTECT, related_name="blind_tests")
    strategy = models.CharField(max_length=50)
    seed = models.PositiveIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.PROPOSED)
    scores = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["assay", "round"], name="one_blind_test_per_round")]

    def __str__(self) -> str:
        return f"{self.assay} blind test {self.round}"


@audit.tracked(creation=False)
class Candidate(models.Model):
    blind_test = models.ForeignKey(BlindTest, models.PROTECT, related_name="candidates")
    compound = models.ForeignKey(Compound, models.PROTECT, related_name="candidacies")
    parent = models.ForeignKey(Compound, models.PROTECT, null=True, related_name="+")
    similarity = models.FloatField(null=True)
    measured = models.FloatField(null=True, help_text="The result that a dataset would take.")
    dropped_because = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.compound)

    @property
    def audit_label(self) -> str:
        return str(self)


class SealedPrediction(models.Model):
    candidate = models.OneToOneField(Candidate, models.PROTECT, related_name="prediction")
    structure = models.TextField()
    value = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    in_domain = models.BooleanField()
    sealed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        triggers = [frozen()]

    def __str__(self) -> str:
        return f"Prediction for {self.candidate}"
