"""The choices of each operation, declared once for the admin, REST and the commands."""

from typing import Any

from django import forms

from modelling.learners.recipes import DEFAULT_RECIPE, RECIPES, Selection
from modelling.selection.vote import METHODS
from modelling.services.candidates import STRATEGIES
from modelling.services.selection import TARGETS
from modelling.services.validating import SPLITS
from registry.models import Catalogue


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


class TrainingForm(forms.Form):
    recipe = forms.ChoiceField(
        choices=[("", f"The current model's, or else {DEFAULT_RECIPE}")]
        + [(name, recipe.label) for name, recipe in RECIPES.items()],
        required=False,
    )
    split = forms.ChoiceField(choices=SPLITS.items(), initial="random", help_text="What validation holds out.")
    promote = forms.BooleanField(required=False, help_text="Make it the current model, however it validates.")
    seed = _seed(initial=0, help_text="The same seed gives the same model.")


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


class CandidatesForm(forms.Form):
    catalogue = forms.ModelChoiceField(Catalogue.objects.all(), empty_label=None)
    strategy = forms.ChoiceField(choices=STRATEGIES.items(), initial="exchem")
    count = forms.IntegerField(min_value=1, max_value=1000, initial=20)
    seed = _seed(required=False, help_text="Repeats a selection. If empty, a new one is drawn and recorded.")


class DropForm(forms.Form):
    compound = forms.CharField(help_text="The candidate's id, name or CAS number.")
    reason = forms.CharField(help_text="Such as 'insoluble' or 'not delivered'.")


class GeometryForm(forms.Form):
    file = forms.FileField(help_text="XYZ or SDF, in ångström, with all hydrogens.")
