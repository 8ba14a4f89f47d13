from typing import Any

from django.contrib import admin
from django.db.models import Count, Model
from django.http import HttpRequest, HttpResponseBase

from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import link, operation
from core.admin.panels import Panel, number
from core.downloads import csv_download
from modelling.admin import evaluations
from modelling.admin.assays import TRAIN, of_compounds, training_form
from modelling.forms import CompoundEvaluationForm, ReactionEvaluationForm, SelectionForm
from modelling.models import Dataset
from modelling.services import selection, tables, training, validating
from registry.admin.pictures import picture
from registry.admin.reactions import reaction_picture

ROWS_SHOWN = 300


@admin.register(Dataset)
class DatasetAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "size", "created_at"]
    list_filter = ["assay"]
    list_select_related = ["assay"]

    def panels(self, request: HttpRequest, dataset: Dataset) -> list[Panel]:
        record, *rest = self._reaction_panels(dataset) if dataset.assay.of_reactions else self._compound_panels(dataset)
        return [record, evaluations.panel(dataset), *rest]

    def _reaction_panels(self, dataset: Dataset) -> list[Panel]:
        counts = dataset.rows.aggregate(
            Results=Count("id"),
            Transformations=Count("group", distinct=True),
            Solvents=Count("conditions__solvent", distinct=True),
        )
        lines = [
            (
                *(reaction_picture(row.reaction_id or row.structure), panels.link(row.reaction, row.name), row.medium),
                *(f"{row.conditions['temperature_K']:g}", number(row.value, 2)),
            )
            for row in dataset.rows.select_related("reaction").order_by("-value")[:ROWS_SHOWN]
        ]
        header = ["Drawing", "Reaction", "Solvent", "Temperature (K)", dataset.assay.quantity]
        note = f"The highest {ROWS_SHOWN}; the download has all." if dataset.size > ROWS_SHOWN else ""
        return [
            Panel("Dataset", panels.facts({"Assay": panels.link(dataset.assay), **counts, "Hash": dataset.hash})),
            Panel("Rows", panels.table(header, lines), note),
        ]

    def _compound_panels(self, dataset: Dataset) -> list[Panel]:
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

    @link("Download", icon="download")
    def download(self, request: HttpRequest, dataset: Dataset) -> HttpResponseBase:
        return csv_download(str(dataset), *tables.rows(dataset))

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
        form=lambda dataset: CompoundEvaluationForm if of_compounds(dataset) else ReactionEvaluationForm,
        explanation="This validates a recipe, as a job, and stores no model.",
    )
    def evaluate(self, request: HttpRequest, dataset: Dataset, **choices: Any) -> Model:
        return validating.request_evaluation(dataset=dataset, **choices)

    @operation("Train a model", permission=TRAIN, icon="neurology", form=training_form, main=True)
    def train(self, request: HttpRequest, dataset: Dataset, **choices: Any) -> Model:
        return training.request_training(assay=dataset.assay, dataset=dataset, **choices)
