"""What modelling adds to an assay's page."""

from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from core.admin import panels
from core.admin.base import operation
from core.admin.panels import Panel, number
from experiments.admin.assays import AssayAdmin
from experiments.models import Assay
from modelling.forms import CandidatesForm, TrainingForm
from modelling.services import candidates, datasets, training

TRAIN = "modelling.add_trainedmodel"


@operation(
    "Freeze a dataset",
    permission="modelling.add_dataset",
    icon="ac_unit",
    explanation="It takes one result for each compound, reported or signed off, and never changes afterwards.",
)
def freeze(self: Any, request: HttpRequest, assay: Assay) -> Model:
    return datasets.freeze(assay=assay)


@operation(
    "Train a model",
    permission=TRAIN,
    icon="neurology",
    form=TrainingForm,
    explanation="This freezes today's results, selects features and trains a new version, as a job.",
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


def _loop_panel(request: HttpRequest, assay: Assay) -> Panel:
    model = training.current_model(assay)
    described = "None yet."
    if model:
        found = model.validation
        error = (
            f": RMSE {number(found['rmse'])} on held-out compounds, where the mean has {number(found['rmse_of_mean'])}"
        )
        described = panels.join(panels.link(model), error)
    latest = {"Latest dataset": assay.datasets.first(), "Latest blind test": assay.blind_tests.first()}
    links = {name: row and panels.link(row) for name, row in latest.items()}
    return Panel("Modelling", panels.facts({"Current model": described, **links}))


_page = admin.site.get_model_admin(Assay)
assert isinstance(_page, AssayAdmin)
_page.more_panels.append(_loop_panel)
for _button in (freeze, train, select_candidates):
    _page.add_operation(_button)
