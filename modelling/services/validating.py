"""Scores a recipe on folds that contain its selection."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from core.progress import Progress
from modelling.learners import recipes
from modelling.learners.recipes import Recipe
from modelling.models import Dataset
from modelling.services import selection
from modelling.services.selection import Data
from modelling.validation import nested, scores, splits

SPLITS = ("random", "scaffold", "date")
MOST_SEEDS = 20


def validate(
    data: Data,
    folds: Sequence[splits.Pair],
    columns: Sequence[Sequence[int]],
    recipe: Recipe,
    seed: int,
    progress: Progress,
) -> dict[str, Any]:
    make = partial(recipes.learner, recipe.learner, seed=seed, **recipe.in_validation)
    found = nested.held_out(data.x, data.y, data.groups, folds, columns, make, progress.part(0, 1, "Validating"))
    measured = data.y[found.rows]
    return asdict(scores.score(measured, found.predicted)) | {
        "rmse_of_mean": scores.score(measured, found.mean_only).rmse,
        "half_width": scores.half_width(measured, found.predicted),
        "held_out": [[data.rows[at].id, float(value)] for at, value in zip(found.rows, found.predicted, strict=True)],
    }


def evaluate(dataset: Dataset, recipe: Recipe, split: str, seed: int, progress: Progress) -> dict[str, Any]:
    settings = replace(recipe.selection, seed=seed, seeds=min(recipe.selection.seeds, MOST_SEEDS))
    data = selection.prepare(list(dataset.rows.all()), settings, progress.part(0, 0.3))
    groups = [row.group for row in data.rows]
    if split == "scaffold":
        assignment = splits.by_scaffold([row.structure for row in data.rows], groups, settings.folds, seed)
    elif split == "date":
        assignment = splits.by_date([row.date for row in data.rows], groups, settings.folds)
    else:
        assignment = splits.at_random(groups, settings.folds, seed)
    folds = splits.pairs(assignment, forward_only=split == "date")
    ballot = selection.hold_vote(data, folds, settings, progress.part(0.3, 0.8))
    return validate(data, folds, ballot.by_fold, recipe, seed, progress.part(0.8, 1))
