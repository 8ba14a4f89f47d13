from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Count, Model
from django.http import HttpRequest, HttpResponseBase

from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import link, operation
from core.admin.panels import Panel, figure
from core.downloads import csv_download
from experiments.admin.result_panels import contradiction_panel
from experiments.services import relations
from modelling import kinds
from modelling.admin import evaluations, reports
from modelling.admin.assays import TRAIN, of_compounds, training_form
from modelling.forms import SelectionForm, forms_of
from modelling.models import Dataset
from modelling.services.training import downloads, fitting, selection, validating

ROWS_SHOWN = 300


@admin.register(Dataset)
class DatasetAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "size", "created_at"]
    list_filter = ["assay"]
    list_select_related = ["assay"]

    def panels(self, request: HttpRequest, dataset: Dataset) -> list[Panel]:
        groups = {kinds.of(dataset.assay).groups: dataset.scored_rows.order_by().values("group").distinct().count()}
        details = {"Assay": panels.link(dataset.assay), "Rows scored": dataset.size, **groups, "Hash": dataset.hash}
        return [
            Panel("Dataset", panels.facts(details)),
            evaluations.panel(dataset),
            *(contradiction_panel(relations.contradictions_in(dataset.assay)) if of_compounds(dataset) else ()),
            *_unscored(dataset),
            _rows(dataset),
        ]

    @link("Download", icon="download")
    def download(self, request: HttpRequest, dataset: Dataset) -> HttpResponseBase:
        return csv_download(str(dataset), *downloads.rows(dataset))

    @operation(
        "Select features",
        permission="modelling.add_featureset",
        icon="how_to_vote",
        form=SelectionForm,
        offered=of_compounds,
    )
    def select_features(self, request: HttpRequest, dataset: Dataset, **settings: Any) -> Model:
        return selection.request_selection(dataset=dataset, **settings)

    @operation(
        "Evaluate",
        permission="modelling.add_evaluation",
        icon="fact_check",
        form=lambda dataset: forms_of(kinds.of(dataset.assay))[1],
        explanation="This validates a recipe, as a job, and stores no model.",
    )
    def evaluate(self, request: HttpRequest, dataset: Dataset, **choices: Any) -> Model:
        return validating.request_evaluation(dataset=dataset, **choices)

    @operation("Train a model", permission=TRAIN, icon="neurology", form=training_form, main=True)
    def train(self, request: HttpRequest, dataset: Dataset, **choices: Any) -> Model:
        return fitting.request_training(assay=dataset.assay, dataset=dataset, **choices)


def _rows(dataset: Dataset) -> Panel:
    kind = kinds.of(dataset.assay)
    rows = list(dataset.scored_rows.select_related("compound", "reaction").order_by("-value")[:ROWS_SHOWN])
    lines = [
        (*reports.subject(row), *kind.conditions(row).values(), figure(row.value), figure(row.error), row.n)
        for row in rows
    ]
    header = ["Structure", "Name", *(kind.conditions(rows[0]) if rows else ()), dataset.assay.quantity_label, "SE", "n"]
    note = f"The highest {ROWS_SHOWN}; the download has all." if dataset.size > ROWS_SHOWN else ""
    return Panel("Rows", panels.table(header, lines), note)


def _unscored(dataset: Dataset) -> Iterator[Panel]:
    auxiliary = dataset.rows.filter(auxiliary=True)
    elsewhere = auxiliary.filter(assay=dataset.assay)
    omitted = [(one["compound"], one["concentration_M"], figure(one["ie"]), one["reason"]) for one in dataset.left_out]
    reason = "Another is nearer to the usual concentration and conditions. Only the recipe 'best' learns from this one."
    omitted += [(row.name, row.conditions["concentration_M"], figure(row.value), reason) for row in elsewhere]
    if omitted:
        header = ["Compound", "Conc. (M)", dataset.assay.quantity_label, "Reason"]
        yield Panel(f"Left out ({len(omitted):,})", panels.table(header, omitted[:ROWS_SHOWN]))
    if (
        sources := auxiliary.values_list("assay__name")
        .order_by("assay__name")
        .annotate(Count("id"), Count("group", distinct=True))
    ):
        note = "Other concentrations, and related assays. The recipe 'best' learns from them."
        yield Panel("Auxiliary rows", panels.table(["Assay", "Rows", "Compounds"], sources), note)
