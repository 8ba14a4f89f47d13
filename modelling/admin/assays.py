"""What modelling adds to an assay's page."""

from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.template.backends.utils import csrf_input
from django.urls import reverse
from django.utils.html import format_html

from core.admin import panels
from core.admin.base import operation
from core.admin.panels import Panel, number
from experiments.admin.assays import AssayAdmin
from experiments.models import Assay
from modelling.forms import CandidatesForm, TrainingForm
from modelling.models import Schedule, TrainedModel
from modelling.services import candidates, datasets, promotion, training

TRAIN = "modelling.add_trainedmodel"


@operation(
    "Freeze a dataset",
    permission="modelling.add_dataset",
    icon="ac_unit",
    explanation="It takes one result for each compound, reported or signed off, and never changes afterwards. "
    "Other concentrations and related assays come along as auxiliary rows.",
)
def freeze(self: Any, request: HttpRequest, assay: Assay) -> Model:
    return datasets.freeze(assay=assay)


@operation(
    "Train a model",
    permission=TRAIN,
    icon="neurology",
    form=TrainingForm,
    explanation="This freezes today's results and trains a new version, as a job.",
)
def train(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return training.request_training(assay=assay, **choices)


@operation(
    "Select candidates",
    permission="modelling.add_blindtest",
    icon="explore",
    form=CandidatesForm,
    explanation="ExChem picks untested compounds that resemble tested ones, and seals the current model's "
    "predictions as a blind test. A catalogue's first selection takes longer, as its geometries are built.",
)
def select_candidates(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return candidates.request_blind_test(assay=assay, **choices)


def roll_back_button(request: HttpRequest, model: TrainedModel) -> str:
    earlier = promotion.predecessor(model)
    if earlier is None or not request.user.has_perm(TRAIN):
        return ""
    return format_html(
        '<form method="post" action="{}">{}<button class="eu-button eu-quiet">Roll back to v{}</button></form>',
        reverse("admin:modelling_trainedmodel_roll_back", args=[model.id]),
        csrf_input(request),
        earlier.version,
    )


def _loop_panel(request: HttpRequest, assay: Assay) -> Panel:
    model, newest = promotion.current_model(assay), promotion.all_models().filter(assay=assay).first()
    described = {"Current model": "None yet."}
    if model and newest:
        report = model.report
        error = f": RMSE {number(report.rmse)} on held-out compounds, where the mean has {number(report.mean.rmse)}"
        described = {
            "Current model": panels.join(panels.link(model), error, roll_back_button(request, model)),
            "Latest decision": panels.join(panels.link(newest), ". ", newest.decision),
        }
    if schedule := Schedule.objects.filter(assay=assay).first():
        when = f"Every {schedule.every}, if the data has changed" if schedule.enabled else "Switched off"
        described["Retraining"] = panels.link(schedule, when)
    latest = {"Latest dataset": assay.datasets.first(), "Latest blind test": assay.blind_tests.first()}
    links = {name: row and panels.link(row) for name, row in latest.items()}
    return Panel("Modelling", panels.facts({**described, **links}))


_page = admin.site.get_model_admin(Assay)
assert isinstance(_page, AssayAdmin)
_page.more_panels.append(_loop_panel)
for _button in (freeze, train, select_candidates):
    _page.add_operation(_button)
