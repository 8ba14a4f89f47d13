"""Scores a recipe on folds that contain its selection."""

from dataclasses import replace

import numpy as np

from core.progress import Progress
from modelling.learners.recipes import Recipe
from modelling.models import Dataset
from modelling.services import preparing
from modelling.services.preparing import Data
from modelling.validation import nested, report, splits
from modelling.validation.nested import Table
from modelling.validation.report import Report

SPLITS = {
    "random": "random: compounds like those measured",
    "scaffold": "scaffold: compounds with new ring systems",
    "date": "date: later results from earlier ones",
}
FOLDS = 10


def _divided(dataset: Dataset, data: Data, recipe: Recipe, split: str, seed: int) -> tuple[Table, list[splits.Pair]]:
    """The folds are drawn on the whole dataset, so that recipes share them even where one cannot take a compound."""
    rows = list(dataset.rows.all())
    groups = [row.group for row in rows]
    if split == "scaffold":
        groups = splits.scaffolds_of([row.structure for row in rows], groups)
    scored = groups[: dataset.size]
    if split == "date":
        assignment = splits.by_date([row.date for row in rows[: dataset.size]], scored, FOLDS)
    else:
        assignment = splits.at_random(scored, FOLDS, seed)
    place = {row.id: at for at, row in enumerate(rows)}
    taken = [place[row.id] for row in data.rows]
    table = replace(data.table(recipe), groups=np.array(groups)[taken])
    return table, splits.pairs(assignment[taken[: table.scored]], forward_only=split == "date")


def validate(
    dataset: Dataset, data: Data, recipe: Recipe, split: str, seed: int, progress: Progress, *, curve: bool = True
) -> Report:
    table, folds = _divided(dataset, data, recipe, split, seed)
    ids = [row.id for row in data.rows]
    found = report.report(table, ids, split, folds, recipe, seed, progress.part(0, 0.75 if curve else 1))
    earlier = report.smaller_runs(table, folds, recipe, seed, progress.part(0.75, 1)) if curve else []
    return replace(found, curve=earlier + found.curve)


def evaluate(dataset: Dataset, recipe: Recipe, split: str, seed: int, progress: Progress) -> Report:
    data = preparing.for_recipe(dataset, recipe, progress.part(0, 0.3))
    return validate(dataset, data, recipe.seeded(seed), split, seed, progress.part(0.3, 1), curve=False)


def predictions(dataset: Dataset, recipe: Recipe, split: str, seed: int, progress: Progress) -> dict[int, float]:
    """Only the held-out predictions, by the id of the dataset's row."""
    data = preparing.for_recipe(dataset, recipe, progress.part(0, 0.3))
    table, folds = _divided(dataset, data, recipe, split, seed)
    found = nested.held_out(table, folds, recipe.voting_at_most(report.MOST_SEEDS), seed, progress.part(0.3, 1))
    return {data.rows[at].id: float(value) for at, value in zip(found.rows, found.predicted, strict=True)}
