"""The rows of a learner that knows doses, conditions and assays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.efficiency.conditions import Conditions


@dataclass(frozen=True)
class Solutions:
    # Those of the family `solution`.
    descriptors: np.ndarray
    molar: np.ndarray
    # Numbered from 0, which is the assay to predict for.
    assay: np.ndarray
    # The fields of `Conditions`, with NaN for what is not known.
    conditions: np.ndarray

    @classmethod
    def of(
        cls, descriptors: np.ndarray, molar: Any, conditions: Sequence[Conditions] = (Conditions(),), assay: Any = 0
    ) -> "Solutions":
        """One concentration, set of conditions or assay may stand for all rows."""
        count, table = len(descriptors), np.array([[*vars(one).values()] for one in conditions], float).reshape(-1, 4)
        return cls(descriptors, np.zeros(count) + molar, np.zeros(count, int) + assay, np.zeros((count, 4)) + table)

    def __len__(self) -> int:
        return len(self.molar)

    def __getitem__(self, rows: Any) -> "Solutions":
        return Solutions(*(column[rows] for column in vars(self).values()))
