"""The choices of each operation, declared once for the admin, REST and the commands."""

from collections.abc import Mapping
from typing import Any

from django import forms

from modelling.learners.recipes import DEFAULT_RECIPE, REACTION_RECIPES, RECIPES, Recipe, Selection
from modelling.selection.vote import METHODS
from modelling.services.selection import TARGETS
from modelling.services.validating import REACTION_SPLITS, SPLITS


def _seed(**options: Any) -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=2**31 - 1, **options)


class SelectionForm(forms.Form):
    pool = forms.CharField(
        initial=Selection.pool, help_text="open, 2d, dft, or an imported table's name. Join several with +."
    )
    method = forms.ChoiceField(choices=[(name, method.label) for name, method in METHODS.items()], initial="rfe")
    size = forms.IntegerField(min_value=1, max_value=1000, initial=Selection.size, help_text="Descriptors to choose.")
    target = forms.ChoiceField(choices=TARGETS.items(), initial=Selection.target)
    folds = forms.IntegerField(min_value=2, max_value=100, initial=Selection.folds)
    seeds = forms.IntegerField(min_value=1, max_value=10_000, initial=Selection.seeds, help_text="Runs on each fold.")
    seed = _seed(initial=0, help_text="The same seed gives the same answer.")


def _recipe_forms(recipes: Mapping[str, str], splits: Mapping[str, str], usual: str) -> tuple[Any, Any]:
    """Those of training and of evaluation."""
    splitting = [("", f"The usual: {usual}"), *splits.items()]

    class EvaluationForm(forms.Form):
        recipe = forms.ChoiceField(choices=recipes.items(), initial=DEFAULT_RECIPE)
        split = forms.ChoiceField(choices=splitting, required=False, help_text="What validation holds out.")
        seed = _seed(initial=0, help_text="The same seed gives the same answer.")

    class TrainingForm(EvaluationForm):
        recipe = forms.ChoiceField(
            choices=[("", f"The current model's, or else {DEFAULT_RECIPE}"), *recipes.items()], required=False
        )
        promote = forms.BooleanField(required=False, help_text="Make it the current model, however it validates.")

    return TrainingForm, EvaluationForm


def _labels(recipes: Mapping[str, Recipe]) -> dict[str, str]:
    return {name: recipe.label for name, recipe in recipes.items()}


# A page offers what suits its assay. A command or an endpoint offers all, and the service refuses what does not.
CompoundTrainingForm, CompoundEvaluationForm = _recipe_forms(_labels(RECIPES), SPLITS, "random")
ReactionTrainingForm, ReactionEvaluationForm = _recipe_forms(
    _labels(REACTION_RECIPES), REACTION_SPLITS, "all three, judged by transformation"
)
TrainingForm, EvaluationForm = _recipe_forms(
    {name: name for name in RECIPES | REACTION_RECIPES},
    {name: name for name in SPLITS | REACTION_SPLITS},
    "random for compounds, all three for reactions",
)


class ConditionsForm(forms.Form):
    solvent = forms.CharField(help_text="Any of its names, or a mixture such as dioxane:water (60:40 v/v).")
    temperature_K = forms.FloatField(label="Temperature (K)")


class ConcentrationForm(forms.Form):
    concentration_M = forms.FloatField(
        label="Concentration (mol/L)", required=False, help_text="If empty, the protocol's when the model was trained."
    )


class ComparisonForm(forms.Form):
    version = forms.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="If empty, the current model, or else the newest other.",
    )


class GeometryForm(forms.Form):
    file = forms.FileField(help_text="XYZ or SDF, in ångström, with all hydrogens.")
