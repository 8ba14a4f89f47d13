"""The page of compounds by materials."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string

from core.admin import panels
from core.admin.base import Admin
from core.admin.figures import ACCELERATOR, INHIBITOR
from core.admin.panels import Panel
from core.admin.widgets import styled
from core.downloads import typed_download
from core.tables.writing import table_bytes
from experiments.admin.result_panels import shown_value
from experiments.models import Result
from experiments.services import assays, overview

MOST_ASSAYS, MOST_COMPOUNDS = 30, 400


def _form(request: HttpRequest) -> forms.BaseForm:
    form, known = overview.OverviewForm(request.GET), list(overview.all_assays())
    held = {
        "metal": {assay.material.metal for assay in known},
        "method": {assay.protocol.method for assay in known},
        "medium": {assays.tidy_medium(assay.protocol.medium) for assay in known},
        "quantity": {assay.quantity for assay in known},
    }
    for name, texts in held.items():
        anything = "Inhibition efficiency" if name == "quantity" else "Any"
        listed = sorted((texts | {request.GET.get(name, "")}) - {""})
        form.fields[name] = forms.ChoiceField(
            required=False, choices=[("", anything), *zip(listed, listed, strict=True)]
        )
    return styled(form)


def _cell(result: Result, low: float, high: float) -> dict[str, Any]:
    """Efficiencies run from −100 to 100 %, and another quantity over the values that are shown."""
    if result.assay.measures_efficiency:
        share = result.value / 100
    else:
        share = result.assay.sign * (2 * result.value - low - high) / ((high - low) or 1)
    colour = f"{INHIBITOR if share >= 0 else ACCELERATOR}{round(170 * min(abs(share), 1)):02x}"
    about = ", ".join(
        filter(None, [result.solute, result.amounts, str(result.conditions), result.source or result.status])
    )
    return {
        "text": shown_value(result, result.value),
        "colour": colour,
        "about": about,
        "address": panels.page_of(result),
    }


def overview_page(admin: Admin, request: HttpRequest) -> HttpResponseBase:
    form = _form(request)
    found = overview.overview(**form.cleaned_data) if form.is_valid() else overview.Overview([], [])
    if (file_type := request.GET.get("export")) in ("csv", "xlsx") and form.is_valid():
        return typed_download("compounds by materials", file_type, table_bytes(file_type, *found.table()))
    rows = [(compound, cells[:MOST_ASSAYS]) for compound, cells in found.rows if any(cells[:MOST_ASSAYS])][
        :MOST_COMPOUNDS
    ]
    values = [cell.value for _, cells in rows for cell in cells if cell] or [0]
    low, high = min(values), max(values)
    context = {
        "form": form,
        "assays": [panels.link(*pair) for pair in zip(found.assays[:MOST_ASSAYS], found.labels, strict=False)],
        "rows": [
            (panels.link(one, one.name), [cell and _cell(cell, low, high) for cell in cells]) for one, cells in rows
        ],
    }
    note = f"{len(found.rows):,} compounds in {len(found.assays):,} assays, the best on all of them first."
    if len(rows) < len(found.rows) or len(found.assays) > MOST_ASSAYS:
        note += f" The page shows {len(rows):,} in {min(len(found.assays), MOST_ASSAYS)}; the download has all."
    content = render_to_string("experiments/overview.html", context | {"note": note})
    return admin.page(request, "Compounds × materials", panels=[Panel("Choose", content)])
