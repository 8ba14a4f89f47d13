from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from unfold.decorators import action

from core.admin import panels
from core.admin.base import ReadOnlyAdmin, operation
from core.admin.panels import Panel, number
from core.downloads import csv_download
from modelling.admin.assays import TRAIN
from modelling.forms import SelectionForm, TrainingForm
from modelling.models import Dataset
from modelling.services import datasets, selection, training
from registry.admin.pictures import picture

ROWS_SHOWN = 300


@admin.register(Dataset)
class DatasetAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "size", "created_at"]
    list_filter = ["assay"]
    list_select_related = ["assay"]
    actions_detail = ["download", "select_features", "train"]

    def panels(self, request: HttpRequest, dataset: Dataset) -> list[Panel]:
        details = {"Assay": panels.link(dataset.assay), "Rows": dataset.size, "Hash": dataset.hash}
        lines = [
            (
                *(picture(row.structure), panels.link(row.compound, row.name), row.conditions["concentration_M"]),
                *(number(row.value), number(row.error), row.n),
            )
            for row in dataset.rows.select_related("compound").order_by("-value")[:ROWS_SHOWN]
        ]
        omitted = [
            (one["compound"], one["concentration_M"], number(one["ie"]), one["reason"])
            for one in dataset.left_out[:ROWS_SHOWN]
        ]
        note = f"The best {ROWS_SHOWN}; the download has all." if dataset.size > ROWS_SHOWN else ""
        return [
            Panel("Dataset", panels.facts(details)),
            Panel(
                f"Left out ({len(dataset.left_out):,})",
                panels.table(["Compound", "Conc. (M)", "IE (%)", "Reason"], omitted, "Nothing."),
            ),
            Panel("Rows", panels.table(["Structure", "Compound", "Conc. (M)", "IE (%)", "SE", "n"], lines), note),
        ]

    @action(description="Download", icon="download")
    def download(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        dataset = self.found(request, object_id)
        return csv_download(str(dataset), datasets.HEADER, datasets.table(dataset))

    @operation("Select features", permission="modelling.add_featureset", icon="how_to_vote", form=SelectionForm)
    def select_features(self, request: HttpRequest, dataset: Dataset, **settings: Any) -> Model:
        return selection.request_selection(dataset=dataset, **settings)

    @operation("Train a model", permission=TRAIN, icon="neurology", form=TrainingForm)
    def train(self, request: HttpRequest, dataset: Dataset, **choices: Any) -> Model:
        return training.request_training(assay=dataset.assay, dataset=dataset, **choices)
