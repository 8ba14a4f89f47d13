from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminTextareaWidget

from core.admin.base import Admin
from registry.chemistry.solvents import SCALES
from registry.models import Solvent
from registry.services import solvents


class LinesField(forms.CharField):
    """Commas cannot divide the names, since these contain them."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class SolventForm(forms.ModelForm):
    synonyms = LinesField(
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 6}),
        help_text="One on each line. Case, spaces and punctuation make no difference.",
    )


@admin.register(Solvent)
class SolventAdmin(Admin):
    form = SolventForm
    fieldsets = [
        (None, {"fields": ["name", "synonyms", "weight", "density"]}),
        ("Descriptors (n: refractive index, ε: relative permittivity)", {"fields": list(SCALES)}),
    ]
    list_display = ["name", "also_called", "kt_alpha", "kt_beta", "kt_pi"]
    list_per_page = 100
    search_fields = ["name", "synonyms"]

    def also_called(self, solvent: Solvent) -> str:
        return "; ".join(solvent.synonyms)

    def save_model(self, request: HttpRequest, solvent: Solvent, form: Any, change: bool) -> None:
        solvents.save_solvent(solvent)

    def delete_model(self, request: HttpRequest, solvent: Solvent) -> None:
        solvents.delete_solvent(solvent)
