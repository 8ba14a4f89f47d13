"""The choices of each operation on landscapes and blind tests, declared once for the admin, REST and the commands."""

from copy import deepcopy
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from core.errors import Refusal
from experiments.models import Assay
from modelling.forms import assays_field
from modelling.models import BlindTest
from modelling.science.acquisition.aims import AIMS
from modelling.science.acquisition.strategies import DEFAULT_STRATEGY, STRATEGIES
from modelling.services.discovery.screening import SOLUBILITIES, CatalogueFilters
from registry.models import Batch, Catalogue, Compound
from registry.services import lookup

LARGEST = 2**31 - 1


def _version(help_text: str, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=LARGEST, help_text=help_text, **options)


def _limit(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, required=False, help_text=help_text)


class CandidatesForm(forms.Form):
    wide = True

    catalogue = forms.ModelChoiceField(Catalogue.objects.all(), empty_label=None)
    strategy = forms.ChoiceField(
        choices=[(name, one.label) for name, one in STRATEGIES.items()], initial=DEFAULT_STRATEGY
    )
    aim = forms.ChoiceField(choices=AIMS.items(), initial="inhibitors", help_text="For bayesian and exploit.")
    target_ie = forms.FloatField(
        label="Target value", required=False, help_text="For the aim 'target': an IE in %, or the assay's quantity."
    )
    count = forms.IntegerField(min_value=1, max_value=1000, initial=20)
    reserve = forms.IntegerField(
        min_value=0, max_value=1000, initial=5, help_text="Sealed too, to replace any dropped."
    )
    solubility = forms.ChoiceField(
        choices=SOLUBILITIES.items(),
        initial=CatalogueFilters.solubility,
        help_text="Estimated at the protocol's concentration and pH.",
    )
    elements = forms.CharField(required=False, max_length=500, help_text="Allow only these, such as 'C N O S'.")
    min_weight = _limit("Weight from (g/mol)")
    max_weight = _limit("Weight to (g/mol)")
    unwanted = forms.CharField(
        required=False,
        max_length=2000,
        help_text="Substructures as SMARTS, separated by spaces, such as '[N+](=O)[O-] Cl'.",
    )
    max_price = _limit("Price up to", "In the unit of the catalogue's price column.")
    budget = _limit("Budget", "For the grams that all candidates need, in the catalogue's currency.")
    avoid_hazards = forms.CharField(
        required=False,
        max_length=2000,
        initial=CatalogueFilters.avoid_hazards,
        help_text="The words explosive and fatal, H-codes such as H350, or else none.",
    )
    choose_concentration = forms.BooleanField(
        required=False, help_text="Let it choose a lower concentration, within each compound's solubility."
    )
    keep_reactive = forms.BooleanField(required=False, help_text="Keep acid chlorides, anhydrides and the like.")
    model = _version("The version that predicts. If empty, the current one.", required=False)
    seed = forms.IntegerField(
        min_value=0,
        max_value=LARGEST,
        required=False,
        help_text="Repeats a selection. If empty, a new one is drawn and recorded.",
    )
    also_for = assays_field("Also aim at", "Further assays in which the same solution should meet the aim.")


def candidates_form_for(assay: Assay) -> type[forms.Form]:
    """For the assay's own page, which offers only the other assays to aim at."""
    others: Any = deepcopy(CandidatesForm.base_fields["also_for"])
    others.queryset = others.queryset.exclude(id=assay.id)
    return type("CandidatesForm", (CandidatesForm,), {"also_for": others if others.queryset.exists() else None})


class RankingForm(forms.Form):
    catalogue = forms.ModelChoiceField(Catalogue.objects.all(), empty_label=None)
    concentration_M = forms.FloatField(
        label="Concentration (mol/L)", required=False, help_text="If empty, the assay's usual one."
    )
    model = _version("The version that predicts. If empty, the current one.", required=False)


class LandscapeForm(forms.Form):
    catalogue = forms.ModelChoiceField(
        Catalogue.objects.all(), required=False, empty_label="None", help_text="To project onto the tested compounds."
    )


class CompoundsForm(forms.Form):
    compounds = forms.CharField(
        widget=forms.Textarea({"rows": 5}),
        validators=[MaxLengthValidator(200_000)],
        help_text="One on each line: its id, name, CAS number or SMILES.",
    )

    def clean_compounds(self) -> list[Compound | Batch]:
        try:
            return [lookup.as_named(line) for line in self.cleaned_data["compounds"].splitlines() if line.strip()]
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class QuestionForm(forms.Form):
    version = _version("Of the model that predicts. If empty, the test's, or else the current one.", required=False)
    concentration_M = forms.FloatField(
        label="Concentration (mol/L)", required=False, help_text="If empty, the test's, or else the protocol's."
    )


class BasketForm(QuestionForm, CompoundsForm):
    test = forms.ModelChoiceField(
        BlindTest.objects.filter(state__in=BlindTest.OPEN), label="Blind test", required=False, empty_label="A new one"
    )


class CandidateForm(forms.Form):
    compound = forms.CharField(help_text="The candidate's id, name or CAS number.")


class CancelForm(forms.Form):
    reason = forms.CharField(max_length=2000, help_text="It stays on record.")


class DropForm(CandidateForm):
    reason = forms.CharField(max_length=2000, help_text="Such as 'insoluble' or 'not delivered'.")
    insoluble = forms.BooleanField(
        required=False, help_text="No blind test of any assay then takes it, until the mark is removed here."
    )
    without_replacement = forms.BooleanField(required=False, help_text="Otherwise the next reserve takes its place.")


class SetUpForm(forms.Form):
    per_experiment = forms.IntegerField(
        min_value=1, max_value=1000, initial=5, help_text="Compounds on one day, besides the references."
    )


class RivalForm(forms.Form):
    version = _version("Of one of the assay's models. It must not have seen a candidate's result.")
