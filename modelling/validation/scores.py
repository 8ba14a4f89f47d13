from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

COVERAGE = 0.8
HIGHEST_IE = 100.0


@dataclass(frozen=True)
class Scores:
    n: int
    rmse: float
    mae: float
    q2: float | None
    spearman: float | None
    signs_right: float


def score(measured: ArrayLike, predicted: ArrayLike) -> Scores:
    """Q² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)²."""
    y, guess = np.asarray(measured, dtype=float), np.asarray(predicted, dtype=float)
    squared = float(np.mean((y - guess) ** 2))
    return Scores(
        n=len(y),
        rmse=squared**0.5,
        mae=float(np.mean(np.abs(y - guess))),
        q2=1 - squared / float(y.var()) if np.ptp(y) else None,
        spearman=rank_correlation(y, guess),
        signs_right=float(np.mean((y > 0) == (guess > 0))),
    )


def rank_correlation(one: np.ndarray, other: np.ndarray) -> float | None:
    from scipy.stats import spearmanr

    return float(spearmanr(one, other).statistic) if np.ptp(one) and np.ptp(other) else None


def half_width(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Of an 80 % interval: the conformal quantile of the held-out errors."""
    errors = np.sort(np.abs(measured - predicted))
    return float(errors[min(ceil((len(errors) + 1) * COVERAGE), len(errors)) - 1])
