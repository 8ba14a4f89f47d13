from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from unfold.decorators import display

from core.admin import panels
from core.admin.base import Admin
from core.admin.operations import operation
from core.admin.panels import Panel
from registry.admin.forms import FormCorrectionForm
from registry.admin.pictures import picture
from registry.models import Batch
from registry.services import curation, exporting, registration, search


@admin.register(Batch)
class BatchAdmin(Admin):
    list_display = ["drawn", "named", "form", "formula_weight", "cas", "supplier", "lot"]
    list_display_links = ["drawn", "named"]
    list_select_related = ["compound"]
    sortable_by: list[str] = []
    ordering = ["-id"]
    export_types = exporting.FILE_TYPES
    search_fields = ["cas"]
    search_help_text = "Lot, supplier, name, id, CAS or SMILES"
    fields = ["label", "cas", "supplier", "supplier_code", "lot", "purity_percent"]

    @display(description="Structure")
    def drawn(self, batch: Batch) -> str:
        return picture(batch.smiles)

    @display(description="Batch")
    def named(self, batch: Batch) -> str:
        return f"{batch.compound.code} {batch.name}"

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).select_related("compound")

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return super().get_form(request, *args, widgets={"label": forms.TextInput}, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # registering a structure makes one

    def has_delete_permission(self, request: HttpRequest, batch: Any = None) -> bool:
        last = batch is not None and batch.compound.batches.count() == 1 and "/batch/" in request.path
        return not last and super().has_delete_permission(request, batch)

    def matching(self, text: str) -> Q:
        return search.of_batches(text)

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return exporting.export_batches(queryset, file_type)

    def save_model(self, request: HttpRequest, batch: Batch, form: Any, change: bool) -> None:
        curation.save_batch(batch)

    def panels(self, request: HttpRequest, batch: Batch) -> list[Panel]:
        details = {
            "Compound": panels.link(batch.compound),
            "Form": batch.form or "Parent",
            "Formula weight": batch.formula_weight and f"{batch.formula_weight:.2f} g/mol",
            "Parents per formula": batch.parents_per_formula,
            **panels.values_of(batch, map(self.opts.get_field, self.fields)),
        }
        others = registration.cas_holders({batch.cas})[batch.cas] - {batch.compound_id}
        doubts = filter(None, [*batch.doubts, registration.shared_cas_remark(batch.cas, others)])
        shown = [
            Panel("Structure", picture(batch.smiles, "large"), wide=False),
            Panel("Batch", panels.join(panels.notices(doubts), panels.facts(details)), wide=False),
            Panel("As submitted", panels.preformatted(batch.submitted), wide=not batch.extra),
        ]
        return [*shown, Panel("Other columns", panels.facts(batch.extra), wide=False)] if batch.extra else shown

    @operation(
        "Correct the form",
        permission="registry.change_batch",
        icon="edit_square",
        form=FormCorrectionForm,
        offered=lambda batch: bool(batch.smiles),
        initial=lambda batch: {"structure": batch.smiles},
        explanation="This changes its formula weight, and so the mass to weigh. The compound stays as it is.",
    )
    def correct_form(self, request: HttpRequest, batch: Batch, *, structure: str) -> Batch:
        curation.correct_form(batch=batch, structure=structure)
        return batch
