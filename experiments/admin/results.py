from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.utils.html import format_html
from unfold.decorators import display

from core import audit
from core.admin import panels
from core.admin.base import Admin
from core.admin.imports import import_button
from core.admin.operations import link
from core.admin.panels import Panel
from core.admin.widgets import folded
from core.errors import Refusal
from core.forms import LinesField
from experiments.admin import result_panels
from experiments.admin.overview import overview_page
from experiments.admin.result_panels import result_table, shown_value
from experiments.admin.runs import run_table
from experiments.models import Result, ResultComponent
from experiments.services import components, relations, result_export, results
from registry.admin.forms import CompoundField
from registry.admin.pictures import picture
from registry.chemistry import form_names, identifiers
from registry.services import exporting, lookup, search

USUAL_FIELDS = ["assay", "compound", "form", "concentration_M", "value", "sd", "n", "source", "date"]
RARE_FIELDS = ["grams_per_litre", "mixed_with", "ph", "temperature_c", "time_h", "salt_M"]


class ReportedForm(forms.ModelForm):
    compound = CompoundField(help_text="Its id, name, CAS number or SMILES. A salt's also gives the salt form.")
    mixed_with = LinesField(required=False, help_text="One on each line, such as 'sodium nitrate, 0.01 M'.")

    class Meta:
        model = Result
        fields = [*USUAL_FIELDS, *RARE_FIELDS]
        widgets = {"source": forms.Textarea({"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["mixed_with"] = "\n".join(map(components.as_line, self.instance.further))

    @property
    def sections(self) -> list[tuple[str, list[Any], bool]]:
        return folded(self, "Result", "Mixture and conditions", RARE_FIELDS)

    def clean_mixed_with(self) -> None:
        try:
            self.instance.further = list(map(components.from_line, self.cleaned_data["mixed_with"]))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean(self) -> None:
        super().clean()
        if "compound" not in self.cleaned_data or identifiers.CODE.fullmatch(text := self.data["compound"].strip()):
            return
        typed = self.cleaned_data.get("form", "")
        try:
            _, salt = lookup.solute(text, salt=form_names.read_salt(typed) if typed else None)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        self.cleaned_data["form"] = self.instance.form = salt


@admin.register(Result)
class ResultAdmin(Admin):
    form = ReportedForm
    list_display = ["drawn", "solute", "assay", "amounts", "conditions", "ie", "spread", "n", "shown_status", "flagged"]
    list_display_links = ["drawn", "solute"]
    list_filter = ["assay", "origin", "is_mixture"]
    list_select_related = ["compound", "assay"]
    ordering = ["-id"]
    search_fields = ["compound__name"]
    search_help_text = "Name, id, CAS, InChIKey or SMILES"
    export_types = exporting.FILE_TYPES

    import_results = import_button(
        "results", "A CSV or XLSX file with an efficiency and a structure, or a known name, in each row."
    )

    @display(description="Structure")
    def drawn(self, result: Result) -> str:
        return picture(result.compound.smiles)

    @display(description="Compound", ordering="compound")
    def solute(self, result: Result) -> str:
        return f"{result.compound.code} {result.solute.removeprefix(result.compound.code)}"

    @display(description="Concentration", ordering="concentration_M")
    def amounts(self, result: Result) -> str:
        return result.amounts

    @display(description="Value", ordering="value")
    def ie(self, result: Result) -> str:
        unit = result.assay.unit if result.assay.quantity else "%"
        return panels.unbroken(f"{shown_value(result, result.value)} {unit}")

    @display(description="SD")
    def spread(self, result: Result) -> str:
        return shown_value(result, result.sd)

    @display(description="Origin", label={"measured": "success", "measured, not signed off": "warning"})
    def shown_status(self, result: Result) -> str:
        return result.status

    @display(description="Flags")
    def flagged(self, result: Result) -> str:
        tag = '<span class="eu-notice" title="{}">{}</span>'
        return format_html(tag, "\n".join(result.flags), len(result.flags)) if result.flags else ""

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return exporting.structure_table(file_type, *result_export.table(queryset))

    def matching(self, text: str) -> Q:
        found = search.of_compounds(text)
        return found | Q(id__in=ResultComponent.objects.filter(found).values("result"))

    def changes(self, result: Result) -> list[audit.Change]:
        return super().changes(result) + audit.history(ResultComponent, result=result)

    @link("Compounds × materials", icon="grid_on", on_list=True)
    def overview(self, request: HttpRequest) -> HttpResponseBase:
        return overview_page(self, request)

    @link("Contradictions", icon="difference", on_list=True)
    def contradictions(self, request: HttpRequest) -> HttpResponseBase:
        pairs = list(relations.contradictions(Result.objects.all()))
        shown = Panel(f"{len(pairs):,} pairs", result_panels.contradiction_table(pairs), result_panels.CONTRADICTIONS)
        return self.page(request, "Contradictions", panels=[shown])

    def locked_because(self, result: Result) -> str:
        return "A measured result follows from its flasks: correct or exclude those." if _is_measured(result) else ""

    def save_model(self, request: HttpRequest, result: Result, form: Any, change: bool) -> None:
        results.save_reported(result)

    def delete_model(self, request: HttpRequest, result: Result) -> None:
        results.delete_reported(result)

    def panels(self, request: HttpRequest, result: Result) -> list[Panel]:
        details = panels.facts(
            {"Assay": panels.link(result.assay), "Date": result.date, "Other columns": panels.pairs(result.extra)}
        )
        shown = [Panel("Result", panels.join(details, result_table([result], "compound")))]
        pairs = relations.contradictions_in(result.assay, [result.compound_id])
        shown += result_panels.synergy_panel(result)
        shown += result_panels.contradiction_panel([pair for pair in pairs if result in pair])
        if _is_measured(result):
            shown.append(Panel("Flasks", run_table(results.runs_of(result), with_experiment=True)))
        return shown


def _is_measured(result: Result | None) -> bool:
    return result is not None and result.origin == Result.Origin.MEASURED
