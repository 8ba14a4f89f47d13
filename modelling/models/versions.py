"""Datasets, feature sets and models. The database refuses to change or delete any of them."""

import json
from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from core.constraints import frozen
from experiments.efficiency.conditions import Conditions
from experiments.models import Assay
from modelling.science.validation.recipes import Recipe
from modelling.science.validation.report import Point, Report, Validation
from modelling.science.validation.scores import shown
from registry.chemistry import solvents
from registry.models import Compound, Reaction


class Version(models.Model):
    assay = models.ForeignKey(Assay, models.PROTECT, related_name="%(class)ss")
    version = models.PositiveIntegerField(help_text="Counted for each assay.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["assay", "version"], name="one_%(class)s_per_version")]
        triggers = [frozen()]

    def __str__(self) -> str:
        return f"{self.assay} {self._meta.verbose_name} v{self.version}"


class Dataset(Version):
    hash = models.CharField(max_length=64, help_text="SHA-256 of the rows' content, without any database id.")
    size = models.PositiveIntegerField(help_text="Its rows that are not auxiliary: one for each compound or rate.")
    left_out = models.JSONField(help_text="The results that it does not take, each with the reason.")

    @property
    def scored_rows(self) -> models.QuerySet["DatasetRow"]:
        return self.rows.filter(auxiliary=False)


class DatasetRow(models.Model):
    """A copy, so that it outlives any correction. A structure is a compound's SMILES or a reaction's."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="rows")
    assay = models.ForeignKey(Assay, models.PROTECT, related_name="+", db_index=False)
    compound = models.ForeignKey(Compound, models.PROTECT, null=True, related_name="+")
    reaction = models.ForeignKey(Reaction, models.PROTECT, null=True, related_name="+")
    name = models.TextField()
    structure = models.TextField()
    conditions = models.JSONField()
    value = models.FloatField()
    error = models.FloatField(null=True)
    n = models.PositiveIntegerField(null=True)
    date = models.DateField(null=True)
    group = models.TextField(help_text="A compound's key without stereo, or a reaction's transformation.")
    auxiliary = models.BooleanField(
        default=False,
        help_text="Another concentration or a related assay: a model may learn it, but is not scored on it.",
    )

    class Meta:
        ordering = ["id"]
        triggers = [frozen()]

    def __str__(self) -> str:
        return self.name

    def content(self) -> str:
        """What a dataset's hash covers: everything but ids and names."""
        fields = [self.structure, self.conditions, self.value, self.error, self.n, self.date, self.group]
        return json.dumps(fields, sort_keys=True, default=str)

    @property
    def concentration_m(self) -> float:
        """Where it is not known, the assay's usual one."""
        return float(self.conditions["concentration_M"] or self.conditions["assumed_M"])

    @property
    def solution_conditions(self) -> Conditions:
        return Conditions(*map(self.conditions.get, vars(Conditions())))

    @property
    def subject(self) -> tuple[Any, ...]:
        """What was measured. It is the same in every dataset, whatever the value or the solvent's scales."""
        return (
            self.compound_id,
            self.reaction_id,
            *sorted(item for item in self.conditions.items() if item[0] != "scales"),
        )

    @property
    def medium(self) -> str:
        return solvents.describe(self.conditions["solvent"], self.conditions["fraction"])

    @property
    def label(self) -> str:
        """A reaction has many rows, which only their conditions tell apart."""
        return (
            f"{self.name} in {self.medium} at {self.conditions['temperature_K']:g} K" if self.reaction_id else self.name
        )


class FeatureSet(Version):
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="feature_sets")
    descriptors = ArrayField(models.TextField())
    methods = models.JSONField(help_text="The version of each descriptor family that it was selected from.")
    selection = models.JSONField(help_text="The vote's settings.")
    share = models.FloatField(help_text="Of the runs that chose this group.")
    vote = models.JSONField(help_text="The runners-up, the frequencies, and each row's fold.")


