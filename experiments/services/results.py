"""Reported results, and the table of all results."""

from collections.abc import Iterator
from math import isfinite, sqrt
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.errors import Refusal
from experiments.efficiency.averaging import power_db
from experiments.models import Assay, Experiment, Result, Run
from experiments.models.results import RESULT_RANGES
from experiments.services import evaluation
from registry.chemistry import parents
from registry.services.curation import Merge

HEADER = (
    *("compound", "name", "smiles", "concentration_M", "ie", "ie_sd", "n", "power_db"),
    *("ie_se", "form", "origin", "signed_off", "assay", "source", "date", "flags"),
)


def complete(result: Result) -> None:
    """Checks a reported result, and fills in what follows from it."""
    result.assay.require(Assay.Kind.COMPOUNDS)
    if result.origin != Result.Origin.REPORTED:
        raise Refusal("A measured result follows from its runs: correct or exclude those.")
    if result.concentration_M is None:
        result.concentration_M = result.assay.protocol.concentration_M
    if not isfinite(result.value) or abs(result.value) > 1e6:
        raise Refusal(f"{result.value:g} is no efficiency in percent.")
    for field, allowed in RESULT_RANGES.items():
        allowed.check(getattr(result, field))
    result.power_db = power_db(result.value)
    result.standard_error = result.sd / sqrt(result.n) if result.sd is not None and result.n else None
    result.flags = ["An efficiency above 100 % is impossible, so datasets leave it out."] * (result.value > 100)


@transaction.atomic
def save_reported(result: Result) -> None:
    complete(result)
    result.compound = result.compound.merged_into or result.compound
    affected = {result.assay, *Assay.objects.filter(results=result.id or 0)}
    for assay in sorted(affected, key=lambda assay: assay.id):
        evaluation.lock(assay)
    result.save()
    for assay in affected:
        evaluation.results_changed.send(assay)


@transaction.atomic
def delete_reported(result: Result) -> None:
    complete(result)
    evaluation.lock(result.assay)
    result.delete()
    evaluation.results_changed.send(result.assay)


def follow_merge(merge: Merge) -> None:
    assays = list(Assay.objects.filter(results__compound=merge.alias).distinct().order_by("id"))
    merge.alias.results.filter(origin=Result.Origin.REPORTED).update(compound=merge.kept)
    for assay in assays:
        experiments = Experiment.objects.filter(assay=assay, runs__batch__compound=merge.kept).distinct()
        evaluation.refresh(assay, list(experiments.values_list("id", flat=True)))


def runs_of(result: Result) -> list[Run]:
    """The flasks of a measured result, the excluded and incomplete ones too."""
    runs = Run.objects.filter(
        experiment__assay=result.assay,
        experiment__signed_off_at__isnull=not result.signed_off,
        batch__compound=result.compound,
        concentration_M=result.concentration_M,
    ).select_related("experiment", "evaluation", "batch__compound")
    return [run for run in runs if run.batch and parents.salt_of(run.batch.form) == result.form]


def of_experiment(experiment: Experiment) -> list[Result]:
    """The averages that the experiment's flasks enter, which may span other experiments."""
    solutions = experiment.runs.exclude(batch=None).values_list("batch__compound", "batch__form", "concentration_M")
    tested = {(compound, parents.salt_of(form), molar) for compound, form, molar in solutions}
    candidates = experiment.assay.results.filter(
        origin=Result.Origin.MEASURED,
        signed_off=experiment.signed_off_at is not None,
        compound__in={compound for compound, _, _ in tested},
    ).select_related("compound")
    return [one for one in candidates.order_by("-value") if (one.compound_id, one.form, one.concentration_M) in tested]


def table(results: QuerySet[Result]) -> Iterator[tuple[Any, ...]]:
    """The lines below HEADER."""
    for result in results.select_related("compound", "assay").order_by("assay", "compound", "id").iterator():
        compound = result.compound
        yield (
            *(compound.code, compound.name, compound.smiles, result.concentration_M),
            *(result.value, result.sd, result.n, result.power_db, result.standard_error, result.form, result.origin),
            result.signed_off if result.origin == Result.Origin.MEASURED else None,
            *(result.assay.name, result.source, result.date, " ".join(result.flags)),
        )
