"""Catches imported columns that are the target in disguise."""

import re

import numpy as np

from modelling.science.validation.scores import rank_correlation

FEWEST_ROWS = 10
_TARGET = re.compile(
    r"inhibit\w*[\s_]*(efficiency|power)|^(lin|log)?[\s_]?ie(?![a-z\d])|^power[\s_]*\(?db", re.IGNORECASE
)


def named_like_target(heading: str) -> bool:
    return bool(_TARGET.search(heading))


def tracks_target(column: np.ndarray, y: np.ndarray) -> bool:
    """Whether it orders the compounds as the target does, which any rescaling of the target would."""
    both = np.isfinite(column) & np.isfinite(y)
    return bool(both.sum() >= FEWEST_ROWS and abs(rank_correlation(column[both], y[both]) or 0) >= 0.98)
