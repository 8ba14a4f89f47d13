"""All that validation says about a recipe on a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from core.progress import Progress
from modelling.science.splits import Pair
from modelling.science.validation import nested, scores
from modelling.science.validation.nested import TrainingTable
from modelling.science.validation.recipes import Recipe
from modelling.science.validation.scores import Estimate

# Runs of the vote in each fold: for the figures themselves, and for the shuffled run and the learning curve.
MOST_SEEDS = 20
MOST_SEEDS_BESIDE = 3
CURVE_SHARES = (0.25, 0.5)
FEWEST_TO_LEARN_FROM = 4


@dataclass(frozen=True)
class Point:
    """One held-out row. `box` holds the least, the quartiles and the greatest of the members' predictions."""

    row: int
    predicted: float
    box: list[float]
    # From a learner that has intervals of its own. Otherwise the validation's `spread` gives it.
    interval: list[float] | None = None


@dataclass(frozen=True)
class Validation(Estimate):
    split: str
    mean: Estimate
    spread: float
    width: float
    held_out: list[Point]
    # Pairs of a row and its fold, which is −1 if it only ever trains.
    fold_of_row: list[list[int]]
    # The share of results inside the learner's own intervals, and the scores of the related assays' median.
    coverage: float | None = field(default=None, kw_only=True)
    related: Estimate | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Report(Validation):
    """The validation that a model is judged by."""

    shuffled: Estimate
    # The mean number of training rows, and the RMSE that they give.
    curve: list[list[float]]
    # Those on other splits, and why any is missing.
    beside: list[Validation]
    notes: list[str]

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Report":
        def revived(one: Mapping[str, Any]) -> dict[str, Any]:
            estimates = {name: Estimate(**one[name]) for name in ("mean", "shuffled", "related") if one.get(name)}
            return {**one, **estimates, "held_out": [Point(**point) for point in one["held_out"]]}

        return replace(cls(**revived(stored)), beside=[Validation(**revived(one)) for one in stored["beside"]])

    @property
    def validations(self) -> list[Validation]:
        """In the tutorial's order: random, transformation, solvent."""
        return sorted([self, *self.beside], key=lambda one: (one.split != "random", one.split == "solvent"))


def validation(
    table: TrainingTable,
    ids: Sequence[int],
    split: str,
    folds: Sequence[Pair],
    recipe: Recipe,
    seed: int,
    progress: Progress,
) -> Validation:
    """`ids` name the table's rows in it."""
    validating = progress.part(0, 1, f"Validating on the {split} split")
    found = nested.held_out(table, folds, recipe.voting_at_most(MOST_SEEDS), seed, validating)
    measured = table.y[found.rows]
    spread = recipe.scale.spread(measured, found.predicted)
    has_own = np.isfinite(found.intervals).all()
    low, high = found.intervals.T if has_own else recipe.scale.around(found.predicted, spread)
    intervals = found.intervals.tolist() if has_own else [None] * len(low)
    points = zip(found.rows, found.predicted.tolist(), found.boxes.round(2).tolist(), intervals, strict=True)
    # The last fold that leaves a row out is its own, since a split by date leaves out all later ones too.
    fold_of = np.full(table.scored, -1)
    for fold, (training, _) in enumerate(folds):
        fold_of[np.delete(np.arange(table.scored), training)] = fold
    return Validation(
        **asdict(scores.estimate(measured, found.predicted)),
        split=split,
        mean=scores.estimate(measured, found.mean_only),
        spread=spread,
        width=float(np.mean(high - low)),
        held_out=[Point(ids[at], value, box, interval) for at, value, box, interval in points],
        coverage=float(np.mean((low <= measured) & (measured <= high))) if has_own else None,
        related=scores.estimate(measured, found.related_only) if np.isfinite(found.related_only).all() else None,
        fold_of_row=[[ids[at], fold] for at, fold in enumerate(fold_of.tolist())],
    )


def report(
    table: TrainingTable,
    ids: Sequence[int],
    split: str,
    folds: Sequence[Pair],
    recipe: Recipe,
    seed: int,
    progress: Progress,
) -> Report:
    """Its learning curve has only the last point."""
    found = validation(table, ids, split, folds, recipe, seed, progress.part(0, 0.6))
    mixed = table.y.copy()
    # A stream of its own, since the seed alone would repeat the permutation that drew the folds.
    np.random.default_rng([seed, 1]).shuffle(mixed[: table.scored])
    shuffling = progress.part(0.6, 1, "Validating on shuffled results")
    by_chance = nested.held_out(
        replace(table, y=mixed), folds, recipe.voting_at_most(MOST_SEEDS_BESIDE), seed, shuffling
    )
    shuffled = scores.estimate(mixed[by_chance.rows], by_chance.predicted)
    return Report(**vars(found), shuffled=shuffled, curve=[[_training_size(folds), found.rmse]], beside=[], notes=[])


def smaller_runs(
    table: TrainingTable, folds: Sequence[Pair], recipe: Recipe, seed: int, progress: Progress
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
