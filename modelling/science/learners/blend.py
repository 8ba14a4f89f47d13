"""The mean of three unlike learners: a Gaussian process on the assay alone, one on all assays, and trees."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.progress import Progress
from modelling.science import kernels, threads
from modelling.science.learners import gaussian, trees
from modelling.science.learners.base import Learner
from modelling.science.learners.gaussian import Scatter
from modelling.science.learners.solutions import Likeness

# A process needs memory by the square of its rows, so beyond this many it takes a sample. The trees take all.
MOST_ROWS = 6000
# Each tree of a large table is slower, and fewer are needed.
TREES_TIMES_ROWS = 200_000
FEWEST_TREES = 16
ROWS_WORTH_THREADS = 2500


class Blend(Learner):
    """A row is a solution, as `solutions` defines it, and last the number of its assay. It predicts for assay 0."""

    takes_plain_arrays = False

    def __init__(
        self,
        trees: int = 200,
        seed: int = 0,
        half_m: float = Likeness.half_m,
        trace: float = Likeness.trace,
        reach: float = Likeness.reach,
        furthest: float = Likeness.furthest,
        noise: float = Scatter.noise,
        largest_residual: float = Scatter.largest_residual,
        own_trend: float = Scatter.own_trend,
        own_peculiarity: float = Scatter.own_peculiarity,
    ) -> None:
        self.trees = trees
        self.seed = seed
        self.half_m = half_m
        self.trace = trace
        self.reach = reach
        self.furthest = furthest
        self.noise = noise
        self.largest_residual = largest_residual
        self.own_trend = own_trend
        self.own_peculiarity = own_peculiarity

    @property
    def likeness(self) -> Likeness:
        return Likeness(self.half_m, self.trace, self.reach, self.furthest)

    def _fit(self, x: Any, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        x, assay = np.c_[x.descriptors, x.molar], x.assay
        own = assay == 0
        count = min(self.trees, max(FEWEST_TREES, TREES_TIMES_ROWS // own.sum()))
        self.arrays_ = trees.grow(self._with_doses(x[own]), y[own], int(count), self.seed)
        progress(0.5)
        taken = np.sort(np.random.default_rng(self.seed).permutation(len(y))[:MOST_ROWS])
        with threads.blas(small=len(y) < ROWS_WORTH_THREADS):
            self._fit_processes(x[taken], assay[taken], y[taken])

    def _fit_processes(self, x: np.ndarray, assay: np.ndarray, y: np.ndarray) -> None:
        first, solution = kernels.distinct_rows(x)
        known = x[first]
        self.arrays_ |= {"known": known, **self.likeness.scaling(known)}
        trend, peculiar = np.empty((2, len(known), len(known)))
        for start in range(0, len(known), self.block):
            rows = slice(start, start + self.block)
            trend[rows], peculiar[rows] = self.likeness.covariance(known[rows], known, self.arrays_)
        subsets = [assay == 0, assay >= 0] if assay.any() else [assay == 0]
        scatter = Scatter(self.noise, self.largest_residual, self.own_trend, self.own_peculiarity)
        strength = self.likeness.strength(known)
        fitted = [
            gaussian.posterior(trend, peculiar, strength, solution[rows], assay[rows], y[rows], scatter)
            for rows in subsets
        ]
        # Predictions are linear in these, so the mean of two processes is one more set of them.
        self.arrays_ |= {name: np.mean([vars(one)[name] for one in fitted], axis=0) for name in vars(fitted[0])}

    def members(self, x: Any) -> np.ndarray:
        """Each tree, blended with the two processes."""
        x, arrays = np.c_[x.descriptors, x.molar], self.arrays_
        with threads.blas(small=True):
            trend, peculiar = self.likeness.covariance(x, arrays["known"], arrays)
            smooth = trend @ arrays["trend_weights"] + peculiar @ arrays["peculiar_weights"]
        processes = arrays["level"] * self.likeness.strength(x) + smooth
        return (2 * processes + trees.predictions(arrays, self._with_doses(x))) / 3

    def _with_doses(self, x: np.ndarray) -> np.ndarray:
        return np.column_stack([x[:, :-1], self.likeness.doses(x), np.log10(x[:, -1])])
