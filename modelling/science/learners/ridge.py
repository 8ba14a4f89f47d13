"""ExChem's model: kernel ridge regression on SOAP similarities."""

from collections.abc import Sequence

import numpy as np

from core.progress import Progress
from modelling.science.learners.estimator import Estimator


class KernelRidge(Estimator):
    """A row holds its similarity to each of some compounds, and a training row is one of them.

    The penalty with the least leave-one-out error is taken. Nothing is random, so `seed` has no effect.
    """

    def __init__(self, penalties: Sequence[float] = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 10), seed: int = 0) -> None:
        self.penalties = penalties
        self.seed = seed

    def _fit(self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        own = x.argmax(axis=1)
        values, vectors = np.linalg.eigh(x[:, own])
        inverses = 1 / (np.maximum(values, 0)[:, None] + np.array(self.penalties))
        duals = vectors @ (inverses * (vectors.T @ (y - y.mean()))[:, None])
        left_out_errors = duals / (np.square(vectors) @ inverses)
        weights = np.bincount(own, duals[:, np.square(left_out_errors).sum(axis=0).argmin()], x.shape[1])
        self.arrays_ = {"weights": weights, "mean": np.array([y.mean()])}

    def members(self, x: np.ndarray) -> np.ndarray:
        return (x @ self.arrays_["weights"] + self.arrays_["mean"])[None]
