"""The choices of each operation, declared once for the admin, REST and the commands."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django import forms

from experiments.models import Assay
from modelling.kinds import KINDS
from modelling.kinds.base import Kind
from modelling.science.selection.vote import METHODS
from modelling.science.validation.recipes import DEFAULT_RECIPE, Selection
from modelling.services.training.selection import TARGETS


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
    """The form for training, and the form for evaluation."""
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


@cache
def forms_of(kind: Kind) -> tuple[Any, Any]:
    """A page's forms for training and for evaluation, which offer what suits its assay."""
    splits = {name: f"{name}: {split.title.lower()}" for name, split in kind.splits.items()}
    return _recipe_forms({name: recipe.label for name, recipe in kind.recipes.items()}, splits, next(iter(splits)))


# A command or an endpoint offers all, and the service refuses what does not suit.
TrainingForm, EvaluationForm = _recipe_forms(
    {name: name for kind in KINDS.values() for name in kind.recipes},
    {name: name for kind in KINDS.values() for name in kind.splits},
    "random for compounds, all three for reactions",
)


def assays_field(label: str, help_text: str = "") -> forms.Field:
    offered = Assay.objects.filter(kind=Assay.Kind.COMPOUNDS)
    return forms.ModelMultipleChoiceField(
        offered, label=label, required=False, help_text=help_text, widget=forms.CheckboxSelectMultiple
    )


class RelationsForm(forms.Form):
    remove = assays_field("Stop learning from")
    add = assays_field("Also learn from")
    reset = forms.BooleanField(required=False, help_text="First return to the default: the same metal and quantity.")


class ComparisonForm(forms.Form):
    version = forms.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="If empty, the current model, or else the newest other.",
    )


class GeometryForm(forms.Form):
    file = forms.FileField(help_text="XYZ or SDF, in ångström, with all hydrogens.")
