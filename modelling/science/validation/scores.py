from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike

HIGHEST_IE = 100.0
RESAMPLES = 500


@dataclass(frozen=True)
class Scores:
    n: int
    rmse: float
    mae: float
    q2: float | None
    spearman: float | None
    signs_right: float


@dataclass(frozen=True)
class Estimate(Scores):
    # By the name of each score that has one: its 95 % bootstrap interval.
    bounds: dict[str, list[float]]


def rmse(y: np.ndarray, guess: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(y - guess).mean(axis=-1))


def _q2(y: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Q² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)²."""
    return 1 - rmse(y, guess) ** 2 / np.where(np.ptp(y, axis=-1) > 0, y.var(axis=-1), np.nan)


def _spearman(y: np.ndarray, guess: np.ndarray) -> np.ndarray:
    from scipy.stats import rankdata

    one, other = (rankdata(values, axis=-1) - (values.shape[-1] + 1) / 2 for values in (y, guess))
    scale = np.sqrt(np.square(one).sum(axis=-1) * np.square(other).sum(axis=-1))
    return (one * other).sum(axis=-1) / np.where(scale > 0, scale, np.nan)


# Each works along the last axis, and gives NaN where it is undefined.
MEASURES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "rmse": rmse,
    "mae": lambda y, guess: np.abs(y - guess).mean(axis=-1),
    "q2": _q2,
    "spearman": _spearman,
    "signs_right": lambda y, guess: ((y > 0) == (guess > 0)).mean(axis=-1),
}


def _defined(value: np.ndarray) -> float | None:
    return None if np.isnan(value) else float(value)


def score(measured: ArrayLike, predicted: ArrayLike) -> Scores:
    y, guess = np.asarray(measured, dtype=float), np.asarray(predicted, dtype=float)
    found: dict = {name: _defined(measure(y, guess)) for name, measure in MEASURES.items()}
    return Scores(n=len(y), **found)


def shown(error: float | None) -> str:
    """With enough digits for an efficiency and for a logarithm."""
    if error is None:
        return "–"
    return f"{error:.1f}" if error >= 10 else f"{error:#.3g}"


def rank_correlation(one: np.ndarray, other: np.ndarray) -> float | None:
    return _defined(_spearman(one, other))


def _resamples(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(count, size=(RESAMPLES, count))


def _bounds(values: np.ndarray) -> list[float]:
    return list(np.nanquantile(values, [0.025, 0.975]).tolist())


def estimate(measured: ArrayLike, predicted: ArrayLike) -> Estimate:
    y, guess = np.asarray(measured, dtype=float), np.asarray(predicted, dtype=float)
    drawn = _resamples(len(y))
    found = {name: measure(y[drawn], guess[drawn]) for name, measure in MEASURES.items()}
    bounds = {name: _bounds(values) for name, values in found.items() if not np.isnan(values).all()}
    return Estimate(**asdict(score(y, guess)), bounds=bounds)


def rmse_gap_bounds(errors: np.ndarray, other_errors: np.ndarray) -> list[float]:
    """The 95 % bootstrap interval of one RMSE minus another, both over the same compounds."""
    drawn, exact = _resamples(len(errors)), np.zeros(1)
    return _bounds(rmse(errors[drawn], exact) - rmse(other_errors[drawn], exact))
