"""What modelling adds to an assay's page."""

from typing import Any

from django import forms
from django.db.models import Model
from django.http import HttpRequest
from django.template.backends.utils import csrf_input
from django.urls import reverse
from django.utils.html import format_html

from core.admin import extensions, panels
from core.admin.operations import operation
from core.admin.panels import Panel
from experiments.models import Assay
from modelling import kinds
from modelling.forms import forms_of
from modelling.models import Schedule, TrainedModel
from modelling.science.validation.scores import shown
from modelling.services.datasets import freezing
from modelling.services.training import fitting, methods, promotion

TRAIN = "modelling.add_trainedmodel"
HISTORY_SHOWN = 20


def of_compounds(row: Any) -> bool:
    """For an assay, or one of its versions."""
    return getattr(row, "assay", row).kind == Assay.Kind.COMPOUNDS


def training_form(row: Any) -> type[forms.Form]:
    return forms_of(kinds.of(getattr(row, "assay", row)))[0]


@operation(
    "Freeze a dataset",
    permission="modelling.add_dataset",
    icon="ac_unit",
    explanation="It copies the results, reported or signed off, and never changes afterwards. Compounds are scored "
    "on one result each; other concentrations and related assays come along as auxiliary rows.",
)
def freeze(self: Any, request: HttpRequest, assay: Assay) -> Model:
    return freezing.freeze(assay=assay)


@operation(
    "Train a model",
    permission=TRAIN,
    icon="neurology",
    form=training_form,
    main=True,
    explanation="This freezes today's results and trains a new version, as a job.",
)
def train(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return fitting.request_training(assay=assay, **choices)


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
        error = f": RMSE {shown(report.rmse)} on the {report.split} split, where the mean has {shown(report.mean.rmse)}"
        retired = panels.notices(filter(None, [methods.why_retired(model)]))
        described["Current model"] = panels.join(panels.link(model), error, retired, roll_back_button(request, model))
    if schedule := Schedule.objects.filter(assay=assay).first():
        when = f"Every {schedule.every}, if the data has changed" if schedule.enabled else "Switched off"
        described["Retraining"] = panels.link(schedule, when)
    latest = {"Latest dataset": assay.datasets.first(), "Latest blind test": assay.blind_tests.first()}
    links = {name: row and panels.link(row) for name, row in latest.items()}
    return Panel("Modelling", panels.facts({**described, **links}))


extensions.add_panels(Assay, _loop_panel, history_panel)
extensions.add_operations(Assay, freeze, train)
