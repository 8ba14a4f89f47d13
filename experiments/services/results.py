"""Reported results, and the table of all results."""

from collections.abc import Iterable, Iterator
from math import isfinite, sqrt
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.errors import Refusal
from experiments.efficiency.averaging import power_db
from experiments.models import Assay, Experiment, Result, Run
from experiments.models.results import RESULT_RANGES
from experiments.services import evaluation
from registry.chemistry import form_names, parents
from registry.chemistry.submissions import EXTRA_PREFIX
from registry.models import Batch, Compound, Merge
from registry.services import exporting

HEADER = (
    *("compound", "name", "smiles", "concentration_M", "ie", "ie_sd", "n", "power_db"),
    *("ie_se", "form", "origin", "signed_off", "assay", "source", "date", "flags", "not_given"),
)
# An export adds these for the reader.
DERIVED = ("power_db", "origin", "ie_se", "signed_off", "flags", "not_given")
LONGEST_SOURCE = 2000


def checked_source(source: str) -> str:
    if len(source) > LONGEST_SOURCE:
        raise Refusal(f"The source is longer than {LONGEST_SOURCE:,} characters: give only its citation.")
    return source


def complete(result: Result) -> None:
    """Checks a reported result, and fills in what follows from it."""
    result.assay.require(Assay.Kind.COMPOUNDS)
    if result.origin != Result.Origin.REPORTED:
        raise Refusal("A measured result follows from its runs: correct or exclude those.")
    result.fill("concentration_M", result.assay.protocol.concentration_M)
    checked_source(result.source)
    if not isfinite(result.value) or abs(result.value) > 1e6:
        raise Refusal(f"{result.value:g} is no efficiency in percent.")
    for field, allowed in RESULT_RANGES.items():
        allowed.check(getattr(result, field))
    result.power_db = power_db(result.value)
    result.standard_error = result.sd / sqrt(result.n) if result.sd is not None and result.n else None
    result.flags = ["An efficiency above 100 % is impossible, so datasets leave it out."] if result.value > 100 else []


@transaction.atomic
def save_reported(result: Result) -> None:
    affected = {result.assay, *Assay.objects.filter(results=result.id or 0)}
    evaluation.lock(*affected)
    complete(result)
    # Read under the lock, which a merge cannot hold at the same time.
    stored = Compound.objects.get(id=result.compound_id)
    result.compound, result.form = stored.merged_into or stored, form_names.read_salt(result.form)
    result.save()
    for assay in affected:
        evaluation.results_changed.announce(assay)


@transaction.atomic
def delete_reported(result: Result) -> None:
    complete(result)
    evaluation.lock(result.assay)
    result.delete()
    evaluation.results_changed.announce(result.assay)


def follow_merge(merge: Merge) -> None:
    reported = merge.alias.results.filter(origin=Result.Origin.REPORTED)
    assays = list(Assay.objects.filter(results__compound=merge.alias).distinct())
    merge.moved["results"] = list(reported.values_list("id", flat=True))
    reported.update(compound=merge.kept)
    _refresh(assays, [merge.kept])


def follow_undone_merge(merge: Merge) -> None:
    assays = list(Assay.objects.filter(results__compound=merge.kept).distinct())
    merge.kept.results.filter(id__in=merge.moved["results"]).update(compound=merge.alias)
    _refresh(assays, [merge.kept, merge.alias])


def follow_form(batch: Batch) -> None:
    if locked := Experiment.objects.filter(runs__batch=batch, signed_off_at__isnull=False).first():
        raise Refusal(f"Another form would change the results of {locked}, which is signed off: reopen it first.")
    _refresh(Assay.objects.filter(experiments__runs__batch=batch).distinct(), [batch.compound])


def _refresh(assays: Iterable[Assay], compounds: list[Compound]) -> None:
    for assay in assays:
        experiments = Experiment.objects.filter(assay=assay, runs__batch__compound__in=compounds).distinct()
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


def table(results: QuerySet[Result]) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The header and the lines of an export."""
    extras = exporting.extra_keys(results)

    def lines() -> Iterator[tuple[Any, ...]]:
        for result in results.select_related("compound", "assay").order_by("assay", "compound", "id").iterator():
            compound = result.compound
            yield (
                *(compound.code, compound.name_for_salt(result.form), compound.smiles, result.concentration_M),
                *(
                    result.value,
                    result.sd,
                    result.n,
                    result.power_db,
                    result.standard_error,
                    result.form,
                    result.origin,
                ),
                result.signed_off if result.origin == Result.Origin.MEASURED else None,
                *(result.assay.name, result.source, result.date, " ".join(result.flags), " ".join(result.defaults)),
                *map(result.extra.get, extras),
            )

    return [*HEADER, *(EXTRA_PREFIX + key for key in extras)], lines()
