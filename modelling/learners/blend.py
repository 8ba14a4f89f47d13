"""The mean of three unlike learners: a Gaussian process on the assay alone, one on all assays, and trees."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from core.progress import SILENT, Progress
from modelling.learners import gaussian, solutions, threads, trees
from modelling.learners.base import Learner

# A process needs memory by the square of its rows, so beyond this many it takes a sample. The trees take all.
MOST_ROWS = 6000
# Each tree of a large table is slower, and fewer are needed.
TREES_TIMES_ROWS = 200_000
FEWEST_TREES = 16
ROWS_WORTH_THREADS = 2500


class Blend(Learner):
    """A row is a solution, as `solutions` defines it, and last the number of its assay. It predicts for assay 0."""

    def __init__(self, trees: int = 200, seed: int = 0) -> None:
        self.trees = trees
        self.seed = seed

    def fit(
        self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> Self:
        x, assay = x[:, :-1], x[:, -1].astype(int)
        own = assay == 0
        count = min(self.trees, max(FEWEST_TREES, TREES_TIMES_ROWS // own.sum()))
        self.arrays_ = trees.grow(_with_doses(x[own]), y[own], int(count), self.seed)
        progress(0.5)
        taken = np.sort(np.random.default_rng(self.seed).permutation(len(y))[:MOST_ROWS])
        with threads.blas(small=len(y) < ROWS_WORTH_THREADS):
            self._fit_processes(x[taken], assay[taken], y[taken])
        return self

    def _fit_processes(self, x: np.ndarray, assay: np.ndarray, y: np.ndarray) -> None:
        numbers: dict[bytes, int] = {}
        solution = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in x])
        known = x[np.unique(solution, return_index=True)[1]]
        self.arrays_ |= {"known": known, **solutions.scaling(known)}
        trend, peculiar = np.empty((2, len(known), len(known)))
        for start in range(0, len(known), self.block):
            rows = slice(start, start + self.block)
            trend[rows], peculiar[rows] = solutions.covariance(known[rows], known, self.arrays_)
        subsets = [assay == 0, assay >= 0] if assay.any() else [assay == 0]
        fitted = [
            gaussian.posterior(trend, peculiar, solutions.strength(known), solution[rows], assay[rows], y[rows])
            for rows in subsets
        ]
        # Predictions are linear in these, so the mean of two processes is one more set of them.
        self.arrays_ |= {name: np.mean([vars(one)[name] for one in fitted], axis=0) for name in vars(fitted[0])}

    def members(self, x: np.ndarray) -> np.ndarray:
        """Each tree, blended with the two processes."""
        x, arrays = x[:, :-1], self.arrays_
        with threads.blas(small=True):
            trend, peculiar = solutions.covariance(x, arrays["known"], arrays)
            smooth = trend @ arrays["trend_weights"] + peculiar @ arrays["peculiar_weights"]
        return (2 * (arrays["level"] * solutions.strength(x) + smooth) + trees.predictions(arrays, _with_doses(x))) / 3


def _with_doses(x: np.ndarray) -> np.ndarray:
    return np.column_stack([x[:, :-1], solutions.doses(x), np.log10(x[:, -1])])
