"""Which features moved a prediction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from modelling.science.descriptors import solution, traits
from modelling.science.learners.solutions import Solutions

SHOWN = 3
# As a share of the training values' standard deviation.
SMALLEST_SHARE = 0.01
KNOWN = "its own earlier results"


@dataclass(frozen=True)
class Influence:
    feature: str
    points: float

    def __str__(self) -> str:
        return f"{self.feature} {self.points:+.0f}" if abs(self.points) >= 1 else f"{self.feature} {self.points:+.2g}"


def _largest(moves: np.ndarray, name: Callable[[int, int], str], spread: float) -> list[tuple[Influence, ...]]:
    """`name` takes a row and a column of the moves."""
    orders, least = np.argsort(-np.abs(moves), axis=1)[:, :SHOWN].tolist(), SMALLEST_SHARE * spread
    return [
        tuple(Influence(name(row, at), own[at]) for at in order if abs(own[at]) > least)
        for row, (own, order) in enumerate(zip(moves.tolist(), orders, strict=True))
    ]


def of_descriptors(
    learner: Any, x: np.ndarray, typical: np.ndarray, names: Sequence[str], spread: float
) -> list[tuple[Influence, ...]]:
    """For each row, the largest: its prediction, minus what it would be with one descriptor set to `typical`."""
    whole, moves = learner.predict(x), np.zeros(x.shape)
    for column in range(len(names)):
        plain = x.copy()
        plain[:, column] = typical[column]
        moves[:, column] = whole - learner.predict(plain)
    return _largest(moves, lambda row, column: names[column], spread)


def of_chemistry(process: Any, x: Solutions, typical: np.ndarray, spread: float) -> list[tuple[Influence, ...]]:
    """Likewise for each theme of the solution's chemistry, named by what the compound does or does not do."""
    by_chemistry, whole = process.medians(x)
    moves = []
    for names in solution.THEMES.values():
        plain = np.where(np.isin(solution.NAMES, names), typical, x.descriptors)
        moves.append(by_chemistry - process.medians(Solutions(plain, x.molar, x.assay, x.conditions))[0])
    themes = list(solution.THEMES)

    def name(row: int, column: int) -> str:
        return traits.in_words(themes[column], x.descriptors[row]) if column < len(themes) else KNOWN

    return _largest(np.column_stack([*moves, whole - by_chemistry]), name, spread)
