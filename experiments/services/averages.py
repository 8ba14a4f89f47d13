"""Averages an assay's flasks into its measured results: one for each solution, measure and set of conditions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from django.db.models import BooleanField, Q, QuerySet
from django.db.models.expressions import RawSQL

from core import bulk
from experiments.efficiency import averaging, conditions
from experiments.efficiency.averaging import Replicate, Sample
from experiments.efficiency.conditions import Conditions
from experiments.efficiency.flasks import Measure
from experiments.models import Assay, Experiment, Protocol, Result, ResultComponent, Run, RunComponent
from experiments.services import components
from registry.chemistry import parents
from registry.models import Batch

# The standard deviation of references, as a share of their mean, beyond which one of them must be wrong.
WIDEST_SCATTER = 0.15
AVERAGED = ("value", "sd", "n", "standard_error", "power_db", "date", "flags", "run_ids", *vars(Conditions()))


def compounds_resting_on(assay: Assay, experiment_ids: Collection[int]) -> set[int]:
    """Those whose results may change with these experiments: what their flasks hold, or held before a change."""
    runs = Run.objects.filter(experiment__in=experiment_ids)
    has_lost_a_run = RawSQL(
        f"cardinality(run_ids) > (SELECT count(*) FROM {Run._meta.db_table} AS run WHERE run.id = ANY(run_ids))",
        [],
        BooleanField(),
    )
    earlier = assay.results.filter(Q(run_ids__overlap=list(runs.values_list("id", flat=True))) | has_lost_a_run)
    held = [
        *runs.values_list("batch__compound", "components__batch__compound"),
        *earlier.values_list("compound", "components__compound"),
    ]
    return {compound for pair in held for compound in pair if compound}


def refresh(assay: Assay, compounds: Collection[int] | None = None) -> None:
    """Given the ids of some compounds, only the solutions that have any of them."""
    runs = Run.objects.filter(experiment__assay=assay)
    measured = Result.objects.filter(assay=assay, origin=Result.Origin.MEASURED)
    if compounds is not None:
        further = RunComponent.objects.filter(batch__compound__in=compounds).values("run")
        holding = Q(batch__compound__in=compounds) | Q(id__in=further)
        runs = runs.filter(holding | Q(batch=None, experiment__in=runs.filter(holding).values("experiment")))
        further_in_results = ResultComponent.objects.filter(compound__in=compounds).values("result")
        measured = measured.filter(Q(compound__in=compounds) | Q(id__in=further_in_results))
    solutions, references = defaultdict(list), defaultdict(list)
    for run in _for_averaging(runs):
        if solution := run.solution:
            solutions[solution, run.experiment.signed_off_at is not None].append(run)
        else:
            references[run.experiment_id].append(run)
    doubts = {key: reference_doubts(found) for key, found in references.items()}
    stored = defaultdict(list)
    for result in measured.prefetch_related("components"):
        stored[result.solution, result.signed_off, result.measure].append(result)
    usual, new, changed = assay.protocol.conditions, [], []
    for (solution, signed_off), replicates in solutions.items():
        for measure, figures in _averages(replicates, doubts, assay.protocol):
            earlier, own = stored[solution, signed_off, measure], Conditions(*map(figures.get, vars(Conditions())))
            kept = next((one for one in earlier if conditions.are_alike(one.conditions, own, usual)), None)
            if kept is None:
                new.append(_new_result(assay, replicates[0], signed_off=signed_off, measure=measure, **figures))
                continue
            earlier.remove(kept)
            if any(getattr(kept, name) != value for name, value in figures.items()):
                vars(kept).update(figures)
                changed.append(kept)
    measured.filter(id__in=[result.id for left in stored.values() for result in left]).delete()
    Result.objects.bulk_create(new, 1000)
    components.store(new)
    bulk.update_rows(Result, changed, AVERAGED)


def _for_averaging(runs: QuerySet[Run]) -> Iterator[Run]:
    """They share their experiments and batches, which takes a fraction of the time and memory of `prefetch_related`."""
    experiments = Experiment.objects.filter(id__in=runs.values("experiment")).select_related("references").in_bulk()
    batches = Batch.objects.filter(id__in=runs.values("batch")).select_related("compound").in_bulk()
    further = defaultdict(list)
    for component in RunComponent.objects.filter(run__in=runs).select_related("batch"):
        further[component.run_id].append(component)
    for run in runs.defer("extra", "notes").select_related("evaluation").iterator():
        run.experiment, run.new_components = experiments[run.experiment_id], further.get(run.id, [])
        run.batch = batches[run.batch_id] if run.batch_id else None
        yield run


def _new_result(assay: Assay, run: Run, **fields: Any) -> Result:
    names = ("compound_id", "form", "concentration_M", "grams_per_litre")
    first, *further = (
        dict(zip(names, (*one.solute, one.concentration_M, one.grams_per_litre), strict=True))
        for one in (run, *run.further)
    )
    result = Result(assay=assay, origin=Result.Origin.MEASURED, **first, **fields)
    result.further = [ResultComponent(**one) for one in further]
    assert run.batch
    result.is_mixture = bool(further) or parents.is_mixture(run.batch.compound.smiles, result.form)
    return result


def reference_doubts(references: Iterable[Run]) -> list[str]:
    """What is amiss with the references that count, since each shifts every efficiency beside it."""
    counted = [run for run in references if not run.excluded_because and run.evaluation.volume_ml_per_g is not None]
    return [f"Reference {run.flask}: {flag}" for run in counted for flag in run.evaluation.flags]


def scatter_doubts(references: Sample) -> list[str]:
    if references.sd and references.sd > WIDEST_SCATTER * references.mean:
        return [f"The references scatter by {references.sd / references.mean:.0%} of their mean."]
    return []


def _averages(
    runs: list[Run], doubts: dict[int, list[str]], protocol: Protocol
) -> Iterator[tuple[str, dict[str, Any]]]:
    for together in conditions.grouped(runs, lambda run: run.evaluation.own_conditions, protocol.conditions):
        together.sort(key=lambda run: run.id)
        for measure in Measure:
            if counted := [
                run for run in together if not run.excluded_because and measure in run.evaluation.efficiencies
            ]:
                yield measure.value, _figures(measure, counted, together, doubts, protocol)


def _figures(
    measure: Measure, counted: Sequence[Run], runs: Sequence[Run], doubts: dict[int, list[str]], protocol: Protocol
) -> dict[str, Any]:
    """`runs` also has the excluded and the incomplete flasks."""
    replicates, samples = [], {}
    for run in counted:
        ie, references = run.evaluation.efficiencies[measure]
        samples[run.experiment] = Sample(*references)
        replicates.append(Replicate(ie, run.experiment, samples[run.experiment]))
    average = averaging.average(replicates)
    flags = [f"Only {average.ie.n} of {protocol.replicates} replicates."] if average.ie.n < protocol.replicates else []
    flags += [f"{Run.Deviation(kind).label}." for kind in sorted({run.deviation for run in counted} - {""})]
    levels = {one: one.references for one in samples if measure == Measure.HYDROGEN and hasattr(one, "references")}
    flags += [f"The references of {one} drift from their history." for one, level in levels.items() if level.drifts]
    flags += [f"{one} has one reference, whose scatter is unknown." for one, sample in samples.items() if sample.n == 1]
    for one, sample in samples.items():
        flags += [f"{one}: {doubt}" for doubt in (*doubts.get(one.id, ()), *scatter_doubts(sample))]
    for run in (run for run in runs if not run.excluded_because):
        flags += [f"{run.experiment}, flask {run.flask}: {flag}" for flag in run.evaluation.flags]
    values = (
        *(average.ie.mean, average.ie.sd, average.ie.n, average.standard_error, average.power_db),
        *(max(one.date for one in samples), flags, [run.id for run in runs]),
        *vars(Conditions.mean([run.evaluation.own_conditions for run in counted])).values(),
    )
    return dict(zip(AVERAGED, values, strict=True))
