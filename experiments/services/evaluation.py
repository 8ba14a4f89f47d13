"""Works out what follows from runs. Every write to the bench's records ends here, in its own transaction."""

import json
from array import array
from collections.abc import Collection, Sequence
from dataclasses import astuple
from itertools import groupby
from typing import Any

from core import bulk, editing, locks
from core.errors import Refusal
from core.events import Event
from experiments.efficiency import checks, flasks
from experiments.efficiency.averaging import Sample
from experiments.efficiency.conditions import Conditions, grouped
from experiments.efficiency.volumes import corrosion_rate_mm_per_y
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
from experiments.models.bench import CURVE
from experiments.services import averages
from registry.chemistry import parents

CURVES_AT_A_TIME = 7

results_changed: Event[Assay] = Event()


def lock(*assays: Assay) -> None:
    """Writers to one assay take turns, so that each average sees every run. The assay is then read afresh."""
    if len(set(assays)) > 1:
        locks.alone()
    locks.one_assay()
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
    _evaluate_runs(assay, experiment_ids)
    _set_control_limits(assay)
    averages.refresh(assay)
    results_changed.announce(assay)


def refresh_after(assay: Assay, experiment_id: int) -> None:
    """The same after a change to one experiment, without averaging again what it cannot affect."""
    lock(assay)
    _evaluate_runs(assay, [experiment_id])
    average_after(assay, experiment_id)


def average_after(assay: Assay, experiment_id: int) -> None:
    """Enough where an experiment was signed off, reopened or deleted. The caller holds the assay's lock."""
    affected = [experiment_id, *_set_control_limits(assay)]
    averages.refresh(assay, averages.compounds_resting_on(assay, affected))
    results_changed.announce(assay)


def _evaluate_runs(assay: Assay, experiment_ids: Sequence[int]) -> None:
    runs = Run.objects.filter(experiment__in=experiment_ids).select_related("batch").order_by("experiment", "id")
    evaluated, levels = [], []
    for experiment_id, group in groupby(
        runs.prefetch_related("components__batch").iterator(100), lambda run: run.experiment_id
    ):
        together = list(group)
        evaluations, references = evaluate(together, assay.protocol)
        for run, found in zip(together, evaluations, strict=True):
            efficiencies = {measure: (ie, astuple(sample)) for measure, (ie, sample) in found.efficiencies.items()}
            figures = (
                found.volume_ml_per_g,
                found.ie,
                _corrosion_rate(assay, run, found),
                list(dict.fromkeys(found.flags)),
            )
            evaluated.append((run.id, *figures, json.dumps(efficiencies), json.dumps(found.conditions.given)))
        if most := max(references, key=lambda one: one.sample.n, default=None):
            levels.append((experiment_id, *astuple(most.sample), json.dumps(most.conditions.given)))
    RunEvaluation.objects.filter(run__experiment__in=experiment_ids).delete()
    ReferenceLevel.objects.filter(experiment__in=experiment_ids).delete()
    columns = "run_id, volume_ml_per_g, ie, corrosion_rate_mm_per_y, flags, efficiencies, conditions"
    bulk.copy_rows(RunEvaluation, columns, evaluated)
    bulk.copy_rows(ReferenceLevel, "experiment_id, mean, sd, n, conditions", levels)


def evaluate(runs: Sequence[Run], protocol: Protocol) -> tuple[list[flasks.FlaskEvaluation], list[flasks.References]]:
    """For the stored runs of one experiment. Their curves are held as plain arrays, a quarter of the size of lists."""
    stored = Run.objects.filter(experiment=runs[0].experiment_id).values_list("id", *CURVE)
    curves = {
        key: (array("d", times), array("d", volumes)) for key, times, volumes in stored.iterator(CURVES_AT_A_TIME)
    }
    return flasks.evaluate([_flask(run, *curves[run.id]) for run in runs], protocol.conditions, protocol.ph_tolerance)


def _flask(run: Run, times_h: Sequence[float], volumes_ml: Sequence[float]) -> flasks.Flask:
    return flasks.Flask(
        solution=run.solution,
        times_h=times_h,
        volumes_ml=volumes_ml,
        chip_mass_g=run.chip_mass_g,
        conditions=Conditions(run.ph_before, run.temperature_c, run.evaluated_at_h, run.salt_M),
        pressure_hpa=run.pressure_hpa,
        area_cm2=run.area_cm2,
        measured=run.measured,
        ions=[ion for one in (run, *run.further) if one.batch for ion in parents.parts_of(one.batch.form)],
        excluded=bool(run.excluded_because),
    )


def _corrosion_rate(assay: Assay, run: Run, found: flasks.FlaskEvaluation) -> float | None:
    """The area is the flask's own, or else that of its chips. Chips of no stated metal count as magnesium."""
    area_cm2 = run.area_cm2 or run.chip_mass_g * (assay.material.specific_surface_cm2_per_g or 0)
    time_h = found.conditions.within(assay.protocol.conditions).time_h
    if found.volume_ml_per_g is None or not area_cm2 or not time_h:
        return None
    return corrosion_rate_mm_per_y(
        assay.material.metal or "Mg", found.volume_ml_per_g * run.chip_mass_g, area_cm2, time_h
    )


def _set_control_limits(assay: Assay) -> list[int]:
    """Returns the experiments that now drift and did not, or the other way round."""
    levels = ReferenceLevel.objects.filter(experiment__assay=assay).order_by("experiment__date", "experiment")
    changed, drifted = [], {level.experiment_id: level.drifts for level in levels}
    for group in grouped(enumerate(levels), lambda one: Conditions(**one[1].conditions), assay.protocol.conditions):
        alike = [level for _, level in sorted(group, key=lambda one: one[0])]
        for level, limits in zip(alike, checks.control_limits([level.mean for level in alike]), strict=True):
            if (level.lower_limit, level.upper_limit) != (limits or (None, None)):
                level.lower_limit, level.upper_limit = limits or (None, None)
                changed.append(level)
    bulk.update_rows(ReferenceLevel, changed, ["lower_limit", "upper_limit"])
    return [level.experiment_id for level in changed if level.drifts != drifted[level.experiment_id]]


def warnings(experiment: Experiment) -> list[str]:
    """What is amiss with the experiment as a whole."""
    wanted, references = (
        experiment.assay.protocol.replicates,
        [run for run in experiment.runs.all() if not run.batch_id],
    )
    if (level := getattr(experiment, "references", None)) is None:
        by_another_measure = any(run.measured and not run.excluded_because for run in references)
        return [] if by_another_measure else ["There is no usable reference, so there are no efficiencies."]
    found = [f"Only {level.n} of {wanted} references."] if level.n < wanted else []
    if level.drifts:
        usual = f"{level.lower_limit:.0f} to {level.upper_limit:.0f}"
        found.append(f"The references give {level.mean:.0f} mL/g and drift from their history of {usual} mL/g.")
    return [
        *found,
        *averages.reference_doubts(references),
        *averages.scatter_doubts(Sample(level.mean, level.sd, level.n)),
    ]
