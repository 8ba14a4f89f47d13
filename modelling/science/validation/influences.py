"""Which features moved a prediction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

SHOWN = 3
SMALLEST_POINTS = 0.5


@dataclass(frozen=True)
class Influence:
    feature: str
    points: float

    def __str__(self) -> str:
        return f"{self.feature} {self.points:+.0f}"


def influences(
    predict: Callable[[np.ndarray], np.ndarray], x: np.ndarray, typical: np.ndarray, themes: Mapping[str, Sequence[int]]
) -> list[tuple[Influence, ...]]:
    """For each row, the largest: its prediction, minus what it would be with one theme's columns set to `typical`."""
    whole, names = predict(x), list(themes)
    moves = np.zeros((len(x), len(themes)))
    for at, columns in enumerate(themes.values()):
        plain = x.copy()
        plain[:, columns] = typical[columns]
        moves[:, at] = whole - predict(plain)
    return [
        tuple(Influence(names[at], float(row[at])) for at in order if abs(row[at]) >= SMALLEST_POINTS)
        for row, order in zip(moves, np.argsort(-np.abs(moves), axis=1)[:, :SHOWN], strict=True)
    ]
