"""80 % intervals, calibrated on held-out errors.

Errors grow with the volume of hydrogen, 100 − IE, so they are measured as ratios of volumes. An interval is therefore
narrow for a strong inhibitor and reaches further down than up.
"""

from math import ceil

import numpy as np

from modelling.validation.scores import HIGHEST_IE

COVERAGE = 0.8
# Added to each volume, since an error does not vanish along with it.
FLOOR = 50.0


def _volume(ie: np.ndarray) -> np.ndarray:
    return HIGHEST_IE + FLOOR - ie


def spread(measured: np.ndarray, predicted: np.ndarray) -> float:
    """The conformal quantile of |ln(measured volume / predicted volume)|."""
    errors = np.sort(np.abs(np.log(_volume(measured) / _volume(predicted))))
    return float(errors[min(ceil((len(errors) + 1) * COVERAGE), len(errors)) - 1])


def around(predicted: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    low, high = (predicted - _volume(predicted) * np.expm1(sign * spread) for sign in (1, -1))
    return low, np.minimum(high, HIGHEST_IE)
