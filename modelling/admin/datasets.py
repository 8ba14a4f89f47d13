from typing import Any

from django.contrib import admin
from django.db.models import Count, Model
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
        details = {"Assay": panels.link(dataset.assay), "Compounds": dataset.size, "Hash": dataset.hash}
        sources = dataset.rows.filter(auxiliary=True).values_list("assay__name").order_by("assay__name")
        auxiliary = sources.annotate(Count("id"), Count("group", distinct=True))
        lines = [
            (
                *(picture(row.structure), panels.link(row.compound, row.name), row.concentration_m),
                *(number(row.value), number(row.error), row.n),
            )
            for row in dataset.scored_rows.select_related("compound").order_by("-value")[:ROWS_SHOWN]
        ]
        omitted = [
            (one["compound"], one["concentration_M"], number(one["ie"]), one["reason"])
            for one in dataset.left_out[:ROWS_SHOWN]
        ]
        elsewhere = dataset.rows.filter(auxiliary=True, assay=dataset.assay)
        reason = "Another is nearer to the protocol's concentration. Only the recipe 'best' learns from this one."
        omitted += [(row.name, row.concentration_m, number(row.value), reason) for row in elsewhere[:ROWS_SHOWN]]
        note = f"The best {ROWS_SHOWN}; the download has all." if dataset.size > ROWS_SHOWN else ""
        return [
            Panel("Dataset", panels.facts(details)),
            Panel(
                f"Left out ({len(dataset.left_out) + elsewhere.count():,})",
                panels.table(["Compound", "Conc. (M)", "IE (%)", "Reason"], omitted, "Nothing."),
            ),
            Panel(
                "Auxiliary rows",
                panels.table(["Assay", "Rows", "Compounds"], auxiliary, "None."),
                "Other concentrations, and related assays on the same metal. The recipe 'best' learns from them.",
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
