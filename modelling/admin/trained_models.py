from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import link, never, operation
from core.admin.panels import Panel, figure
from core.downloads import typed_download
from core.forms import LinesField
from core.tables.writing import table_bytes
from modelling import kinds
from modelling.admin import reports
from modelling.admin.assays import TRAIN, history_panel, of_compounds, roll_back_button
from modelling.forms import ComparisonForm
from modelling.kinds.base import Prediction
from modelling.models import TrainedModel
from modelling.science.validation.scores import shown
from modelling.services.archives import exporting
from modelling.services.training import fitting, methods, predicting, promotion
from registry.admin.editor import StructureWidget
from registry.admin.pictures import picture
from registry.admin.reactions import reaction_picture

DESCRIPTORS_LISTED = 50


def _prediction_form(model: TrainedModel) -> type[forms.Form]:
    """The compounds or reactions, and then the conditions of their kind."""
    kind = kinds.of(model.assay)
    widget = StructureWidget(of_reaction=not of_compounds(model), of_many=True)
    lines = LinesField(widget=widget, help_text="One on each line: a SMILES, or what names it in the registry.")
    return type("PredictionForm", (forms.Form,), {kind.name: lines, **kind.conditions_form.base_fields})


def _predicts(model: TrainedModel) -> bool:
    return not methods.changed(model)


@admin.register(TrainedModel)
class TrainedModelAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "recipe", "rmse", "rmse_of_mean", "is_current", "created_at"]
    list_filter = ["assay"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return promotion.marked_models()

    @admin.display(description="RMSE")
    def rmse(self, model: TrainedModel) -> str:
        return shown(model.errors[0])

    @admin.display(description="RMSE of the mean")
    def rmse_of_mean(self, model: TrainedModel) -> str:
        return shown(model.errors[1])

    @admin.display(boolean=True, description="Current")
    def is_current(self, model: Any) -> bool:
        return bool(model.current)

    def panels(self, request: HttpRequest, model: Any) -> list[Panel]:
        names = model.descriptors
        status = {
            "Current": panels.join("Yes ", roll_back_button(request, model)) if model.current else "No",
            "Refit of": model.refit_of and panels.link(model.refit_of),
            "Recipe": model.resolved_recipe.label,
            "Validation": model.verdict,
        }
        record = {
            "Dataset": panels.link(model.dataset),
            "Feature set": model.feature_set and panels.link(model.feature_set),
            "Descriptors": ", ".join(names) if len(names) <= DESCRIPTORS_LISTED else f"{len(names):,}",
            "Concentration": model.concentration_M and f"{model.concentration_M:g} M, unless another is asked for",
            "Parameters": ", ".join(f"{name} {value}" for name, value in model.parameters.items()),
            "Methods": ", ".join(f"{name} {version}" for name, version in model.methods.items()),
            "Solvents": "Their values are those of its training, whatever is edited since." if model.solvents else None,
            "Libraries": ", ".join(f"{name} {version}" for name, version in model.libraries.items()),
        }
        retired = panels.notices(filter(None, [methods.why_retired(model)]))
        return [
            Panel("Status", panels.join(retired, panels.facts(status))),
            *filter(None, [history_panel(request, model.assay)]),
            *(reports.validation(model.report, model.dataset, model.unusual_rows) if model.report else ()),
            Panel("Record", panels.facts(record)),
        ]

    @operation(
        "Predict",
        icon="query_stats",
        form=_prediction_form,
        offered=_predicts,
        main=True,
        writes=False,
    )
    def predict(self, request: HttpRequest, model: TrainedModel, **asked: Any) -> HttpResponse:
        found = _predictions(model, asked.pop(model.assay.kind), asked)
        return self.page(request, "Predictions", panels=[found], original=model)

    @link("Archive", icon="folder_zip")
    def archive(self, request: HttpRequest, model: TrainedModel) -> HttpResponseBase:
        return typed_download(str(model), "zip", exporting.of_model(model).zipped())

    @operation(
        "Compare",
        icon="compare_arrows",
        form=ComparisonForm,
        offered=lambda model: model.assay.trainedmodels.count() > 1,
        writes=False,
    )
    def compare(self, request: HttpRequest, model: TrainedModel, *, version: int | None) -> HttpResponse:
        other = promotion.counterpart(model, version)
        title = f"{model} and v{other.version}"
        return self.page(request, title, panels=reports.comparison(model, other), original=model)

    @operation(
        "Make current",
        permission=TRAIN,
        icon="star",
        offered=lambda model: _predicts(model) and not model.current,
        explanation="New predictions will come from this version.",
    )
    def make_current(self, request: HttpRequest, model: TrainedModel) -> TrainedModel:
        promotion.make_current(model=model)
        return model

    @operation(
        "Roll back",
        permission=TRAIN,
        icon="undo",
        offered=never,
        explanation="The model before this one becomes current.",
    )
    def roll_back(self, request: HttpRequest, model: TrainedModel) -> TrainedModel:
        return promotion.roll_back(model=model)

    @operation(
        "Rebuild",
        permission=TRAIN,
        icon="replay",
        offered=_predicts,
        explanation="This fits it again from its record, and says how far the predictions differ. Nothing is stored.",
    )
    def rebuild(self, request: HttpRequest, model: TrainedModel) -> Model:
        return fitting.request_rebuild(model=model)

    @operation(
        "Refit",
        permission=TRAIN,
        icon="replay",
        offered=lambda model: not _predicts(model) and not model.refits.exists(),
        main=True,
        explanation="This trains a new version by today's method, with the same recipe and dataset.",
    )
    def refit(self, request: HttpRequest, model: TrainedModel) -> Model:
        return fitting.request_refit(model=model)


def _predictions(model: TrainedModel, texts: Sequence[str], conditions: dict[str, Any]) -> Panel:
    def line(text: str, one: Prediction) -> tuple[Any, ...]:
        doubts, name = panels.notices(filter(None, [one.message])), _lines([Truncator(text).chars(60)])
        if one.prediction is None:
            return name, panels.NOTHING, "", doubts, "", ""
        return (
            panels.join((picture if of_compounds(model) else reaction_picture)(one.smiles), name),
            figure(one.prediction),
            panels.unbroken(f"{figure(one.low)} to {figure(one.high)}"),
            panels.join("Inside" if one.in_domain else "Outside", doubts),
            *(_lines(one.known_results or one.neighbours), _lines(one.influences)),
        )

    found = predicting.predict_typed(model, [(text, conditions) for text in texts])
    fields = kinds.of(model.assay).conditions_form.base_fields
    used = {name: value or getattr(model, name, None) for name, value in conditions.items()}
    note = "; ".join(f"{fields[name].label or name.capitalize()}: {value}" for name, value in used.items() if value)
    header = ["", model.assay.quantity_label, "80 % interval", "Domain", "Its results, or the nearest", "Moved by"]
    # The link holds the table itself, so that the download is what the page shows.
    download = format_html(
        '<div class="eu-buttons">'
        '<a class="eu-button eu-quiet" download="{}.csv" href="data:text/csv;base64,{}">{}</a></div>',
        f"{model} predictions",
        b64encode(b"".join(table_bytes("csv", predicting.HEADER, predicting.lines(found)))).decode(),
        "Download CSV",
    )
    return Panel(f"Predictions of {model}", panels.join(download, panels.table(header, map(line, texts, found))), note)


def _lines(items: Sequence[Any]) -> SafeString:
    return format_html_join("", '<div class="eu-line">{}</div>', zip(items))
