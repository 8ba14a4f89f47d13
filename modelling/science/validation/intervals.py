"""80 % intervals for a learner without its own, calibrated on held-out errors.

Errors of efficiency grow with the volume of hydrogen, 100 − IE, so they are measured as ratios of volumes. An interval
is therefore narrow for a strong inhibitor and reaches further down than up. A logarithm's errors are taken as they are.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from modelling.science.validation.scores import HIGHEST_IE

COVERAGE = 0.8


def even_spread(measured: np.ndarray, predicted: np.ndarray) -> float:
    """The conformal quantile of |measured − predicted|."""
    errors = np.sort(np.abs(measured - predicted))
    return float(errors[min(ceil((len(errors) + 1) * COVERAGE), len(errors)) - 1])


@dataclass(frozen=True)
class Scale:
    """What a kind of value can be, and how its errors are measured."""

    highest: float | None = None
    # Errors are ratios of the distance below this value. Without it they are taken as they are.
    origin: float | None = None
    # For an efficiency: that of chips which dissolve whole, where the references' volume is known.
    lowest: float | None = None

    def capped(self, values: np.ndarray) -> np.ndarray:
        return values if self.highest is None else np.clip(values, self.lowest, self.highest)

    def spread(self, measured: np.ndarray, predicted: np.ndarray) -> float:
        if self.origin is None:
            return even_spread(measured, predicted)
        return even_spread(np.log(self.origin - measured), np.log(self.origin - predicted))

    def around(self, predicted: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
        if self.origin is None:
            return predicted - spread, self.capped(predicted + spread)
        low, high = (predicted - (self.origin - predicted) * np.expm1(sign * spread) for sign in (1, -1))
        return self.capped(low), self.capped(high)


# The origin lies above 100 %, since an error does not vanish along with the volume.
EFFICIENCY = Scale(HIGHEST_IE, origin=150.0)
LOGARITHM = Scale()
