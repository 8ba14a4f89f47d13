"""Evaluates the flasks of one experiment."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from experiments.efficiency import checks
from experiments.efficiency.averaging import Sample, efficiency
from experiments.efficiency.conditions import Conditions, are_alike, grouped, is_same_amount
from experiments.efficiency.volumes import per_gram, volume_at

ADDED_IONS = {"Cl": "chloride", "Mg": "magnesium"}


class Measure(StrEnum):
    """What an efficiency is worked out from."""

    HYDROGEN = "hydrogen"
    MASS_LOSS = "mass loss"
    CURRENT = "corrosion current"
    RESISTANCE = "polarisation resistance"


@dataclass(frozen=True)
class Flask:
    # Equal for replicates; None for a reference.
    solution: Hashable
    times_h: Sequence[float]
    volumes_ml: Sequence[float]
    chip_mass_g: float = 0.5
    # Its own. A time here is the one at which its volume counts.
    conditions: Conditions = field(default_factory=Conditions)
    pressure_hpa: float | None = None
    area_cm2: float | None = None
    # What it records besides hydrogen.
    measured: Mapping[Measure, float] = field(default_factory=dict)
    ions: Sequence[str] = ()
    excluded: bool = False

    @property
    def only_time_h(self) -> float | None:
        """The time of its reading, if it has just one after the start."""
        later = [time_h for time_h in self.times_h[:3] if time_h]
        return later[0] if len(later) == 1 else None


@dataclass
class FlaskEvaluation:
    # Its own, with the time at which its volume was taken if that is not the usual one.
    conditions: Conditions
    volume_ml_per_g: float | None = None
    # By measure: the efficiency, and the references that it rests on.
    efficiencies: dict[Measure, tuple[float, Sample]] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    # For a check from outside: by measure the references themselves, and whether a mass loss counted per area.
    references: dict[Measure, Sequence["FlaskEvaluation"]] = field(default_factory=dict, compare=False, repr=False)
    loss_is_per_area: bool = False

    @property
    def ie(self) -> float | None:
        return next((ie for ie, _ in self.efficiencies.values()), None)


@dataclass(frozen=True)
class References:
    conditions: Conditions
    sample: Sample
    flasks: Sequence[FlaskEvaluation] = field(default=(), compare=False, repr=False)


def evaluate(
    flasks: Sequence[Flask], usual: Conditions, ph_tolerance: float
) -> tuple[list[FlaskEvaluation], list[References]]:
    """Each flask's evaluation, and the references' volumes under each of their conditions."""
    evaluations = [_alone(flask, _own_conditions(flask, flasks, usual), usual) for flask in flasks]
    volumes = [evaluation.volume_ml_per_g for evaluation in evaluations]
    of_hydrogen = _compare(Measure.HYDROGEN, flasks, evaluations, volumes, usual)
    for measure in (Measure.MASS_LOSS, Measure.CURRENT, Measure.RESISTANCE):
        values = [flask.measured.get(measure) for flask in flasks]
        areas = [flask.area_cm2 for flask, value in zip(flasks, values, strict=True) if value is not None]
        if measure == Measure.MASS_LOSS and all(areas):
            values = [value and value / (flask.area_cm2 or 1) for flask, value in zip(flasks, values, strict=True)]
            for evaluation in evaluations:
                evaluation.loss_is_per_area = True
        _compare(measure, flasks, evaluations, values, usual)
    recorded = {_recorded(flask) for flask in flasks if flask.solution is None and not flask.excluded}
    set_phs = [flask.conditions.ph for flask in flasks if flask.solution is None and flask.conditions.ph is not None]
    for flask, evaluation in zip(flasks, evaluations, strict=True):
        if Measure.HYDROGEN in evaluation.efficiencies and recorded != {_recorded(flask)}:
            evaluation.flags.append("Temperature or pressure is recorded for only some of it and its references.")
        evaluation.flags += _ph_flags(flask.conditions.ph, usual, set_phs, ph_tolerance)
    return evaluations, of_hydrogen


def _own_conditions(flask: Flask, flasks: Sequence[Flask], usual: Conditions) -> Conditions:
    """Final volumes that a reference and a sample both have at another time count at that time."""
    own, time_h = flask.conditions, flask.only_time_h
    if own.time_h or not flask.times_h or (usual.time_h and flask.times_h[0] <= usual.time_h <= flask.times_h[-1]):
        return own
    if usual.time_h is None:
        return replace(own, time_h=flask.times_h[-1] or None)
    partners = (other.only_time_h for other in flasks if (other.solution is None) != (flask.solution is None))
    return replace(own, time_h=time_h) if time_h and time_h in partners else own


def _compare(
    measure: Measure,
    flasks: Sequence[Flask],
    evaluations: Sequence[FlaskEvaluation],
    values: Sequence[float | None],
    usual: Conditions,
) -> list[References]:
    """Gives each flask that has a value its efficiency by this measure. Returns the references."""
    with_value = [one for one in zip(flasks, evaluations, values, strict=True) if one[2] is not None]
    by_solution = defaultdict(list)
    for flask, evaluation, value in with_value:
        if not flask.excluded:
            by_solution[flask.solution].append((value or 0, evaluation))
    replicates = {key: grouped(found, lambda one: one[1].conditions, usual) for key, found in by_solution.items()}
    references = [
        References(
            Conditions.mean([one.conditions for _, one in group]),
            Sample.of([value for value, _ in group]),
            [one for _, one in group],
        )
        for group in replicates.get(None, [])
        if any(value for value, _ in group)
    ]
    for group in (group for groups in replicates.values() for group in groups):
        own = _references_for(group[0][1].conditions, references, usual)
        for (_, one), outlying in zip(
            group, checks.outliers([value for value, _ in group], own.sample.mean if own else None), strict=True
        ):
            if outlying:
                one.flags.append("It lies far from its replicates.")
    for flask, evaluation, value in with_value:
        if flask.solution is None:
            continue
        if (own := _references_for(evaluation.conditions, references, usual)) is None:
            evaluation.flags.append("There is no usable reference, so it has no efficiency.")
            continue
        # A resistance rises as corrosion slows, so there the ratio is the other way round.
        ratio = (own.sample.mean, value or 0) if measure == Measure.RESISTANCE else (value or 0, own.sample.mean)
        evaluation.efficiencies[measure] = efficiency(*ratio), own.sample
        evaluation.references[measure] = own.flasks
        if differing := evaluation.conditions.differences(own.conditions.within(usual)):
            evaluation.flags.append(f"Its references are at {own.conditions.within(usual).only(differing)}.")
    return references


def _references_for(conditions: Conditions, references: Sequence[References], usual: Conditions) -> References | None:
    """Those under the same conditions, or else the experiment's only ones for that time."""
    if alike := [one for one in references if are_alike(conditions, one.conditions, usual)]:
        return alike[0]
    time_h = conditions.within(usual).time_h or 0
    as_long = [one for one in references if is_same_amount(one.conditions.within(usual).time_h or 0, time_h)]
    return as_long[0] if len(as_long) == 1 else None


