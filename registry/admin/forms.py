from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextInputWidget

from core.errors import Refusal
from core.forms import LinesField
from registry.admin.editor import structure_field
from registry.chemistry import identifiers
from registry.models import Compound
from registry.services import lookup


class CompoundField(forms.CharField):
    """Names a compound in text, since a list of a million is no choice."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("help_text", "Its id, name, CAS number or SMILES.")
        super().__init__(widget=UnfoldAdminTextInputWidget, **options)

    def prepare_value(self, value: Any) -> Any:
        return identifiers.code(value) if isinstance(value, int) else value

    def clean(self, value: Any) -> Compound:
        try:
            return lookup.compound(super().clean(value))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class RegistrationForm(forms.Form):
    structure = structure_field(
        "Draw a salt or hydrate as it is in the bottle, or leave it out and give a name or CAS number.", required=False
    )
    without_structure = forms.BooleanField(
        label="A polymer, extract or product",
        required=False,
        help_text="It is known by its name alone, and dosed in g/L.",
    )
    name = forms.CharField(required=False)
    synonyms = LinesField(required=False, help_text="One on each line.")
    cas = forms.CharField(label="CAS number", required=False)
    supplier = forms.CharField(required=False)
    supplier_code = forms.CharField(label="Catalogue number", required=False)
    lot = forms.CharField(required=False)
    purity_percent = forms.FloatField(label="Purity (%)", required=False)
    # The dictionary's structure, once the page has shown it.
    shown = forms.CharField(required=False, widget=forms.HiddenInput)


class NamesForm(forms.ModelForm):
    synonyms = LinesField(required=False, help_text="One on each line.")

    class Meta:
        model = Compound
        fields = ["name"]
        widgets = {"name": UnfoldAdminTextInputWidget}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        others = self.instance.synonyms.exclude(name=self.instance.name)
        self.initial["synonyms"] = "\n".join(others.values_list("name", flat=True))


class CorrectionForm(forms.Form):
    structure = structure_field("Draw the parent, and each batch keeps its salt or hydrate form.")


class FormCorrectionForm(forms.Form):
    structure = structure_field("Draw the salt or hydrate as it is in the bottle.")


class MergeForm(forms.Form):
    into = CompoundField(label="Merge into", help_text="The id, name or CAS number of the compound to keep.")


class MergeConfirmationForm(forms.Form):
    into = forms.IntegerField(widget=forms.HiddenInput)
    structure_was_wrong = forms.BooleanField(
        label="The first structure was a mistake",
        required=False,
        help_text="Otherwise it counts as another drawing of the kept compound, and finds that one from now on.",
    )


class AliasForm(forms.Form):
    alias = forms.IntegerField(widget=forms.HiddenInput)
