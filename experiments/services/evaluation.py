"""Works out what follows from runs. Every write to the bench's records ends here, in its own transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import Any

from core import bulk, editing, locks
from core.errors import Refusal
from core.events import Event
from experiments.efficiency import averaging, checks, flasks
from experiments.efficiency.averaging import Replicate, Sample
from experiments.models import (
    Assay,
    Experiment,
    Material,
    Protocol,
    ReactionResult,
    ReferenceLevel,
    Result,
    Run,
    RunEvaluation,
)
from registry.chemistry import parents

results_changed: Event[Assay] = Event()

# The standard deviation of references, as a share of their mean, beyond which one of them must be wrong.
WIDEST_SCATTER = 0.15
AVERAGED = ("value", "sd", "n", "standard_error", "power_db", "date", "flags")


def lock(*assays: Assay) -> None:
    """Writers to one assay take turns, so that each average sees every run. The assay is then read afresh."""
    if len(set(assays)) > 1:
        locks.alone()
    locks.beside_others()
    for assay in assays:
        try:
            assay.refresh_from_db(from_queryset=Assay.objects.select_for_update(no_key=True))
        except Assay.DoesNotExist:
            raise Refusal(f"Somebody has deleted the assay {assay}.") from None


@editing.locks_for(Result, ReactionResult, Experiment, Run)
def _lock_for_edit(row: Any, changed: Collection[str]) -> None:
    if "assay" in changed:
        locks.alone()
    lock(row.experiment.assay if isinstance(row, Run) else row.assay)


@editing.locks_for(Assay, Material, Protocol)
def _lock_all_assays(row: Any, changed: Collection[str]) -> None:
    locks.alone()


def refresh(assay: Assay, experiment_ids: Sequence[int] = ()) -> None:
    """Evaluates these experiments' runs anew, and then the assay's averages."""
    lock(assay)
    _evaluate_runs(assay.protocol, experiment_ids)
    _set_control_limits(assay)
    _average(assay)
    results_changed.announce(assay)


def _evaluate_runs(protocol: Protocol, experiment_ids: Sequence[int]) -> None:
    conditions = flasks.Requirements(protocol.duration_h, protocol.ph, protocol.ph_tolerance)
    runs = Run.objects.filter(experiment__in=experiment_ids).select_related("batch").order_by("experiment", "id")
    evaluated, levels = [], []
    for experiment_id, group in groupby(runs.iterator(500), lambda run: run.experiment_id):
        together = list(group)
        evaluations, references = flasks.evaluate([_flask(run) for run in together], conditions)
        for run, found in zip(together, evaluations, strict=True):
            evaluated.append((run.id, found.volume_ml_per_g, found.ie, found.flags))
        if references:
            levels.append((experiment_id, references.mean, references.sd, references.n))
    RunEvaluation.objects.filter(run__experiment__in=experiment_ids).delete()
    ReferenceLevel.objects.filter(experiment__in=experiment_ids).delete()
    bulk.copy_rows(RunEvaluation, "run_id, volume_ml_per_g, ie, flags", evaluated)
    bulk.copy_rows(ReferenceLevel, "experiment_id, mean, sd, n", levels)


def _flask(run: Run) -> flasks.Flask:
    batch = run.batch
    return flasks.Flask(
        solution=batch and (batch.compound_id, parents.salt_of(batch.form), run.concentration_M),
        times_h=run.times_h,
        volumes_ml=run.volumes_ml,
        chip_mass_g=run.chip_mass_g,
        temperature_c=run.temperature_c,
        pressure_hpa=run.pressure_hpa,
        ph=run.ph_before,
        ions=list(parents.parts_of(batch.form)) if batch else (),
        excluded=bool(run.excluded_because),
    )


def _set_control_limits(assay: Assay) -> None:
    levels = list(ReferenceLevel.objects.filter(experiment__assay=assay).order_by("experiment__date", "experiment"))
    changed = []
    for level, limits in zip(levels, checks.control_limits([level.mean for level in levels]), strict=True):
        if (level.lower_limit, level.upper_limit) != (limits or (None, None)):
            level.lower_limit, level.upper_limit = limits or (None, None)
            changed.append(level)
    bulk.update_rows(ReferenceLevel, changed, ["lower_limit", "upper_limit"])


def _average(assay: Assay) -> None:
    experiments = {one.id: one for one in Experiment.objects.filter(assay=assay).select_related("references")}
    runs = Run.objects.filter(experiment__assay=assay, batch__isnull=False, excluded_because="").order_by("id")
    solutions: defaultdict[tuple[Any, ...], list[Any]] = defaultdict(list)
    columns = ("batch__compound", "batch__form", "concentration_M", "experiment", "flask", "deviation")
    for run in runs.values_list(*columns, "evaluation__ie", "evaluation__flags", named=True):
        signed_off = experiments[run.experiment].signed_off_at is not None
        solutions[run.batch__compound, parents.salt_of(run.batch__form), run.concentration_M, signed_off].append(run)

    flagged = defaultdict(list)
    references = Run.objects.filter(experiment__assay=assay, batch=None, evaluation__flags__len__gt=0)
    for reference in references.select_related("evaluation").defer("times_h", "volumes_ml"):
        flagged[reference.experiment_id].append(reference)
    doubts = {one.id: _doubts(one, flagged[one.id]) for one in experiments.values()}
    measured = Result.objects.filter(assay=assay, origin=Result.Origin.MEASURED)
    stored = {(one.compound_id, one.form, one.concentration_M, one.signed_off): one for one in measured}
    new, changed = [], []
    for key, replicates in solutions.items():
        if not (figures := _figures(replicates, experiments, doubts, assay.protocol)):
            continue
        result = stored.pop(key, None)
        if result is None:
            identity = dict(zip(("compound_id", "form", "concentration_M", "signed_off"), key, strict=True))
            new.append(Result(assay=assay, origin=Result.Origin.MEASURED, **identity, **figures))
        elif any(getattr(result, name) != value for name, value in figures.items()):
            vars(result).update(figures)
            changed.append(result)
    measured.filter(id__in=[result.id for result in stored.values()]).delete()
    Result.objects.bulk_create(new, 1000)
    bulk.update_rows(Result, changed, AVERAGED)


def _doubts(experiment: Experiment, references: Iterable[Run]) -> list[str]:
    """What is amiss with the references that count, since each shifts every efficiency beside it."""
    counted = [run for run in references if not run.excluded_because and run.evaluation.volume_ml_per_g is not None]
    found = [f"Reference {run.flask}: {flag}" for run in counted for flag in run.evaluation.flags]
    level = getattr(experiment, "references", None)
    if level and level.sd and level.sd > WIDEST_SCATTER * level.mean:
        found.append(f"The references scatter by {level.sd / level.mean:.0%} of their mean.")
    return found


def _figures(
    runs: list[Any], experiments: dict[int, Experiment], doubts: dict[int, list[str]], protocol: Protocol
) -> dict[str, Any] | None:
    counted = [(run, experiments[run.experiment]) for run in runs if run.evaluation__ie is not None]
    if not counted:
        return None
    samples = {one: Sample(one.references.mean, one.references.sd, one.references.n) for _, one in counted}
    average = averaging.average([Replicate(run.evaluation__ie, one.id, samples[one]) for run, one in counted])
    flags = [f"Only {average.ie.n} of {protocol.replicates} replicates."] if average.ie.n < protocol.replicates else []
    flags += [f"{Run.Deviation(kind).label}." for kind in sorted({run.deviation for run, _ in counted} - {""})]
    flags += [f"The references of {one} drift from their history." for one in samples if one.references.drifts]
    flags += [f"{one} has one reference, whose scatter is unknown." for one in samples if one.references.n == 1]
    flags += [f"{one}: {doubt}" for one in samples for doubt in doubts[one.id]]
    for run in runs:
        flags += [f"{experiments[run.experiment]}, flask {run.flask}: {flag}" for flag in run.evaluation__flags]
    date = max(one.date for one in samples)
    values = (average.ie.mean, average.ie.sd, average.ie.n, average.standard_error, average.power_db, date, flags)
    return dict(zip(AVERAGED, values, strict=True))


def warnings(experiment: Experiment) -> list[str]:
    """What is amiss with the experiment as a whole."""
    wanted = experiment.assay.protocol.replicates
    level = getattr(experiment, "references", None)
    if level is None:
        return ["There is no usable reference, so there are no efficiencies."]
    found = [f"Only {level.n} of {wanted} references."] if level.n < wanted else []
    if level.drifts:
        usual = f"{level.lower_limit:.0f} to {level.upper_limit:.0f}"
        found.append(f"The references give {level.mean:.0f} mL/g and drift from their history of {usual} mL/g.")
    return found + _doubts(experiment, (run for run in experiment.runs.all() if run.batch_id is None))
