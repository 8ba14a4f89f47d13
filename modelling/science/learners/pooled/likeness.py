"""How alike two solutions are, by their chemistry, their dose and their conditions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from modelling.science import kernels
from modelling.science.descriptors.solution import NAMES
from modelling.science.learners.pooled.constants import Constants
from modelling.science.learners.solutions import Solutions

# What a mole of the compound brings. The first is the buffer.
DOSES = (
    ("buffering_with_Mg",),
    ("protons_pH7_to_8.5", "protons_pH8.5_to_10"),
    ("anions_pH7",),
    ("Mg_bound_pH10",),
    ("Mg_bound_as_anion",),
    ("carboxyls",),
)
_DOSE_COLUMNS = np.array([[name in names for names in DOSES] for name in NAMES], float)
# Concentrations in mol/L at which an effect may reach half of its strength.
HALVES = (5e-4, 5e-5, 5e-6, 5e-7)
# Steps that make much the same difference: of pH, of kelvin, and of decades of time and of salt.
CONDITION_STEPS = np.array([3, 30, 1.5, 1.5])
# In standard deviations: where a descriptor stops counting further, and below what two compounds are one.
FURTHEST, SAME = 3, 1e-5
LEAST_SPREAD = 0.1


def _on_even_scale(conditions: np.ndarray) -> np.ndarray:
    return np.c_[conditions[:, :2], np.log10(conditions[:, 2:] + 1e-3)] / CONDITION_STEPS


def _half(x: Solutions, effects: np.ndarray) -> float:
    """The first of HALVES, unless dilute solutions have effects that it cannot explain."""

    def misfit(half: float) -> float:
        strength = x.molar / (x.molar + half)
        variance = (effects @ effects / (strength @ strength)) * strength**2 + 0.01
        return float((effects**2 / variance + np.log(variance)).sum())

    misfits = np.array([misfit(half) for half in HALVES])
    return HALVES[int(np.argmin(misfits + 4 * np.arange(len(HALVES))))]


def scaling(x: Solutions, effects: np.ndarray) -> dict[str, np.ndarray]:
    """What `Likeness` takes from the training rows. A condition that is not known counts as the usual one."""
    compounds = x.descriptors[kernels.distinct_rows(x.descriptors)[0]]
    usual = []
    for column in _on_even_scale(x.conditions).T:
        own, any_assay = (values[np.isfinite(values)] for values in (column[x.assay == 0], column))
        usual.append(np.median(own if len(own) else any_assay) if len(any_assay) else np.nan)
    return {
        "centre": compounds.mean(axis=0),
        "spread": np.maximum(compounds.std(axis=0), LEAST_SPREAD),
        "half_m": np.array([_half(x, effects)]),
        "usual_conditions": np.array(usual),
    }


@dataclass(frozen=True)
class Points:
    """Solutions in the coordinates in which they are compared."""

    chemistry: np.ndarray
    doses: np.ndarray
    decades: np.ndarray
    conditions: np.ndarray
    # The share of its full effect that a compound has at this concentration.
    strength: np.ndarray

    def __len__(self) -> int:
        return len(self.strength)

    def __getitem__(self, rows: np.ndarray | slice) -> "Points":
        return Points(*(column[rows] for column in vars(self).values()))


class Likeness:
    def __init__(self, constants: Constants, scales: Mapping[str, np.ndarray], *, vanishes: bool) -> None:
        """With `vanishes`, an effect is zero without a dose."""
        self.constants, self.scales, self.vanishes = constants, scales, vanishes

    def points(self, x: Solutions) -> Points:
        half, usual = self.scales["half_m"][0], self.scales["usual_conditions"]
        chemistry = np.clip((x.descriptors - self.scales["centre"]) / self.scales["spread"], -FURTHEST, FURTHEST)
        moles = np.maximum(x.descriptors @ _DOSE_COLUMNS, 0) * x.molar[:, None]
        conditions = np.nan_to_num(_on_even_scale(x.conditions) - usual)
        strength = x.molar / (x.molar + half) if self.vanishes else np.ones(len(x))
        return Points(chemistry, np.log10(1 + moles / (10 * half)), np.log10(x.molar), conditions, strength)

    def between(self, one: Points, other: Points) -> np.ndarray:
        """Two covariances, each shaped (one, other): the trend across compounds, and what is peculiar to one.

        Chemistry counts most between solutions that buffer alike, since a buffer masks whatever else a compound does.
        """
        c, apart = self.constants, kernels.rms_distances(one.chemistry, other.chemistry)
        decades = np.square(one.decades[:, None] - other.decades) / 2
        buffered_alike = kernels.matern(3**0.5 * np.abs(one.doses[:, :1] - other.doses[:, 0]))
        chemistry = kernels.matern(apart * (3**0.5 / c.chemistry_reach))
        chemistry *= c.by_chemistry_if_buffered_alike * buffered_alike + c.by_chemistry
        parts = np.zeros((2, *apart.shape))
        parts[0] = c.common * np.exp(-decades / c.common_decades**2) + chemistry * np.exp(-decades / c.trend_decades**2)
        parts[0] += c.by_dose * kernels.matern(3**0.5 * kernels.rms_distances(one.doses, other.doses))
        parts[1][apart < SAME] = c.peculiar * np.exp(-decades[apart < SAME] / c.peculiar_decades**2)
        if one.conditions.any() or other.conditions.any():
            steps = np.square(kernels.rms_distances(one.conditions, other.conditions)) * len(CONDITION_STEPS)
            parts *= (1 + np.exp(-steps / 2)) / 2
        return parts * np.outer(one.strength, other.strength)

    def resemblance(self, one: Points, other: Points) -> np.ndarray:
        """Of the compounds alone, from 0 to 1."""
        apart = kernels.rms_distances(one.chemistry, other.chemistry)
        return kernels.matern(apart * (3**0.5 / self.constants.chemistry_reach))

    def variances(self, points: Points) -> np.ndarray:
        """The diagonals of `between` these points and themselves."""
        c = self.constants
        trend = c.common + c.by_dose + c.by_chemistry_if_buffered_alike + c.by_chemistry
        return np.outer([trend, c.peculiar], points.strength**2)


class Known:
    """Training rows. Many share a solution, which is compared once."""

    def __init__(self, likeness: Likeness, points: Points) -> None:
        first, self.solution = kernels.distinct_rows(np.c_[points.chemistry, points.decades, points.conditions])
        self.likeness, self.points, self.distinct = likeness, points, points[first]

    def parts(self, points: Points) -> np.ndarray:
        """Shaped (2, points, distinct solutions)."""
        return self.likeness.between(points, self.distinct)
