"""Cross-validation in which a held-out compound has no say in features, scaling, tuning or weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.progress import SILENT, Progress
from modelling.science.selection.vote import Tally
from modelling.science.splits import Pair
from modelling.science.validation import recipes
from modelling.science.validation.recipes import Recipe


@dataclass(frozen=True)
class TrainingTable:
    """The first `scored` rows are the ones that folds divide. The rest are auxiliary."""

    # An array of descriptors, or `Solutions`.
    x: Any
    y: np.ndarray
    # Rows with one label leave together: a compound's key without stereo, its scaffold, or a transformation.
    groups: np.ndarray
    scored: int

    def with_auxiliary(self, training: np.ndarray) -> np.ndarray:
        """Adds the auxiliary rows, but for those of the groups that `training` leaves out."""
        left_out = np.delete(self.groups[: self.scored], training)
        return np.append(training, self.scored + np.flatnonzero(~np.isin(self.groups[self.scored :], left_out)))


@dataclass(frozen=True)
class HeldOut:
    """For the rows that were scored: their predictions, their training rows' mean, and their members' quartiles."""

    rows: np.ndarray
    predicted: np.ndarray
    mean_only: np.ndarray
    boxes: np.ndarray


def held_out(
    table: TrainingTable, folds: Sequence[Pair], recipe: Recipe, seed: int, progress: Progress = SILENT
) -> HeldOut:
    columns: list[Any] = [slice(None)] * len(folds)
    if recipe.selection:
        choices = recipe.selection.choose(table.x, table.y, [rows for rows, _ in folds], progress.part(0, 0.5))
        columns = [list(Tally.of(runs, table.x.shape[1]).groups[0][0]) for runs in choices]
        progress = progress.part(0.5, 1)
    predicted, mean_only = np.full((2, table.scored), np.nan)
    boxes = np.zeros((table.scored, 5))
    for done, ((training, test), chosen) in enumerate(zip(folds, columns, strict=True), 1):
        x, rows = table.x[:, chosen] if recipe.selection else table.x, table.with_auxiliary(training)
        learner = recipes.learner(recipe.learner, seed=seed, **recipe.in_validation)
        learner.fit(x[rows], table.y[rows], table.groups[rows])
        predicted[test], boxes[test] = map(recipe.scale.capped, learner.predict_with_boxes(x[test]))
        mean_only[test] = table.y[training].mean()
        progress(done / len(folds))
    rows = np.flatnonzero(~np.isnan(mean_only))
    return HeldOut(rows, predicted[rows], mean_only[rows], boxes[rows])