def _recorded(flask: Flask) -> tuple[bool, bool]:
    return flask.conditions.temperature_c is None, flask.pressure_hpa is None


def _alone(flask: Flask, conditions: Conditions, usual: Conditions) -> FlaskEvaluation:
    time_h = conditions.within(usual).time_h or 0
    volume = volume_at(flask.times_h, flask.volumes_ml, time_h) if time_h else None
    if volume is not None:
        volume = per_gram(volume, flask.chip_mass_g, conditions.temperature_c, flask.pressure_hpa)
    return FlaskEvaluation(conditions, volume, flags=list(_flags(flask, volume, time_h)))


def _flags(flask: Flask, volume: float | None, time_h: float) -> Iterator[str]:
    if flask.times_h and volume is None:
        first, last = flask.times_h[0], flask.times_h[-1]
        edge = f"stop at {last:g}" if last < time_h else f"start at {first:g}"
        yield f"It is incomplete: the volume at {time_h:g} h is needed, and the readings {edge} h."
    if volume is not None and checks.near_whole_yield(volume):
        yield f"Its volume is near the chips' whole yield of {checks.WHOLE_YIELD_ML_PER_G} mL/g."
    if checks.falls(flask.volumes_ml):
        yield "Its curve falls: a leak?"
    elif checks.stalls(flask.times_h, flask.volumes_ml, time_h):
        yield "Its curve stalls: a leak?"
    for ion in flask.ions:
        if ion in ADDED_IONS:
            yield f"The salt adds {ADDED_IONS[ion]} to the medium."


def _ph_flags(ph: float | None, usual: Conditions, of_references: Sequence[float], tolerance: float) -> list[str]:
    """A pH far from the usual one is meant, if a reference has it too."""
    if ph is None or usual.ph is None:
        return []
    meant = [usual.ph, *(other for other in of_references if Conditions(other).differences(usual))]
    nearest = min(meant, key=lambda other: abs(other - ph))
    return [f"Its pH of {ph:g} is outside {nearest:g} ± {tolerance:g}."] if abs(ph - nearest) > tolerance + 1e-9 else []
