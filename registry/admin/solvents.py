from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from core.admin.base import Admin
from core.admin.panels import Panel
from core.forms import LinesField
from registry.chemistry.solvents import SCALES
from registry.models import Solvent
from registry.services import solvents


class SolventForm(forms.ModelForm):
    synonyms = LinesField(
        required=False,
        help_text="One on each line. Case, spaces and punctuation make no difference.",
    )


@admin.register(Solvent)
class SolventAdmin(Admin):
    form = SolventForm
    fields = ["name", "synonyms", "weight", "density", *SCALES]
    list_display = ["name", "also_called", "kt_alpha", "kt_beta", "kt_pi"]
    list_per_page = 100
    search_fields = ["name", "synonyms"]

    def also_called(self, solvent: Solvent) -> str:
        return "; ".join(solvent.synonyms)

    def panels(self, request: HttpRequest, solvent: Solvent) -> list[Panel]:
        note = "n is the refractive index, and ε the permittivity. A stored model keeps the values that it learnt."
        return [replace(self.facts(solvent), note=note)]

    def save_model(self, request: HttpRequest, solvent: Solvent, form: Any, change: bool) -> None:
        solvents.save_solvent(solvent)

    def delete_model(self, request: HttpRequest, solvent: Solvent) -> None:
        solvents.delete_solvent(solvent)
