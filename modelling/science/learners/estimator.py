"""The learners that take a plain table of numbers, as scikit-learn's estimators do."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from core.progress import SILENT, Progress
from modelling.science.learners.base import Learner, Predicted

QUARTILES = (0, 0.25, 0.5, 0.75, 1)


class Estimator(Learner, RegressorMixin, BaseEstimator):
    """Its prediction is the mean of its members'."""

    fewest_rows = 1

    def fit(self, X: Any, y: Any, groups: Sequence[str] | None = None, progress: Progress = SILENT) -> Self:
        X, y = validate_data(
            self, X, y, dtype=[np.float64, np.float32], y_numeric=True, ensure_min_samples=self.fewest_rows
        )
        return super().fit(X, y, groups, progress)

    def members(self, x: Any) -> np.ndarray:
        """The last axis runs over the rows."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        return np.concatenate([np.empty(0), *(members.mean(axis=0) for members in self._by_block(X))])

    def predict_fully(self, x: Any) -> Predicted:
        found = [
            np.c_[members.mean(axis=0), np.quantile(members, QUARTILES, axis=0).T] for members in self._by_block(x)
        ]
        table = np.concatenate([np.empty((0, 1 + len(QUARTILES))), *found])
        return Predicted(table[:, 0], table[:, 1:])

    def _by_block(self, x: Any) -> Iterator[np.ndarray]:
        check_is_fitted(self, "arrays_")
        x = validate_data(self, x, reset=False, dtype=[np.float64, np.float32], ensure_min_samples=0)
        for start in range(0, len(x), self.block):
            members = self.members(x[start : start + self.block])
            yield members.reshape(-1, members.shape[-1])
