from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse

from core.admin import panels
from core.admin.base import ReadOnlyAdmin, operation
from core.admin.panels import Panel, number
from modelling.admin import charts
from modelling.admin.assays import TRAIN
from modelling.models import TrainedModel
from modelling.services import predicting, training
from registry.admin.pictures import picture


class PredictionForm(forms.Form):
    compounds = forms.CharField(
        widget=forms.Textarea({"rows": 6}), help_text="A SMILES, name, id or CAS number on each line."
    )


def score_facts(found: dict[str, Any]) -> dict[str, Any]:
    return {
        "Compounds": found["n"],
        "RMSE": number(found["rmse"]),
        "Mean absolute error": number(found["mae"]),
        "Q²": number(found["q2"], 2),
        "Rank correlation": number(found["spearman"], 2),
        "Signs right": f"{found['signs_right']:.0%}",
    }


@admin.register(TrainedModel)
class TrainedModelAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "recipe", "rmse", "rmse_of_mean", "current", "created_at"]
    list_filter = ["assay"]
    actions_detail = ["predict", "make_current"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return training.all_models().annotate(is_current=Exists(training.current_models().filter(id=OuterRef("id"))))

    @admin.display(description="RMSE")
    def rmse(self, model: TrainedModel) -> str:
        return number(model.validation["rmse"])

    @admin.display(description="RMSE of the mean")
    def rmse_of_mean(self, model: TrainedModel) -> str:
        return number(model.validation["rmse_of_mean"])

    @admin.display(boolean=True)
    def current(self, model: Any) -> bool:
        return bool(model.is_current)

    def offers(self, name: str, model: Any) -> bool:
        return name != "make_current" or not model.is_current

    def panels(self, request: HttpRequest, model: Any) -> list[Panel]:
        found = model.validation
        rows = model.dataset.rows.in_bulk()
        held_out = [(rows[row_id].name, rows[row_id].value, value) for row_id, value in found["held_out"]]
        figures = score_facts(found) | {
            "RMSE of the mean": number(found["rmse_of_mean"]),
            "80 % interval": f"± {number(found['half_width'])}",
        }
        record = {
            "Current": "Yes" if model.is_current else "No",
            "When trained": model.decision,
            "Recipe": model.recipe,
            "Dataset": panels.link(model.dataset),
            "Feature set": panels.link(model.feature_set),
            "Descriptors": ", ".join(model.feature_set.descriptors),
            "Parameters": ", ".join(f"{name} {value}" for name, value in model.parameters.items()),
            "Libraries": ", ".join(f"{name} {version}" for name, version in model.libraries.items()),
        }
        note = "Each compound is predicted by a fold whose features, scaling and weights never saw it."
        return [
            Panel("Validation", panels.facts(figures), note, wide=False),
            Panel("Held-out predictions", charts.parity(*zip(*held_out, strict=True)), wide=False),
            Panel("Record", panels.facts(record)),
        ]

    @operation("Predict", permission="modelling.view_trainedmodel", icon="query_stats", form=PredictionForm)
    def predict(self, request: HttpRequest, model: TrainedModel, *, compounds: str) -> HttpResponse:
        texts = [line.strip() for line in compounds.splitlines() if line.strip()]
        lines = [
            (
                *("" if one.prediction is None else picture(one.smiles), text, number(one.prediction)),
                "" if one.prediction is None else f"{number(one.low, 0)} to {number(one.high, 0)}",
                panels.notices([one.message] if one.message else []),
            )
            for text, one in zip(texts, predicting.predict_texts(model, texts), strict=True)
        ]
        table = panels.table(["Structure", "Compound", "IE (%)", "80 % interval", "Doubts"], lines)
        return self.page(request, "Predictions", panels=[Panel(f"Predictions of {model}", table)], original=model)

    @operation(
        "Make current", permission=TRAIN, icon="star", explanation="New predictions will come from this version."
    )
    def make_current(self, request: HttpRequest, model: TrainedModel) -> TrainedModel:
        training.make_current(model=model)
        return model
