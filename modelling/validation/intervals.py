"""80 % intervals, calibrated on held-out errors.

Errors of efficiency grow with the volume of hydrogen, 100 − IE, so they are measured as ratios of volumes. An interval
is therefore narrow for a strong inhibitor and reaches further down than up. A logarithm's errors are taken as they are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from modelling.validation.scores import HIGHEST_IE

COVERAGE = 0.8
# Added to each volume, since an error does not vanish along with it.
FLOOR = 50.0


def _volume(ie: np.ndarray) -> np.ndarray:
    return HIGHEST_IE + FLOOR - ie


def even_spread(measured: np.ndarray, predicted: np.ndarray) -> float:
    """The conformal quantile of |measured − predicted|."""
    errors = np.sort(np.abs(measured - predicted))
    return float(errors[min(ceil((len(errors) + 1) * COVERAGE), len(errors)) - 1])


def evenly_around(predicted: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    return predicted - spread, predicted + spread


def spread(measured: np.ndarray, predicted: np.ndarray) -> float:
    """The conformal quantile of |ln(measured volume / predicted volume)|."""
    return even_spread(np.log(_volume(measured)), np.log(_volume(predicted)))


def around(predicted: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    low, high = (predicted - _volume(predicted) * np.expm1(sign * spread) for sign in (1, -1))
    return low, np.minimum(high, HIGHEST_IE)


@dataclass(frozen=True)
class Scale:
    """What a kind of value can be, and how its errors are measured."""

    highest: float
    spread: Callable[[np.ndarray, np.ndarray], float]
    around: Callable[[np.ndarray, float], tuple[np.ndarray, np.ndarray]]


EFFICIENCY = Scale(HIGHEST_IE, spread, around)
LOGARITHM = Scale(inf, even_spread, evenly_around)
