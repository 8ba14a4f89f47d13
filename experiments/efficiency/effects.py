"""What several efficiencies say together: synergy, dose and response, and contradiction."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, prod

import numpy as np

FEWEST_DOSES = 3
# How much of the efficiencies' sum of squares a Langmuir curve must explain.
LEAST_EXPLAINED = 0.95


@dataclass(frozen=True)
class Measured:
    value: float
    error: float | None = None


def synergy(mixture: Measured, singles: Sequence[Measured]) -> Measured | None:
    """S = Π(1 − IEᵢ) / (1 − IE), from efficiencies in %. Above 1, the components do more together than apart.

    Its relative error is the root of the summed squares of each factor's, SE / (1 − IE).
    """
    if any(one.value >= 100 for one in (mixture, *singles)):
        return None
    value = prod(1 - one.value / 100 for one in singles) / (1 - mixture.value / 100)
    shares = [one.error / (100 - one.value) for one in (mixture, *singles) if one.error is not None]
    return Measured(value, value * hypot(*shares) if len(shares) > len(singles) else None)


@dataclass(frozen=True)
class Langmuir:
    """IE = plateau · c / (c + half), which passes through zero. `half` is 1 / K, in the unit of the doses."""

    plateau: float
    half: float

    def at(self, doses: np.ndarray) -> np.ndarray:
        return self.plateau * doses / (doses + self.half)


def langmuir(doses: Sequence[float], efficiencies: Sequence[float]) -> Langmuir | None:
    """None where the data carry no such curve: too few doses, another shape, or no bend among them."""
    c, ie = np.array(doses), np.array(efficiencies)
    if len(set(doses)) < FEWEST_DOSES or not ie.any():
        return None
    halves = np.geomspace(c.min() / 30, c.max() * 5, 4001)
    shapes = c / (c + halves[:, None])
    plateaus = np.minimum(shapes @ ie / np.square(shapes).sum(axis=1), 100)
    squares = np.square(plateaus[:, None] * shapes - ie).sum(axis=1)
    best = int(squares.argmin())
    fits = squares[best] <= min((1 - LEAST_EXPLAINED) * (ie @ ie), np.square(ie - ie.mean()).sum() / 2)
    return Langmuir(float(plateaus[best]), float(halves[best])) if fits and 0 < best < len(halves) - 1 else None


def disagree(one: Measured, other: Measured, *, are_efficiencies: bool) -> bool:
    """Whether they lie more than two combined standard errors apart.

    Without one, a value's error is taken as a tenth of it. An efficiency's is then 5 points and a tenth of 100 − IE.
    """

    def error(measured: Measured) -> float:
        assumed = 5 + abs(100 - measured.value) / 10 if are_efficiencies else abs(measured.value) / 10
        return assumed if measured.error is None else max(measured.error, assumed / 10)

    return abs(one.value - other.value) > 2 * hypot(error(one), error(other))
