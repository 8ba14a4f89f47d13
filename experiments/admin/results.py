from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.decorators import display

from core.admin import extensions, panels
from core.admin.base import Admin
from core.admin.imports import import_button
from core.admin.panels import Panel, number
from core.errors import Refusal
from experiments.admin import charts
from experiments.admin.runs import run_table
from experiments.models import Result, Run
from experiments.services import results
from registry.admin.forms import CompoundField
from registry.admin.pictures import picture
from registry.chemistry import form_names, identifiers
from registry.models import Compound
from registry.services import exporting, lookup, search


def result_table(found: Sequence[Result], subject: str) -> SafeString:
    lines = [
        (
            panels.link(result.compound, result.solute)
            if subject == "compound"
            else panels.join(panels.link(result.assay), f" ({result.form})" if result.form else ""),
            result.shown("concentration_M"),
            panels.link(result, number(result.value)),
            *(number(result.sd), number(result.standard_error), result.n, number(result.power_db, 2)),
            panels.join(result.source or result.status.capitalize(), panels.notices(result.flags)),
        )
        for result in found
    ]
    return panels.table([subject.capitalize(), "Conc. (M)", "IE (%)", "SD", "SE", "n", "Power (dB)", "Origin"], lines)


def _compound_panel(request: HttpRequest, compound: Compound) -> Panel | None:
    found = list(compound.results.select_related("assay").order_by("assay__name", "concentration_M")[:500])
    not_run = Run.objects.filter(batch__compound=compound, deviation__in=Run.NOT_RUN).select_related("experiment")
    setbacks = sorted({f"{run.get_deviation_display()} in the experiment {run.experiment}." for run in not_run})
    if not (found or setbacks) or not request.user.has_perm("experiments.view_result"):
        return None
    chart = charts.across_assays(found) if len(found) > 1 else ""
    return Panel("Results", panels.join(panels.notices(setbacks), chart, result_table(found, "assay")))


extensions.add_panels(Compound, _compound_panel)


class ReportedForm(forms.ModelForm):
    compound = CompoundField(help_text="Its id, name, CAS number or SMILES. A salt's also gives the salt form.")

    class Meta:
        model = Result
        fields = ["assay", "compound", "form", "concentration_M", "value", "sd", "n", "source", "date"]
        widgets = {"source": forms.Textarea({"rows": 2})}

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
    list_display = ["drawn", "solute", "assay", "concentration_M", "ie", "spread", "n", "shown_status", "flagged"]
    list_display_links = ["drawn", "solute"]
    list_filter = ["assay", "origin"]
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

    @display(description="IE (%)", ordering="value")
    def ie(self, result: Result) -> str:
        return number(result.value)

    @display(description="SD")
    def spread(self, result: Result) -> str:
        return number(result.sd)

    @display(description="Origin", label={"measured": "success", "measured, not signed off": "warning"})
    def shown_status(self, result: Result) -> str:
        return result.status

    @display(description="Flags")
    def flagged(self, result: Result) -> str:
        tag = '<span class="eu-notice" title="{}">{}</span>'
        return format_html(tag, "\n".join(result.flags), len(result.flags)) if result.flags else ""

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return exporting.structure_table(file_type, *results.table(queryset))

    def matching(self, text: str) -> Q:
        return search.of_compounds(text)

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
        if _is_measured(result):
            shown.append(Panel("Flasks", run_table(results.runs_of(result), with_experiment=True)))
        return shown


def _is_measured(result: Result | None) -> bool:
    return result is not None and result.origin == Result.Origin.MEASURED
