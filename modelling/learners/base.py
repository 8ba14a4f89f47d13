from collections.abc import Mapping
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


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
        blocks = (self.members(x[start : start + self.block]) for start in range(0, len(x), self.block))
        return np.concatenate([np.empty(0), *(block.reshape(-1, block.shape[-1]).mean(axis=0) for block in blocks)])
