from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.decorators import display

from core.admin import panels
from core.admin.base import Admin
from core.admin.panels import Panel
from registry.admin.pictures import picture
from registry.models import Batch
from registry.services import curation, exporting, search


@admin.register(Batch)
class BatchAdmin(Admin):
    list_display = ["drawn", "compound", "form", "formula_weight", "cas", "supplier", "lot"]
    list_display_links = ["drawn", "compound"]
    list_select_related = ["compound"]
    sortable_by: list[str] = []
    ordering = ["-id"]
    export_types = exporting.FILE_TYPES
    search_fields = ["cas"]
    search_help_text = "Name, id, CAS, InChIKey or SMILES"
    fields = ["cas", "supplier", "supplier_code", "lot", "purity_percent"]

    @display(description="Structure")
    def drawn(self, batch: Batch) -> str:
        return picture(batch.smiles)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # registering a structure makes one

    def has_delete_permission(self, request: HttpRequest, batch: Any = None) -> bool:
        last = batch is not None and batch.compound.batches.count() == 1 and "/batch/" in request.path
        return not last and super().has_delete_permission(request, batch)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return search.of_compounds(queryset.select_related("compound"), search_term), False

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return exporting.export_batches(queryset, file_type)

    def save_model(self, request: HttpRequest, batch: Batch, form: Any, change: bool) -> None:
        curation.save_batch(batch)

    def panels(self, request: HttpRequest, batch: Batch) -> list[Panel]:
        details = {
            "Compound": panels.link(batch.compound),
            "Form": batch.form or "Parent",
            "Formula weight": f"{batch.formula_weight:.2f} g/mol",
            "Parents per formula": batch.parents_per_formula,
            "Name as submitted": batch.label,
        }
        shown = [
            Panel("Structure", picture(batch.smiles, "large"), wide=False),
            Panel("Batch", panels.facts(details), wide=False),
            Panel("As submitted", panels.preformatted(batch.submitted), wide=not batch.extra),
        ]
        return [*shown, Panel("Other columns", panels.facts(batch.extra), wide=False)] if batch.extra else shown
