"""How alike two test solutions are. A solution is a row of descriptors, `solution`'s first, and its concentration."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from modelling.science import kernels
from modelling.science.descriptors.solution import NAMES

DOSES = (
    ("buffering_with_Mg",),
    ("protons_pH7_to_8.5", "protons_pH8.5_to_10"),
    ("anions_pH7",),
    ("Mg_bound_pH10",),
    ("carboxyls",),
)


@dataclass(frozen=True)
class Solutions:
    """The rows of a learner that knows concentrations and assays."""

    descriptors: np.ndarray
    molar: np.ndarray
    # Numbered from 0, which is the assay to predict for.
    assay: np.ndarray

    def __len__(self) -> int:
        return len(self.molar)

    def __getitem__(self, rows: Any) -> "Solutions":
        return Solutions(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Likeness:
    # The concentration at which an effect reaches half of its strength, in mol/L.
    half_m: float = 0.005
    # What is left of an effect in a very dilute solution.
    trace: float = 0.3
    # Both are in standard deviations, and for concentrations in decades.
    reach: float = 1.5
    furthest: float = 3

    def doses(self, x: np.ndarray) -> np.ndarray:
        """Moles of buffer, anion and ligand per litre, on a scale that saturates."""
        amounts = np.column_stack([x[:, [NAMES.index(name) for name in names]].sum(axis=1) for names in DOSES])
        return np.log10(1 + np.maximum(amounts, 0) * x[:, -1:] / self.half_m)

    def strength(self, x: np.ndarray) -> np.ndarray:
        return self.trace + (1 - self.trace) * x[:, -1] / (x[:, -1] + self.half_m)

    def _views(self, x: np.ndarray) -> dict[str, np.ndarray]:
        dosed, chemistry, structure = self.doses(x), x[:, : len(NAMES)], x[:, len(NAMES) : -1]
        return {"buffer": dosed[:, :1], "doses": dosed, "chemistry": chemistry, "structure": structure}

    def scaling(self, x: np.ndarray) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        for name, view in self._views(x).items():
            spread = view.std(axis=0)
            found |= {f"{name}_centre": view.mean(axis=0), f"{name}_scale": np.where(spread > 1e-6, spread, 1)}
        return found

    def matern(self, distance: np.ndarray) -> np.ndarray:
        return kernels.matern(distance * (3**0.5 / self.reach))

    def covariance(
        self, x: np.ndarray, known: np.ndarray, scales: Mapping[str, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Two parts, each shaped (x, known): the trend across compounds, and what is peculiar to one compound.

        Structure counts only between solutions that buffer alike, since a buffer masks whatever else a compound does.
        """
        apart = {}
        for (name, ours), theirs in zip(self._views(x).items(), self._views(known).values(), strict=True):
            one, other = (
                np.clip((view - scales[f"{name}_centre"]) / scales[f"{name}_scale"], -self.furthest, self.furthest)
                for view in (ours, theirs)
            )
            apart[name] = kernels.rms_distances(one, other)
        decades = np.square(np.log10(x[:, -1:]) - np.log10(known[:, -1]))
        near = np.exp(-decades / (2 * self.reach**2))
        alike = 1 + near * (2 * self.matern(apart["chemistry"]) + self.matern(apart["structure"]))
        trend = (2 * self.matern(apart["doses"]) + self.matern(apart["buffer"]) * alike) / 6 + 0.3 * near
        peculiar = 0.25 * np.exp(-np.square(apart["structure"] / 0.15) - 2 * decades)
        strengths = np.outer(self.strength(x), self.strength(known))
        return trend * strengths, peculiar * strengths
