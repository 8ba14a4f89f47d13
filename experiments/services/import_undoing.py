"""What undoing an import means for assays, experiments and results."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q, QuerySet

from core.imports import undoing
from core.imports.undoing import RULES
from core.made import Made
from core.models import Import
from experiments.models import (
    Assay,
    Experiment,
    Material,
    Protocol,
    ReactionResult,
    ReferenceLevel,
    Result,
    ResultComponent,
    Run,
    RunComponent,
    RunEvaluation,
)
from experiments.services import evaluation


def runs_of(upload: Import) -> QuerySet[Run]:
    """The flasks that the import made or extended."""
    return Run.objects.filter(Q(id__in=Made(upload.made).ids(Run)) | Q(id__in=undoing.rows_extended(upload, Run)))


def _experiments(upload: Import) -> QuerySet[Experiment]:
    return Experiment.objects.filter(id__in=runs_of(upload).values("experiment"))


def _signed_off(upload: Import) -> QuerySet[Experiment]:
    return _experiments(upload).exclude(signed_off_at=None)[: undoing.MOST_NAMED]


@contextmanager
def _evaluated_anew(upload: Import) -> Iterator[None]:
    experiments = list(_experiments(upload).values_list("assay", "id"))
    reported = Made(upload.made).rows(Result).values_list("assay", flat=True).distinct().order_by()
    assay_ids = {*reported, *(assay_id for assay_id, _ in experiments)}
    yield
    for assay in Assay.objects.filter(id__in=assay_ids):
        evaluation.refresh(assay, [experiment_id for assay_id, experiment_id in experiments if assay_id == assay.id])


RULES.own += [Experiment, Run, RunComponent, Result, ResultComponent, ReactionResult]
RULES.shared += [Material, Protocol, Assay]
RULES.extended += [Run]
RULES.derived |= {RunEvaluation: Q(), ReferenceLevel: Q(), Result: Q(origin=Result.Origin.MEASURED)}
RULES.derived |= {ResultComponent: Q(result__origin=Result.Origin.MEASURED)}
RULES.details += [RunComponent, ResultComponent]
RULES.named_by |= {Run: "experiment"}
RULES.dependants += [_signed_off]
RULES.around += [_evaluated_anew]
