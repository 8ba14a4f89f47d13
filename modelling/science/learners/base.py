"""What every learner has. It loads no scikit-learn, which would add a second to each prediction by `best`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.progress import SILENT, Progress


@dataclass(frozen=True)
class Predicted:
    values: np.ndarray
    # For each row: the least, the quartiles and the greatest of the members' predictions.
    boxes: np.ndarray
    # The two ends of the 80 % interval, from a learner that has its own.
    intervals: np.ndarray | None = None


class Learner:
    """Its whole fitted state is `arrays_`."""

    arrays_: dict[str, np.ndarray]
    # Rows predicted at a time, which bounds the memory.
    block = 512

    def fit(self, X: Any, y: Any, groups: Sequence[str] | None = None, progress: Progress = SILENT) -> Self:
        self._fit(X, y.astype(float), groups, progress)
        return self

    def _fit(self, x: Any, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        """Sets `arrays_`. Rows of one group stay together in any folds of the learner's own."""
        raise NotImplementedError

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.arrays_ = dict(arrays)
        return self

    def predict_fully(self, x: Any) -> Predicted:
        raise NotImplementedError
