from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from core.progress import Progress
from modelling.science import threads
from modelling.science.learners.base import Learner, Predicted
from modelling.science.learners.pooled import likeness
from modelling.science.learners.pooled.constants import Constants
from modelling.science.learners.pooled.likeness import Known, Likeness
from modelling.science.learners.pooled.posterior import OWN_ALONE, Evidence, Located, Posterior, Resemblance
from modelling.science.learners.solutions import Solutions

# The effect of an efficiency is −ln(1 − IE / CEILING). It lies above 100 %, since an error does not vanish there.
CEILING = 110
# No prediction lies further than this below the worst effect that is known. Once an assay has enough results of its
# own, they alone count: its chips are then likely to have dissolved whole in one of them.
BELOW_WORST, ENOUGH_FOR_WORST = 0.2, 30
BOX, INTERVAL = ndtri([0.025, 0.25, 0.5, 0.75, 0.975]), ndtri([0.1, 0.9])
ROWS_WORTH_THREADS = 2500


@dataclass(frozen=True)
class Effects:
    """On the model's own scale. `variance` is that of the true effect, and a result adds `noise` to it."""

    mean: np.ndarray
    variance: np.ndarray
    noise: np.ndarray
    located: Located


@dataclass(repr=False, eq=False)
class PooledProcess(Constants, Learner):
    """It takes `Solutions`, and predicts for assay 0, which need have no rows."""

    is_efficiency: bool = True
    # It needs memory by the square of its rows, so beyond this many of the assay's own it takes a sample.
    most_rows: int = 3000
    seed: int = 0

    def get_params(self) -> dict[str, Any]:
        return asdict(self)

    def _fit(self, x: Any, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        own = np.random.default_rng(self.seed).permutation(np.flatnonzero(x.assay == 0))
        taken = np.setdiff1d(np.arange(len(y)), own[self.most_rows :])
        x, y = x[taken], y[taken]
        self.restore({"rows_" + name: column for name, column in vars(x).items()})
        self.arrays_["value_scale"] = np.array([y.mean(), (y.std() or 1e-9) / OWN_ALONE])
        self.arrays_["effects"] = effects = self.effects_of(y)
        self.arrays_ |= likeness.scaling(x, effects)
        with self._threads():
            found = self._evidence.resemblance()
        self.arrays_ |= {"weights": found.weights, "resemblance": np.array([found.trust, found.own_scale])}

    def restore(self, arrays: Any) -> "PooledProcess":
        for name in ("rows", "_evidence", "posterior", "_linear_form"):
            self.__dict__.pop(name, None)
        return super().restore(arrays)

    def effects_of(self, values: np.ndarray) -> np.ndarray:
        centre, spread = self.arrays_["value_scale"]
        return -np.log1p(-values / CEILING) if self.is_efficiency else (values - centre) / spread

    def values_of(self, effects: np.ndarray, *, bounded: bool = True) -> np.ndarray:
        if not self.is_efficiency:
            centre, spread = self.arrays_["value_scale"]
            return centre + effects * spread
        known = self.arrays_["effects"]
        own = known[self.rows.assay == 0]
        worst = min((own if len(own) >= ENOUGH_FOR_WORST else known).min(), 0) - BELOW_WORST
        return -CEILING * np.expm1(-np.maximum(effects, worst if bounded else 2 * worst))

    @cached_property
    def rows(self) -> Solutions:
        return Solutions(*(self.arrays_["rows_" + field.name] for field in fields(Solutions)))

    def _threads(self) -> Any:
        return threads.blas(small=len(self.rows) < ROWS_WORTH_THREADS)

    @cached_property
    def _evidence(self) -> Evidence:
        alike = Likeness(self, self.arrays_, vanishes=self.is_efficiency)
        return Evidence(self, Known(alike, alike.points(self.rows)), self.rows.assay, self.arrays_["effects"])

    @cached_property
    def posterior(self) -> Posterior:
        """It is worked out again from the stored rows, which is quick, since its factors would be large to store."""
        found = Resemblance(self.arrays_["resemblance"][0], self.arrays_["weights"], self.arrays_["resemblance"][1])
        with self._threads():
            evidence = self._evidence
            return evidence.posteriors(evidence.rows, found.trust, found.weights, np.array([found.own_scale]))[0]

    @cached_property
    def _linear_form(self) -> tuple[float, np.ndarray]:
        return self.posterior.linear_form()

    def effects(self, x: Solutions) -> Effects:
        """Its memory grows with these rows times the training rows."""
        prior, (level, by_solution) = self.posterior.prior, self._linear_form
        with self._threads():
            points = prior.known.likeness.points(x)
            parts = prior.known.parts(points)
            located = self.posterior.locate(points, parts)
            mean = level * points.strength + np.einsum("pij,pj->i", parts, by_solution)
            return Effects(mean, prior.variance(located), prior.noise(points), located)

    def covariance(self, one: Located, other: Located) -> np.ndarray:
        prior = self.posterior.prior
        return prior.covariance(one, other, prior.known.likeness.between(one.points, other.points))

    def blocks(self, x: Solutions) -> Iterator[Solutions]:
        return (x[start : start + self.block] for start in range(0, max(len(x), 1), self.block))

    def mean_and_variance(self, x: Solutions) -> tuple[np.ndarray, np.ndarray]:
        """Of the effect that a new result would show."""
        found = [(one.mean, one.variance + one.noise) for one in map(self.effects, self.blocks(x))]
        mean, variance = map(np.concatenate, zip(*found, strict=True))
        return mean, variance

    def predict_fully(self, x: Any) -> Predicted:
        mean, variance = self.mean_and_variance(x)
        # Errors of efficiency reach further down than up. Its mean is then half a variance below the median, but
        # rests on a tail that the chips' whole yield cuts off, so the prediction goes half of the way.
        values = self.values_of(mean - variance / 4 * self.is_efficiency)
        boxes, intervals = (
            self.values_of(mean[:, None] + np.outer(np.sqrt(variance), steps), bounded=False)
            for steps in (BOX, INTERVAL)
        )
        intervals = np.c_[np.minimum(intervals[:, 0], values), np.maximum(intervals[:, 1], values)]
        return Predicted(values, boxes, intervals)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_fully(X).values

    def medians(self, x: Solutions) -> np.ndarray:
        """Two for each row: as its chemistry alone suggests, and with what is known of the compound itself."""
        known, (level, by_solution) = self.posterior.prior.known, self._linear_form
        with self._threads():
            found = [
                np.einsum("pij,pj->pi", known.parts(points), by_solution).cumsum(axis=0) + level * points.strength
                for points in map(known.likeness.points, self.blocks(x))
            ]
        return self.values_of(np.hstack(found))
