"""Cross-validation in which a held-out row has no say in features, scaling or weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.progress import SILENT, Progress
from modelling.validation.scores import HIGHEST_IE
from modelling.validation.splits import Pair


@dataclass(frozen=True)
class HeldOut:
    """For the rows that were scored: their predictions, and those of their training rows' mean."""

    rows: np.ndarray
    predicted: np.ndarray
    mean_only: np.ndarray


def held_out(
    x: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    folds: Sequence[Pair],
    columns: Sequence[Sequence[int]],
    make_learner: Callable[[], Any],
    progress: Progress = SILENT,
) -> HeldOut:
    """`columns` holds each fold's features, which must have been selected on its training rows alone."""
    predicted, mean_only = np.full((2, len(y)), np.nan)
    for done, ((training, test), chosen) in enumerate(zip(folds, columns, strict=True), 1):
        learner = make_learner().fit(x[:, chosen][training], y[training], groups[training])
        predicted[test] = np.minimum(learner.predict(x[:, chosen][test]), HIGHEST_IE)
        mean_only[test] = y[training].mean()
        progress(done / len(folds))
    rows = np.flatnonzero(~np.isnan(mean_only))
    return HeldOut(rows, predicted[rows], mean_only[rows])
