"""All that validation says about a recipe on a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from core.progress import Progress
from modelling.learners.recipes import Recipe
from modelling.validation import intervals, nested, scores
from modelling.validation.nested import Table
from modelling.validation.scores import Estimate
from modelling.validation.splits import Pair

# Runs of the vote in each fold: for the figures themselves, and for the shuffled run and the learning curve.
MOST_SEEDS = 20
MOST_SEEDS_BESIDE = 3
CURVE_SHARES = (0.25, 0.5)
FEWEST_TO_LEARN_FROM = 4


@dataclass(frozen=True)
class Point:
    """One held-out compound. `box` holds the least, the quartiles and the greatest of the members' predictions."""

    row: int
    predicted: float
    box: list[float]


@dataclass(frozen=True)
class Report(Estimate):
    split: str
    mean: Estimate
    shuffled: Estimate
    spread: float
    width: float
    held_out: list[Point]
    # Pairs of a row and its fold, which is −1 if it only ever trains.
    fold_of_row: list[list[int]]
    # The mean number of training compounds, and the RMSE that they give.
    curve: list[list[float]]

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Report":
        parts: dict[str, Any] = {name: Estimate(**stored[name]) for name in ("mean", "shuffled")}
        return cls(**{**stored, **parts, "held_out": [Point(**point) for point in stored["held_out"]]})


def report(
    table: Table, ids: Sequence[int], split: str, folds: Sequence[Pair], recipe: Recipe, seed: int, progress: Progress
) -> Report:
    """`ids` name the table's rows in the report. Its learning curve has only the last point."""
    found = nested.held_out(table, folds, recipe.voting_at_most(MOST_SEEDS), seed, progress.part(0, 0.6, "Validating"))
    measured = table.y[found.rows]

    mixed = table.y.copy()
    # A stream of its own, since the seed alone would repeat the permutation that drew the folds.
    np.random.default_rng([seed, 1]).shuffle(mixed[: table.scored])
    shuffling = progress.part(0.6, 1, "Validating on shuffled results")
    by_chance = nested.held_out(
        replace(table, y=mixed), folds, recipe.voting_at_most(MOST_SEEDS_BESIDE), seed, shuffling
    )

    ours, spread = scores.estimate(measured, found.predicted), intervals.spread(measured, found.predicted)
    low, high = intervals.around(found.predicted, spread)
    points = zip(found.rows, found.predicted.tolist(), found.boxes.round(1).tolist(), strict=True)
    fold_of = {at: fold for fold, (_, test) in enumerate(folds) for at in test.tolist()}
    return Report(
        **asdict(ours),
        split=split,
        mean=scores.estimate(measured, found.mean_only),
        shuffled=scores.estimate(mixed[found.rows], by_chance.predicted),
        spread=spread,
        width=float(np.mean(high - low)),
        held_out=[Point(ids[at], value, box) for at, value, box in points],
        fold_of_row=[[ids[at], fold_of.get(at, -1)] for at in range(table.scored)],
        curve=[[_training_size(folds), ours.rmse]],
    )


def smaller_runs(
    table: Table, folds: Sequence[Pair], recipe: Recipe, seed: int, progress: Progress
) -> list[list[float]]:
    """The learning curve's earlier points: the same held-out rows, predicted from a share of the groups."""
    random = np.random.default_rng(seed)
    orders = [random.permutation(np.unique(table.groups[training])) for training, _ in folds]
    shares = [share for share in CURVE_SHARES if share * min(map(len, orders)) >= FEWEST_TO_LEARN_FROM]
    points = []
    for done, share in enumerate(shares):
        fewer = [
            (training[np.isin(table.groups[training], order[: round(share * len(order))])], test)
            for (training, test), order in zip(folds, orders, strict=True)
        ]
        part = progress.part(done / len(shares), (done + 1) / len(shares), "Drawing the learning curve")
        found = nested.held_out(table, fewer, recipe.voting_at_most(MOST_SEEDS_BESIDE), seed, part)
        points.append([_training_size(fewer), float(scores.rmse(table.y[found.rows], found.predicted))])
    return points


def _training_size(folds: Sequence[Pair]) -> float:
    return float(np.mean([len(training) for training, _ in folds]))
