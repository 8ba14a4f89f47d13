"""Sets two versions of an assay's model side by side."""

from dataclasses import dataclass

import numpy as np

from modelling.models import TrainedModel
from modelling.science.validation import scores

FEWEST_SHARED = 5
# The factors by which an RMSE is clearly worse.
WORSE_IF_SIGNIFICANT, WORSE_IN_ANY_CASE = 1.05, 1.25


@dataclass(frozen=True)
class HeldOutResult:
    name: str
    measured: float
    predicted: float


@dataclass(frozen=True)
class Comparison:
    """Over the rows that both held out with the same result. A gap below 0 favours the first."""

    first: list[HeldOutResult]
    second: list[HeldOutResult]
    rmse_gap: float | None
    gap_bounds: list[float] | None


def _outcomes(model: TrainedModel) -> dict[tuple[str, str, float], HeldOutResult]:
    return {
        (row.structure, str(row.conditions), row.value): HeldOutResult(row.label, row.value, point.predicted)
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


@dataclass(frozen=True)
class Regression:
    """A later version's held-out error beside an earlier one's, both against the results that the earlier one had."""

    n: int
    rmse: float
    earlier_rmse: float
    # The lower end of the 95 % interval of their difference.
    least_gap: float

    @property
    def is_clearly_worse(self) -> bool:
        return self.rmse > self.earlier_rmse * (WORSE_IF_SIGNIFICANT if self.least_gap > 0 else WORSE_IN_ANY_CASE)


def against_results_of(earlier: TrainedModel, later: TrainedModel) -> Regression | None:
    """None if they share too few rows.

    The later version's own values are no yardstick: fractions loaded as percentages would give it a tiny error.
    """
    predicted = {row.subject: point.predicted for row, point in later.held_out()}
    shared = [(row, point) for row, point in earlier.held_out() if row.subject in predicted]
    if len(shared) < FEWEST_SHARED:
        return None
    errors = np.array([predicted[row.subject] - row.value for row, _ in shared])
    earlier_errors = np.array([point.predicted - row.value for row, point in shared])
    rmse, earlier_rmse = scores.rmse(np.array([errors, earlier_errors]), np.zeros(1)).tolist()
    return Regression(len(shared), rmse, earlier_rmse, scores.rmse_gap_bounds(errors, earlier_errors)[0])
