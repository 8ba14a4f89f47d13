from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from core.progress import SILENT, Progress

QUARTILES = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True)
class Predicted:
    values: np.ndarray
    # For each row: the least, the quartiles and the greatest of the members' predictions.
    boxes: np.ndarray
    # The two ends of the 80 % interval, from a learner that has its own.
    intervals: np.ndarray | None = None


class Learner(RegressorMixin, BaseEstimator):
    """Its whole fitted state is `arrays_`, and its prediction is the mean of its members'."""

    arrays_: dict[str, np.ndarray]
    # Rows predicted at a time, which bounds the memory.
    block = 512

    takes_plain_arrays = True
    fewest_rows = 1

    def fit(self, X: Any, y: Any, groups: Sequence[str] | None = None, progress: Progress = SILENT) -> Self:
        if self.takes_plain_arrays:
            X, y = validate_data(
                self, X, y, dtype=[np.float64, np.float32], y_numeric=True, ensure_min_samples=self.fewest_rows
            )
        self._fit(X, y.astype(float), groups, progress)
        return self

    def _fit(self, x: Any, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        """Sets `arrays_`. Rows of one group stay together in any folds of the learner's own."""
        raise NotImplementedError

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.arrays_ = dict(arrays)
        return self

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
        if self.takes_plain_arrays:
            x = validate_data(self, x, reset=False, dtype=[np.float64, np.float32], ensure_min_samples=0)
        for start in range(0, len(x), self.block):
            members = self.members(x[start : start + self.block])
            yield members.reshape(-1, members.shape[-1])
