"""Evaluates the flasks of one experiment."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from experiments.efficiency import checks
from experiments.efficiency.averaging import Sample, efficiency
from experiments.efficiency.volumes import per_gram, volume_at

ADDED_IONS = {"Cl": "chloride", "Mg": "magnesium"}


@dataclass(frozen=True)
class Requirements:
    duration_h: float
    ph: float
    ph_tolerance: float


@dataclass(frozen=True)
class Flask:
    # Equal for replicates; None for a reference.
    solution: Hashable
    times_h: Sequence[float]
    volumes_ml: Sequence[float]
    chip_mass_g: float = 0.5
    temperature_c: float | None = None
    pressure_hpa: float | None = None
    ph: float | None = None
    ions: Sequence[str] = ()
    excluded: bool = False


@dataclass
class FlaskEvaluation:
    volume_ml_per_g: float | None = None
    ie: float | None = None
    flags: list[str] = field(default_factory=list)


def evaluate(flasks: Sequence[Flask], conditions: Requirements) -> tuple[list[FlaskEvaluation], Sample | None]:
    """Each flask's evaluation, and the references' volumes if any can serve."""
    evaluations = [_alone(flask, conditions) for flask in flasks]
    counted: defaultdict[Hashable, list[tuple[float, FlaskEvaluation]]] = defaultdict(list)
    for flask, evaluation in zip(flasks, evaluations, strict=True):
        if evaluation.volume_ml_per_g is not None and not flask.excluded:
            counted[flask.solution].append((evaluation.volume_ml_per_g, evaluation))
    volumes = [volume for volume, _ in counted[None]]
    references = Sample.of(volumes) if any(volumes) else None

    for replicates in counted.values():
        verdicts = checks.outliers([volume for volume, _ in replicates], references.mean if references else None)
        for (_, evaluation), outlying in zip(replicates, verdicts, strict=True):
            evaluation.flags += ["It lies far from its replicates."] if outlying else []
    recorded = {_recorded(flask) for flask in flasks if flask.solution is None and not flask.excluded}
    for flask, evaluation in zip(flasks, evaluations, strict=True):
        if flask.solution is None or evaluation.volume_ml_per_g is None:
            continue
        if references is None:
            evaluation.flags.append("There is no usable reference, so it has no efficiency.")
            continue
        evaluation.ie = efficiency(evaluation.volume_ml_per_g, references.mean)
        if recorded != {_recorded(flask)}:
            evaluation.flags.append("Temperature or pressure is recorded for only some of it and its references.")
    return evaluations, references


def _recorded(flask: Flask) -> tuple[bool, bool]:
    return flask.temperature_c is None, flask.pressure_hpa is None


def _alone(flask: Flask, conditions: Requirements) -> FlaskEvaluation:
    volume = volume_at(flask.times_h, flask.volumes_ml, conditions.duration_h)
    if volume is not None:
        volume = per_gram(volume, flask.chip_mass_g, flask.temperature_c, flask.pressure_hpa)
    return FlaskEvaluation(volume, None, list(_flags(flask, volume, conditions)))


def _flags(flask: Flask, volume: float | None, conditions: Requirements) -> Iterator[str]:
    if flask.times_h and volume is None:
        first, last = flask.times_h[0], flask.times_h[-1]
        edge = f"stop at {last:g}" if last < conditions.duration_h else f"start at {first:g}"
        yield f"It is incomplete: the volume at {conditions.duration_h:g} h is needed, and the readings {edge} h."
    if volume is not None and checks.near_whole_yield(volume):
        yield f"Its volume is near the chips' whole yield of {checks.WHOLE_YIELD_ML_PER_G} mL/g."
    if checks.falls(flask.volumes_ml):
        yield "Its curve falls: a leak?"
    elif checks.stalls(flask.times_h, flask.volumes_ml, conditions.duration_h):
        yield "Its curve stalls: a leak?"
    if flask.ph is not None and abs(flask.ph - conditions.ph) > conditions.ph_tolerance + 1e-9:
        yield f"Its pH of {flask.ph:g} is outside {conditions.ph:g} ± {conditions.ph_tolerance:g}."
    for ion in flask.ions:
        if ion in ADDED_IONS:
            yield f"The salt adds {ADDED_IONS[ion]} to the medium."
