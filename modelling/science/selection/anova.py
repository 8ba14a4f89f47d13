"""Keeps the columns with the highest F statistic in a regression on each column alone."""

import numpy as np


class Anova:
    """F = (n − 2) r² / (1 − r²) rises with r², so r² gives the same order."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        r = (_unit(x) * _unit(y[:, None])).sum(axis=0)
        # Rounded, so that a column ties with its copy in other units.
        self.scores = np.where(np.ptp(x, axis=0) > 0, np.round(r**2, 12), -1)

    def select(self, size: int, random: np.random.Generator, stop: np.ndarray) -> np.ndarray:
        return np.lexsort((random.random(len(self.scores)), self.scores))[-size:]


def _unit(columns: np.ndarray) -> np.ndarray:
    """Centred, and of length 1 unless constant."""
    # Scaled first, since the squares of some descriptors (Ipc) overflow.
    scaled = columns / np.maximum(np.abs(columns).max(axis=0), np.finfo(float).tiny)
    centred = scaled - scaled.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 0, lengths, 1)
