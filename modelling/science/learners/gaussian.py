"""A Gaussian process over solutions and assays, which predicts for assay 0.

The covariance of two results is that of their solutions times the agreement of their assays.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve


@dataclass(frozen=True)
class Scatter:
    # As a share of an assay's variance.
    noise: float = 0.125
    # In standard deviations: the tail of accelerators is longer than a Gaussian's.
    largest_residual: float = 2.5
    # How much of the trend, and of a compound's peculiarity, is an assay's own however well it agrees with another.
    own_trend: float = 0.1
    own_peculiarity: float = 0.5


@dataclass(frozen=True)
class Posterior:
    """prediction = level · strength + trend @ trend_weights + peculiar @ peculiar_weights"""

    level: np.ndarray
    trend_weights: np.ndarray
    peculiar_weights: np.ndarray


def agreement(solution: np.ndarray, assay: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """The assays' correlations over the solutions that they share, shrunk where these are few."""
    values, present = np.zeros((2, solution.max() + 1, assay.max() + 1))
    values[solution, assay], present[solution, assay] = residual, 1
    squares, shared = np.square(values).T @ present, present.T @ present
    correlations = values.T @ values / np.sqrt(squares * squares.T + 1e-12) * shared / (shared + 3)
    np.fill_diagonal(correlations, 1)
    # Correlations over different solutions need not form a valid matrix.
    eigenvalues, vectors = np.linalg.eigh(correlations)
    valid = (vectors * np.maximum(eigenvalues, 0)) @ vectors.T
    return valid / np.sqrt(np.outer(valid.diagonal(), valid.diagonal()))


def posterior(
    trend: np.ndarray,
    peculiar: np.ndarray,
    strength: np.ndarray,
    solution: np.ndarray,
    assay: np.ndarray,
    y: np.ndarray,
    scatter: Scatter,
) -> Posterior:
    """The first three are by solution, and the next three by result."""
    strong = strength[solution]
    total = np.bincount(assay, strong**2) + 1e-12
    levels = np.bincount(assay, y * strong) / total
    residual = y - levels[assay] * strong
    scales = np.sqrt(np.bincount(assay, residual**2) / total) + 1e-9
    residual = np.clip(residual / scales[assay], -scatter.largest_residual, scatter.largest_residual)

    agreed = agreement(solution, assay, residual)
    links = [(1 - own) * agreed + own * np.eye(len(agreed)) for own in (scatter.own_trend, scatter.own_peculiarity)]
    covariance = np.diag(np.full(len(y), scatter.noise))
    for part, link in zip((trend, peculiar), links, strict=True):
        covariance += part[solution][:, solution] * link[assay][:, assay]
    duals = cho_solve(cho_factor(covariance, lower=True, overwrite_a=True, check_finite=False), residual)
    weights = (scales[0] * np.bincount(solution, link[0, assay] * duals, len(strength)) for link in links)
    return Posterior(levels[:1], *weights)
