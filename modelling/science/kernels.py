"""Distances and covariances that several Gaussian processes share."""

import numpy as np


def rms_distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Between each row of one and each of the other: the root of the mean squared difference over the columns."""
    if not one.size or not other.size:
        return np.zeros((len(one), len(other)))
    squares = np.vecdot(one, one)[:, None] + np.vecdot(other, other) - 2 * one @ other.T
    return np.sqrt(np.maximum(squares, 0) / one.shape[1])


def matern(distance: np.ndarray) -> np.ndarray:
    """Of order 3/2: (1 + d)·exp(−d)."""
    return (1 + distance) * np.exp(-distance)


def distinct_rows(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each different row first stands, and which of them each row is."""
    numbers: dict[bytes, int] = {}
    which = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in x], int)
    return np.unique(which, return_index=True)[1], which
