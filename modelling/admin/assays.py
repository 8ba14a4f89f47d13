"""What modelling adds to an assay's page."""

from typing import Any

from django import forms
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from django.template.backends.utils import csrf_input
from django.urls import reverse
from django.utils.html import format_html

from core.admin import extensions, panels
from core.admin.operations import link, never, operation
from core.admin.panels import Panel
from core.downloads import typed_download
from experiments.models import Assay
from modelling import kinds
from modelling.forms import RelationsForm, forms_of
from modelling.kinds.compounds import related
from modelling.models import Schedule, TrainedModel
from modelling.services.archives import exporting
from modelling.services.datasets import agreement, freezing
from modelling.services.training import fitting, methods, promotion

TRAIN, RELATE = "modelling.add_trainedmodel", "modelling.change_relation"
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


@link("Archive", icon="folder_zip", offered=lambda assay: of_compounds(assay) and assay.results.exists())
def archive(self: Any, request: HttpRequest, assay: Assay) -> HttpResponseBase:
    return typed_download(f"{assay} results", "zip", exporting.of_assay(assay).zipped())


def _relations_form(assay: Assay) -> type[forms.Form]:
    """Any assay may be sent, since a page can be stale. It shows those for which the box makes a difference."""
    used = related.of(assay)

    class Form(RelationsForm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            for name, shown in (("remove", used), ("add", related.comparable(assay).exclude(id__in=used))):
                self.fields[name].widget.choices = [(one.id, one.name) for one in shown]

    return Form


@operation(
    "Change the related assays",
    permission=RELATE,
    icon="hub",
    form=_relations_form,
    offered=never,
    explanation="This decides what the next models learn from. Stored models keep what they have learnt.",
)
def relate(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    related.change(assay=assay, **choices)
    return assay


def _related_panel(request: HttpRequest, assay: Assay) -> Panel | None:
    if not of_compounds(assay):
        return None
    lines = [
        (panels.link(one.assay), one.results, one.shared, panels.number(one.agreement, 2), one.because)
        for one in agreement.of(assay)
    ]
    empty = "None." if assay.material.metal else "None, since its material has no metal."
    table = panels.table(["Assay", "Results", "Shared", "Agreement", "Why"], lines, empty)
    address = reverse("admin:experiments_assay_relate", args=[assay.id])
    button = format_html('<a class="eu-button eu-quiet" href="{}">Change</a>', address)
    note = "Its models learn from these too. The agreement is the rank correlation over the solutions that both share."
    return Panel("Related assays", panels.join(table, button if request.user.has_perm(RELATE) else ""), note)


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
        retired = panels.notices(filter(None, [methods.why_retired(model)]))
        described["Current model"] = panels.join(
            panels.link(model), f". {model.verdict} ", retired, roll_back_button(request, model)
        )
    if schedule := Schedule.objects.filter(assay=assay).first():
        when = f"Every {schedule.every}, if the data has changed" if schedule.enabled else "Switched off"
        described["Retraining"] = panels.link(schedule, when)
    latest = {"Latest dataset": assay.datasets.first(), "Latest blind test": assay.blind_tests.first()}
    links = {name: row and panels.link(row) for name, row in latest.items()}
    return Panel("Modelling", panels.facts({**described, **links}))


extensions.add_panels(Assay, _loop_panel, _related_panel, history_panel)
extensions.add_operations(Assay, freeze, train, relate, archive)
