"""What modelling adds to an assay's page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.template.backends.utils import csrf_input
from django.urls import reverse
from django.utils.html import format_html

from core.admin import panels
from core.admin.base import operation
from core.admin.panels import Panel
from experiments.admin.assays import AssayAdmin
from experiments.models import Assay
from modelling.forms import CompoundTrainingForm, ReactionTrainingForm
from modelling.models import Schedule, TrainedModel
from modelling.services import datasets, methods, promotion, training
from modelling.validation.scores import shown

TRAIN = "modelling.add_trainedmodel"
HISTORY_SHOWN = 20
TRAINING_FORMS = CompoundTrainingForm, ReactionTrainingForm


def operation_by_kind(title: str, *, pair: tuple[type[forms.Form], type[forms.Form]], **details: str) -> Any:
    """An `operation` on an assay or on one of its versions, with one form for compounds and another for reactions."""

    def decorate(method: Callable[..., Any]) -> Any:
        views = [operation(title, form=form, **details)(method) for form in pair]

        @wraps(views[0])
        def view(self: Any, request: HttpRequest, object_id: str) -> Any:
            row = self.found(request, object_id)
            return views[getattr(row, "assay", row).of_reactions](self, request, object_id=object_id)

        return view

    return decorate


@operation(
    "Freeze a dataset",
    permission="modelling.add_dataset",
    icon="ac_unit",
    explanation="It copies the results, reported or signed off, and never changes afterwards. Compounds are scored "
    "on one result each; other concentrations and related assays come along as auxiliary rows.",
)
def freeze(self: Any, request: HttpRequest, assay: Assay) -> Model:
    return datasets.freeze(assay=assay)


@operation_by_kind(
    "Train a model",
    permission=TRAIN,
    icon="neurology",
    pair=TRAINING_FORMS,
    explanation="This freezes today's results and trains a new version, as a job.",
)
def train(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return training.request_training(assay=assay, **choices)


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


def history_panel(request: HttpRequest, assay: Assay) -> Panel | None:
    entries = promotion.history(assay)[:HISTORY_SHOWN]
    lines = [(entry.when, panels.link(entry.model, f"v{entry.model.version}"), entry.by, entry) for entry in entries]
    return (
        Panel("History of the current model", panels.table(["When", "Model", "By", "What"], lines)) if lines else None
    )


def _loop_panel(request: HttpRequest, assay: Assay) -> Panel:
    described = {"Current model": "None yet."}
    if model := promotion.current_model(assay):
        report = model.report
        rows = f"the {report.split} split" if assay.of_reactions else "held-out compounds"
        error = f": RMSE {shown(report.rmse)} on {rows}, where the mean has {shown(report.mean.rmse)}"
        retired = panels.notices(filter(None, [methods.why_retired(model)]))
        described["Current model"] = panels.join(panels.link(model), error, retired, roll_back_button(request, model))
    if schedule := Schedule.objects.filter(assay=assay).first():
        when = f"Every {schedule.every}, if the data has changed" if schedule.enabled else "Switched off"
        described["Retraining"] = panels.link(schedule, when)
    latest = {"Latest dataset": assay.datasets.first(), "Latest blind test": assay.blind_tests.first()}
    links = {name: row and panels.link(row) for name, row in latest.items()}
    return Panel("Modelling", panels.facts({**described, **links}))


_page = admin.site.get_model_admin(Assay)
assert isinstance(_page, AssayAdmin)
_page.more_panels += [_loop_panel, history_panel]
for _button in (freeze, train):
    _page.add_operation(_button)
    _page.for_reactions.add(_button.__name__)
