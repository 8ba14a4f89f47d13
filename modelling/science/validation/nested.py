"""Cross-validation in which a held-out compound has no say in features, scaling, tuning or weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.progress import SILENT, Progress
from modelling.science.learners.solutions import Solutions
from modelling.science.selection.vote import Tally
from modelling.science.splits import Pair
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
    # Whether a group that is left out of its own assay stays in the related ones.
    keeps_related: bool = False

    def with_auxiliary(self, training: np.ndarray) -> np.ndarray:
        """Adds the auxiliary rows, but for those of the groups that `training` leaves out."""
        left_out = np.delete(self.groups[: self.scored], training)
        stays = ~np.isin(self.groups[self.scored :], left_out)
        if self.keeps_related:
            stays |= self.x.assay[self.scored :] > 0
        return np.append(training, self.scored + np.flatnonzero(stays))

    def related_medians(self, rows: np.ndarray, asked: np.ndarray) -> np.ndarray:
        """For each that is asked: the median of its compound's results in the related assays among these rows.

        They are those at the nearest concentration. For a compound that has none, it is the median of all.
        """
        related = rows[self.x.assay[rows] > 0] if isinstance(self.x, Solutions) else rows[:0]
        found = np.full(len(asked), np.median(self.y[related]) if len(related) else np.nan)
        for at, row in enumerate(asked if self.keeps_related else ()):
            if len(same := related[self.groups[related] == self.groups[row]]):
                decades = np.abs(np.log10(self.x.molar[same] / self.x.molar[row]))
                found[at] = np.median(self.y[same[decades <= decades.min() + 0.1]])
        return found


@dataclass(frozen=True)
class HeldOut:
    """For the rows that were scored: their predictions, their training rows' mean, and their members' quartiles."""

    rows: np.ndarray
    predicted: np.ndarray
    mean_only: np.ndarray
    boxes: np.ndarray
    # Both have NaN where there are none: the learner's own intervals, and the related assays' medians.
    intervals: np.ndarray
    related_only: np.ndarray


def held_out(
    table: TrainingTable, folds: Sequence[Pair], recipe: Recipe, seed: int, progress: Progress = SILENT
) -> HeldOut:
    columns: list[Any] = [slice(None)] * len(folds)
    if recipe.selection:
        choices = recipe.selection.choose(table.x, table.y, [rows for rows, _ in folds], progress.part(0, 0.5))
        columns = [list(Tally.of(runs, table.x.shape[1]).groups[0][0]) for runs in choices]
        progress = progress.part(0.5, 1)
    predicted, mean_only, related_only = np.full((3, table.scored), np.nan)
    boxes, intervals = np.zeros((table.scored, 5)), np.full((table.scored, 2), np.nan)
    for done, ((training, test), chosen) in enumerate(zip(folds, columns, strict=True), 1):
        x, rows = table.x[:, chosen] if recipe.selection else table.x, table.with_auxiliary(training)
        learner = recipe.new_learner(seed, **recipe.in_validation)
        learner.fit(x[rows], table.y[rows], table.groups[rows])
        found = learner.predict_fully(x[test])
        predicted[test], boxes[test] = recipe.scale.capped(found.values), recipe.scale.capped(found.boxes)
        if found.intervals is not None:
            intervals[test] = recipe.scale.capped(found.intervals)
        mean_only[test], related_only[test] = table.y[training].mean(), table.related_medians(rows, test)
        progress(done / len(folds))
    rows = np.flatnonzero(~np.isnan(mean_only))
    return HeldOut(rows, predicted[rows], mean_only[rows], boxes[rows], intervals[rows], related_only[rows])
