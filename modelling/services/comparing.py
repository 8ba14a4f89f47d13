"""Sets two versions of an assay's model side by side."""

from dataclasses import dataclass

import numpy as np

from modelling.models import TrainedModel
from modelling.validation import scores


@dataclass(frozen=True)
class Outcome:
    name: str
    measured: float
    predicted: float


@dataclass(frozen=True)
class Comparison:
    """Over the rows that both held out with the same result. A gap below 0 favours the first."""

    first: list[Outcome]
    second: list[Outcome]
    rmse_gap: float | None
    gap_bounds: list[float] | None


def _outcomes(model: TrainedModel) -> dict[tuple[str, str, float], Outcome]:
    return {
        (row.structure, str(row.conditions), row.value): Outcome(row.label, row.value, point.predicted)
        for row, point in model.held_out()
    }


def compare(model: TrainedModel, other: TrainedModel) -> Comparison:
    ours, theirs = _outcomes(model), _outcomes(other)
    first, second = ([side[key] for key in ours if key in theirs] for side in (ours, theirs))
    if not first:
        return Comparison([], [], None, None)
    errors = np.array([[one.predicted - one.measured for one in side] for side in (first, second)])
    rmse, other_rmse = scores.rmse(errors, np.zeros(1))
    return Comparison(first, second, float(rmse - other_rmse), scores.rmse_gap_bounds(errors[0], errors[1]))
