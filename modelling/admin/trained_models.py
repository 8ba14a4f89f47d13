from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import never, operation
from core.admin.panels import Panel, number
from modelling.admin import reports
from modelling.admin.assays import TRAIN, history_panel, of_compounds, roll_back_button
from modelling.forms import ComparisonForm, ConcentrationForm, ConditionsForm
from modelling.models import TrainedModel
from modelling.services import methods, promotion, queries, reaction_queries, training
from modelling.services.predicting import Prediction
from modelling.validation.scores import shown
from registry.admin.editor import StructureWidget
from registry.admin.pictures import picture
from registry.admin.reactions import reaction_picture

DESCRIPTORS_LISTED = 50
ANSWER = ("80 % interval", "Domain")


class PredictionForm(ConcentrationForm):
    field_order = ["compounds"]
    compounds = forms.CharField(
        widget=StructureWidget(of_many=True), help_text="A SMILES, name, id or CAS number on each line."
    )


class ReactionPredictionForm(ConditionsForm):
    field_order = ["reactions"]
    reactions = forms.CharField(
        widget=StructureWidget(of_reaction=True, of_many=True),
        help_text="An atom-mapped reaction SMILES, or an id, on each line.",
    )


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
        return shown(model.report.rmse)

    @admin.display(description="RMSE of the mean")
    def rmse_of_mean(self, model: TrainedModel) -> str:
        return shown(model.report.mean.rmse)

    @admin.display(boolean=True, description="Current")
    def is_current(self, model: Any) -> bool:
        return bool(model.current)

    def panels(self, request: HttpRequest, model: Any) -> list[Panel]:
        names = model.descriptors
        status = {
            "Current": panels.join("Yes ", roll_back_button(request, model)) if model.current else "No",
            "Refit of": model.refit_of and panels.link(model.refit_of),
            "Recipe": model.resolved_recipe.label,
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
            *reports.validation(model.report, model.dataset, model.unusual_rows),
            Panel("Record", panels.facts(record)),
        ]

    @operation(
        "Predict",
        icon="query_stats",
        form=lambda model: PredictionForm if of_compounds(model) else ReactionPredictionForm,
        offered=_predicts,
        main=True,
        writes=False,
    )
    def predict(self, request: HttpRequest, model: TrainedModel, **asked: Any) -> HttpResponse:
        found = (_reaction_predictions if model.assay.of_reactions else _compound_predictions)(model, **asked)
        return self.page(request, "Predictions", panels=[found], original=model)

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
        return training.request_rebuild(model=model)

    @operation(
        "Refit",
        permission=TRAIN,
        icon="replay",
        offered=lambda model: not _predicts(model) and not model.refits.exists(),
        main=True,
        explanation="This trains a new version by today's method, with the same recipe and dataset.",
    )
    def refit(self, request: HttpRequest, model: TrainedModel) -> Model:
        return training.request_refit(model=model)


def _typed_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _compound_predictions(model: TrainedModel, *, compounds: str, concentration_M: float | None) -> Panel:
    texts = _typed_lines(compounds)
    lines = [
        (
            panels.join(picture(one.smiles) if one.prediction is not None else "", _lines([text])),
            *_answer(one, 1),
            _lines(one.neighbours),
            _lines(one.influences),
        )
        for text, one in zip(texts, queries.predict_texts(model, texts, concentration_M), strict=True)
    ]
    header = ["Compound", "IE (%)", *ANSWER, "Nearest measured", "Moved by (points)"]
    title = f"Predictions of {model} at {concentration_M or model.concentration_M:g} M"
    return Panel(title, panels.table(header, lines))


def _reaction_predictions(model: TrainedModel, *, reactions: str, **conditions: Any) -> Panel:
    found = reaction_queries.predict_typed(
        model, [{"reaction": text, **conditions} for text in _typed_lines(reactions)]
    )

    def drawn(one: Prediction) -> str:
        if one.prediction is None:
            return Truncator(one.smiles).chars(50)
        return panels.join(reaction_picture(one.smiles), _lines(one.neighbours))

    lines = [(drawn(one), *_answer(one, 2)) for one in found]
    title = f"Predictions of {model} in {conditions['solvent']} at {conditions['temperature_K']:g} K"
    return Panel(title, panels.table(["Reaction, and the nearest measured", model.assay.quantity, *ANSWER], lines))


def _answer(one: Prediction, decimals: int) -> tuple[Any, ...]:
    """The prediction, and the cells below ANSWER."""
    doubts = panels.notices([one.message] if one.message else [])
    if one.prediction is None:
        return panels.NOTHING, "", doubts
    interval = f"{number(one.low, decimals - 1)} to {number(one.high, decimals - 1)}"
    verdict = panels.join("Inside" if one.in_domain else "Outside", doubts)
    return number(one.prediction, decimals), panels.unbroken(interval), verdict


def _lines(items: Sequence[Any]) -> SafeString:
    return format_html_join("", '<div class="eu-line">{}</div>', zip(items))