class TrainedModel(Version):
    recipe = models.CharField(max_length=50)
    definition = models.JSONField(help_text="What the recipe's name meant when it was trained.")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="trained_models")
    feature_set = models.ForeignKey(
        FeatureSet, models.PROTECT, null=True, related_name="trained_models", help_text="If its recipe holds a vote."
    )
    descriptors = ArrayField(models.TextField())
    methods = models.JSONField(help_text="The version of its learner, and of each descriptor family that it uses.")
    solvents = models.JSONField(
        default=dict, help_text="For reactions: each solvent's values as it learnt them, by id."
    )
    concentration_M = models.FloatField(null=True, help_text="What it predicts compounds for, unless told otherwise.")
    learner = models.CharField(max_length=50)
    parameters = models.JSONField(help_text="All of the learner's: its constants, defaults and seed included.")
    libraries = models.JSONField()
    weights = models.BinaryField(help_text="Plain arrays, in the safetensors format.")
    validation = models.JSONField()
    unusual_rows = ArrayField(models.BigIntegerField(), help_text="The dataset's rows that the autoencoder marks.")
    decision = models.TextField(help_text="Whether it became current when it was trained, and why.")
    refit_of = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="refits", help_text="The version whose method had changed."
    )

    class Meta(Version.Meta):
        verbose_name = "model"

    @cached_property
    def report(self) -> Report | None:
        """None if the assay had too few results of its own to validate on."""
        return Report.load(self.validation) if self.validation else None

    @property
    def validations(self) -> list[Validation]:
        return self.report.validations if self.report else []

    @property
    def split(self) -> str:
        return self.validation.get("split", "")

    @property
    def errors(self) -> tuple[float | None, float | None]:
        """Its held-out RMSE, and that of the mean."""
        return (self.report.rmse, self.report.mean.rmse) if self.report else (None, None)

    @property
    def verdict(self) -> str:
        if not self.report:
            return "It rests on related assays, and has too few results of its own to be validated."
        rmse, of_mean = map(shown, self.errors)
        return f"Its RMSE is {rmse} on the {self.split} split, where the mean has {of_mean}."

    @cached_property
    def resolved_recipe(self) -> Recipe:
        return Recipe.load(self.definition)

    @property
    def vote(self) -> dict[str, Any] | None:
        """The settings of the vote that its descriptors came from, if they did."""
        features = self.definition["features"]
        return None if isinstance(features, str) else features

    def follows(self, recipe: str, vote: dict[str, Any] | None) -> bool:
        """Whether it has this recipe with these settings for the vote, whatever the seed."""
        ours, theirs = ((settings or {}) | {"seed": None} for settings in (self.vote, vote))
        return (self.recipe, ours) == (recipe, theirs)

    @property
    def usual_concentration_m(self) -> float:
        self.assay.require(Assay.Kind.COMPOUNDS)
        assert self.concentration_M
        return self.concentration_M

    def held_out(self) -> list[tuple[DatasetRow, Point]]:
        rows = self.dataset.scored_rows.in_bulk()
        return [(rows[point.row], point) for point in (self.report.held_out if self.report else ())]


class Evaluation(models.Model):
    """The validation of a recipe, without a model."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="evaluations")
    recipe = models.CharField(max_length=50)
    seed = models.PositiveIntegerField()
    validation = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        triggers = [frozen()]

    def __str__(self) -> str:
        return f"Evaluation of {self.recipe} on {self.dataset}"

    @cached_property
    def report(self) -> Report:
        return Report.load(self.validation)


class Promotion(models.Model):
    """An assay's current model is the one that its latest promotion names."""

    assay = models.ForeignKey(Assay, models.PROTECT, related_name="promotions")
    model = models.ForeignKey(TrainedModel, models.PROTECT, related_name="promotions")
    reason = models.TextField()
    data_hash = models.CharField(max_length=64, help_text="Of the assay's data when the choice was made.")
    previous = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="The choice that rolling back returns to."
    )
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        triggers = [frozen()]

    def __str__(self) -> str:
        return f"Promotion of {self.model}"
