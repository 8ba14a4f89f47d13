"""How alike two test solutions are. A solution is a row of descriptors, `solution`'s first, and its concentration."""

from collections.abc import Mapping

import numpy as np

from modelling.descriptors.solution import NAMES

# The concentration at which an effect reaches half of its strength, in mol/L.
HALF_M = 0.005
# What is left of an effect in a very dilute solution.
TRACE = 0.3
# In standard deviations, and for concentrations in decades.
REACH = 1.5
FURTHEST = 3
DOSES = (
    ("buffering_with_Mg",),
    ("protons_pH7_to_8.5", "protons_pH8.5_to_10"),
    ("anions_pH7",),
    ("Mg_bound_pH10",),
    ("carboxyls",),
)


def doses(x: np.ndarray) -> np.ndarray:
    """Moles of buffer, anion and ligand per litre, on a scale that saturates."""
    amounts = np.column_stack([x[:, [NAMES.index(name) for name in names]].sum(axis=1) for names in DOSES])
    return np.log10(1 + np.maximum(amounts, 0) * x[:, -1:] / HALF_M)


def strength(x: np.ndarray) -> np.ndarray:
    return TRACE + (1 - TRACE) * x[:, -1] / (x[:, -1] + HALF_M)


def _views(x: np.ndarray) -> dict[str, np.ndarray]:
    dosed = doses(x)
    return {"buffer": dosed[:, :1], "doses": dosed, "chemistry": x[:, : len(NAMES)], "structure": x[:, len(NAMES) : -1]}


def scaling(x: np.ndarray) -> dict[str, np.ndarray]:
    found: dict[str, np.ndarray] = {}
    for name, view in _views(x).items():
        spread = view.std(axis=0)
        found |= {f"{name}_centre": view.mean(axis=0), f"{name}_scale": np.where(spread > 1e-6, spread, 1)}
    return found


def matern(distance: np.ndarray) -> np.ndarray:
    scaled = distance * (3**0.5 / REACH)
    return (1 + scaled) * np.exp(-scaled)


def covariance(x: np.ndarray, known: np.ndarray, scales: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Two parts, each shaped (x, known): the trend across compounds, and what is peculiar to one compound.

    Structure counts only between solutions that buffer alike, since a buffer masks whatever else a compound does.
    """
    apart = {}
    for (name, ours), theirs in zip(_views(x).items(), _views(known).values(), strict=True):
        one, other = (
            np.clip((view - scales[f"{name}_centre"]) / scales[f"{name}_scale"], -FURTHEST, FURTHEST)
            for view in (ours, theirs)
        )
        squared = np.square(one).sum(axis=1)[:, None] + np.square(other).sum(axis=1) - 2 * one @ other.T
        apart[name] = np.sqrt(np.maximum(squared, 0) / one.shape[1])
    decades = np.square(np.log10(x[:, -1:]) - np.log10(known[:, -1]))
    near = np.exp(-decades / (2 * REACH**2))
    alike = 1 + near * (2 * matern(apart["chemistry"]) + matern(apart["structure"]))
    trend = (2 * matern(apart["doses"]) + matern(apart["buffer"]) * alike) / 6 + 0.3 * near
    peculiar = 0.25 * np.exp(-np.square(apart["structure"] / 0.15) - 2 * decades)
    strengths = np.outer(strength(x), strength(known))
    return trend * strengths, peculiar * strengths
