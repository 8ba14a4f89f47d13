from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

QUARTILES = (0, 0.25, 0.5, 0.75, 1)


class Learner(RegressorMixin, BaseEstimator):
    """Its whole fitted state is `arrays_`, and its prediction is the mean of its members'."""

    arrays_: dict[str, np.ndarray]
    # Rows predicted at a time, which bounds the memory.
    block = 512

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.arrays_ = dict(arrays)
        return self

    def members(self, x: np.ndarray) -> np.ndarray:
        """The last axis runs over the rows."""
        raise NotImplementedError

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.concatenate([np.empty(0), *(members.mean(axis=0) for members in self._by_block(x))])

    def predict_with_boxes(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A row's box holds the least, the quartiles and the greatest of its members' predictions."""
        found = [
            np.c_[members.mean(axis=0), np.quantile(members, QUARTILES, axis=0).T] for members in self._by_block(x)
        ]
        table = np.concatenate([np.empty((0, 1 + len(QUARTILES))), *found])
        return table[:, 0], table[:, 1:]

    def _by_block(self, x: np.ndarray) -> Iterator[np.ndarray]:
        for start in range(0, len(x), self.block):
            members = self.members(x[start : start + self.block])
            yield members.reshape(-1, members.shape[-1])
