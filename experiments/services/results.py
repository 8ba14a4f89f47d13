"""Reported results, and how all results follow a change in the registry."""

from collections.abc import Iterable, Sequence
from math import isfinite, sqrt
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from core import bulk
from core.errors import Refusal
from experiments.efficiency.averaging import power_db
from experiments.models import Assay, Experiment, Result, ResultComponent, Run
from experiments.models.results import RESULT_RANGES
from experiments.services import components, evaluation
from registry.chemistry import form_names, substances
from registry.models import Batch, Compound, Merge

LONGEST_SOURCE = 2000
IMPOSSIBLE = "An efficiency above 100 % is impossible, so datasets leave it out."


def checked_source(source: str) -> str:
    if len(source) > LONGEST_SOURCE:
        raise Refusal(f"The source is longer than {LONGEST_SOURCE:,} characters: give only its citation.")
    return source


def complete(result: Result) -> None:
    """Checks a reported result, and fills in what follows from it."""
    result.assay.require(Assay.Kind.COMPOUNDS)
    _require_reported(result)
    takes_default = result.compound.smiles and not result.further
    result.fill("concentration_M", result.assay.protocol.concentration_M if takes_default else None)
    components.check(result, [part.compound for part in (result, *result.further)])
    result.is_mixture = result.holds_several
    checked_source(result.source)
    is_efficiency = result.assay.measures_efficiency
    if not isfinite(result.value) or abs(result.value) > (1e6 if is_efficiency else 1e30):
        raise Refusal(f"{result.value:g} is no {result.assay.quantity or 'efficiency in percent'}.")
    for field, allowed in RESULT_RANGES.items():
        allowed.check(getattr(result, field))
    result.power_db = power_db(result.value) if is_efficiency else None
    result.standard_error = result.sd / sqrt(result.n) if result.sd is not None and result.n else None
    result.flags = [IMPOSSIBLE] if is_efficiency and result.value > 100 else []
    result.flags += [substances.MIXTURE] if result.is_mixture and not result.further else []


def prepared(result: Result) -> Result:
    """Completed, and of the compounds that a merge has kept."""
    for part in (result, *result.further):
        part.compound, part.form = part.compound.merged_into or part.compound, form_names.read_salt(part.form)
    complete(result)
    return result


@transaction.atomic
def add_reported(new: Sequence[Result]) -> None:
    """Each has been `prepared` under a lock that keeps merges away."""
    evaluation.lock(*(affected := {result.assay for result in new}))
    bulk.insert_rows(Result, new)
    components.store(new)
    for assay in affected:
        evaluation.results_changed.announce(assay)


@transaction.atomic
def save_reported(result: Result) -> None:
    affected = {result.assay, *Assay.objects.filter(results=result.id or 0)}
    evaluation.lock(*affected)
    if len({assay.quantity_label for assay in affected}) > 1:
        raise Refusal(f"{result.assay} measures another quantity.")
    for part in (result, *result.further):
        # Read under the lock, which a merge cannot hold at the same time.
        part.compound = Compound.objects.get(id=part.compound_id)
    prepared(result).save()
    components.store([result])
    for assay in affected:
        evaluation.results_changed.announce(assay)


@transaction.atomic
def delete_reported(result: Result) -> None:
    _require_reported(result)
    evaluation.lock(result.assay)
    result.delete()
    evaluation.results_changed.announce(result.assay)


def _require_reported(result: Result) -> None:
    if result.origin != Result.Origin.REPORTED:
        raise Refusal("A measured result follows from its runs: correct or exclude those.")


def with_compound(*compounds: Compound) -> QuerySet[Result]:
    """As any of their components."""
    further = ResultComponent.objects.filter(compound__in=compounds).values("result")
    return Result.objects.filter(Q(compound__in=compounds) | Q(id__in=further))


def _assays_with(compound: Compound) -> list[Assay]:
    return list(Assay.objects.filter(id__in=with_compound(compound).values("assay")))


def follow_merge(merge: Merge) -> None:
    if both := (with_compound(merge.alias) & with_compound(merge.kept)).first():
        raise Refusal(f"They are two components of one mixture ({both}), so they cannot be one compound.")
    assays = _assays_with(merge.alias)
    reported: dict[str, QuerySet[Any]] = {
        "results": merge.alias.results.filter(origin=Result.Origin.REPORTED),
        "components": merge.alias.result_components.filter(result__origin=Result.Origin.REPORTED),
    }
    for name, rows in reported.items():
        merge.moved[name] = list(rows.values_list("id", flat=True))
        rows.update(compound=merge.kept)
    _refresh(assays, [merge.kept])


def follow_undone_merge(merge: Merge) -> None:
    assays = _assays_with(merge.kept)
    merge.kept.results.filter(id__in=merge.moved["results"]).update(compound=merge.alias)
    merge.kept.result_components.filter(id__in=merge.moved["components"]).update(compound=merge.alias)
    _refresh(assays, [merge.kept, merge.alias])


def follow_form(batch: Batch) -> None:
    using = Experiment.objects.filter(Q(runs__batch=batch) | Q(runs__components__batch=batch))
    if locked := using.filter(signed_off_at__isnull=False).first():
        raise Refusal(f"Another form would change the results of {locked}, which is signed off: reopen it first.")
    _refresh(Assay.objects.filter(experiments__in=using).distinct(), [batch.compound])


def follow_structure(compound: Compound) -> None:
    mark_mixtures(compound.results.all())


def mark_mixtures(results: QuerySet[Result]) -> None:
    """A structure may have become, or have ceased to be, several substances."""
    for result in results.select_related("compound").defer("extra").iterator():
        if result.holds_several != result.is_mixture:
            Result.objects.filter(id=result.id).update(is_mixture=not result.is_mixture)


def _refresh(assays: Iterable[Assay], compounds: list[Compound]) -> None:
    mark_mixtures(Result.objects.filter(compound__in=compounds))
    using = Q(runs__batch__compound__in=compounds) | Q(runs__components__batch__compound__in=compounds)
    for assay in assays:
        evaluation.refresh(assay, list(assay.experiments.filter(using).distinct().values_list("id", flat=True)))


def runs_of(result: Result) -> list[Run]:
    """The flasks of a measured result, the excluded and incomplete ones too."""
    runs = (
        Run.objects.outlined()
        .filter(id__in=result.run_ids)
        .select_related("experiment", "evaluation", "batch__compound")
    )
    return list(runs.prefetch_related("components__batch__compound"))


def of_experiment(experiment: Experiment) -> list[Result]:
    """The averages that the experiment's flasks enter, which may span other experiments."""
    entered = experiment.assay.results.filter(run_ids__overlap=list(experiment.runs.values_list("id", flat=True)))
    return list(entered.select_related("compound").order_by("-value"))
