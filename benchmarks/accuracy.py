"""The recipes on compounds that they have not seen: ExCorr's magnesium materials, and the ZE41 study."""

import csv
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks import home
from benchmarks.figures import Figure
from core.parallel import parallel_map
from core.progress import SILENT
from modelling.science import splits
from modelling.science.descriptors import solution
from modelling.science.learners import autoencoder
from modelling.science.validation import intervals, nested
from modelling.science.validation.nested import TrainingTable
from modelling.science.validation.recipes import RECIPES
from modelling.science.validation.scores import rmse

EXCORR = Path(__file__).resolve().parents[2] / "shared/data/excorr.csv"
MATERIALS, FOLDS, REPEATS = 11, 5, 3
PEER = "500-tree forest on RDKit descriptors"
BEST = RECIPES["best"]
CHEMISTRY = len(solution.NAMES)


@dataclass(frozen=True)
class Case:
    """Results at every concentration are scored. The table's first `compounds` rows are one for each compound."""

    table: TrainingTable
    compounds: int
    folds: Sequence[splits.Pair]

    @property
    def measured(self) -> np.ndarray:
        return self.table.y[self.held_out]

    @property
    def held_out(self) -> np.ndarray:
        return np.sort(np.concatenate([test for _, test in self.folds]))

    def alone(self) -> "Case":
        table, count = self.table, self.table.scored
        return replace(self, table=TrainingTable(table.x[:count], table.y[:count], table.groups[:count], count))

    def refolded(self, folds: int, seed: int) -> "Case":
        return replace(self, folds=splits.pairs(splits.at_random(self.table.groups[: self.table.scored], folds, seed)))


def _ours(case: Case) -> np.ndarray:
    return nested.held_out(case.table, case.folds, replace(BEST, in_validation={}), 0).predicted


def _forest(case: Case) -> np.ndarray:
    x, y = case.table.x[:, CHEMISTRY:-1], case.table.y
    predicted = np.zeros(len(y))
    for training, test in case.folds:
        predicted[test] = RandomForestRegressor(500, random_state=0).fit(x[training], y[training]).predict(x[test])
    return predicted[case.held_out]


def _spreads(case: Case) -> np.ndarray:
    """For each row, what training on its fold's other rows would have calibrated, by a validation of its own."""
    table, spreads = case.table, np.zeros(case.table.scored)
    for training, test in case.folds:
        rows = table.with_auxiliary(training)
        inner = TrainingTable(table.x[rows], table.y[rows], table.groups[rows], int((training < case.compounds).sum()))
        found = nested.held_out(inner, splits.pairs(splits.at_random(inner.groups[: inner.scored], 10, 0)), BEST, 0)
        spreads[test] = intervals.EFFICIENCY.spread(inner.y[found.rows], found.predicted)
    return spreads


def _case(assay: Any) -> Case:
    from modelling.services.datasets import freezing
    from modelling.services.features import preparing

    data = preparing.for_recipe(freezing.freeze(assay=assay), BEST, SILENT)
    own = sum(row.assay_id == assay.id for row in data.rows)
    return Case(replace(data.table(BEST), scored=own), len(data.scored), [])


def _mean_rmse(cases: Sequence[Case], predictions: Sequence[np.ndarray]) -> float:
    return fmean(rmse(case.measured, predicted) for case, predicted in zip(cases, predictions, strict=True))


def _materials() -> Iterator[Figure]:
    from django.db.models import Count

    from experiments.models import Assay

    with EXCORR.open(encoding="utf-8") as whole, (home.folder() / "mg.csv").open("w", encoding="utf-8") as part:
        header, *lines = csv.reader(whole)
        csv.writer(part).writerows([header, *(line for line in lines if line[header.index("BaseMaterial")] == "Mg")])
    home.manage("import_results", part.name)
    assays = list(Assay.objects.annotate(count=Count("results")).order_by("-count", "name")[:MATERIALS])
    cases = [case.refolded(FOLDS, seed) for case in map(_case, assays) for seed in range(REPEATS)]
    ours = list(parallel_map(_ours, cases))

    def by_material(predictions: Sequence[np.ndarray]) -> list[float]:
        starts = range(0, len(cases), REPEATS)
        return [_mean_rmse(cases[at : at + REPEATS], predictions[at : at + REPEATS]) for at in starts]

    errors, peer = by_material(ours), by_material(list(parallel_map(_forest, cases)))
    name, metric = f"{MATERIALS} magnesium materials", "geometric mean of RMSE"
    yield Figure(name, metric, geometric_mean(errors), PEER, geometric_mean(peer))
    yield Figure(name, "geometric mean of our RMSE over the forest's", geometric_mean(errors) / geometric_mean(peer))
    alone = by_material(list(parallel_map(_ours, [case.alone() for case in cases])))
    yield Figure(f"{name}, each without the others", metric, geometric_mean(alone), PEER, geometric_mean(peer))
    for assay, error, peer_error in zip(assays, errors, peer, strict=True):
        yield Figure(assay.material.name, "RMSE", error, PEER, peer_error)

    cases, ours = cases[::REPEATS], ours[::REPEATS]
    bounds = [intervals.EFFICIENCY.around(*both) for both in zip(ours, parallel_map(_spreads, cases), strict=True)]
    inside = [(low <= case.measured) & (case.measured <= high) for case, (low, high) in zip(cases, bounds, strict=True)]
    yield Figure(name, "% inside the 80 % interval", 100 * np.concatenate(inside).mean())
    yield Figure(name, "geometric mean of its width", geometric_mean(np.mean(high - low) for low, high in bounds))

    marked, sizes = [], []
    for case, predicted in zip(cases, ours, strict=True):
        own = slice(case.compounds)
        marked.append(autoencoder.outliers(case.table.x[own, :CHEMISTRY], case.table.groups[own], 0))
        sizes.append(np.abs(case.measured - predicted)[own] / rmse(case.measured[own], predicted[own]))
    unusual, size = np.concatenate(marked), np.concatenate(sizes)
    yield Figure("marked by the autoencoder", "% of compounds", 100 * unusual.mean())
    yield Figure("marked by the autoencoder", "RMSE over that of all compounds", float(rmse(size[unusual], 0)))


def _study() -> Iterator[Figure]:
    from experiments.services import study
    from modelling.services.datasets import freezing
    from modelling.services.training import validating

    assay = study.load_study("ze41")
    dataset, whole = freezing.freeze(assay=assay), _case(assay)
    blind = np.array([row.date is None for row in dataset.scored_rows])
    repeats = [whole.refolded(10, seed) for seed in range(5)]
    ds15 = [replace(whole, folds=[(np.flatnonzero(~blind), np.flatnonzero(blind))])]
    for name, cases, published in (("DS75", repeats, 64), ("DS15", ds15, 73)):
        alone = _mean_rmse(cases, list(parallel_map(_ours, [case.alone() for case in cases])))
        peer = _mean_rmse(cases, list(parallel_map(_forest, cases)))
        yield Figure(name, "RMSE", alone, PEER, peer)
        yield Figure(name, "RMSE", alone, "the paper, as published", published)
        if len(whole.table.y) > whole.table.scored:
            shared = _mean_rmse(cases, list(parallel_map(_ours, cases)))
            yield Figure(f"{name} with the other materials", "RMSE", shared, PEER, peer)

    measured = np.array([row.value for row in dataset.scored_rows])
    for name, recipe in RECIPES.items():
        predicted = np.array(list(validating.predictions(dataset, recipe, "random", 0, SILENT).values()))
        yield Figure(f"DS75 in one repeat, recipe {name}", "RMSE", float(rmse(measured, predicted)))
        yield Figure(f"DS75 in one repeat, recipe {name}", "% of signs right", 100 * np.mean(measured * predicted > 0))


def measure() -> Iterator[Figure]:
    home.empty()
    if EXCORR.exists():
        yield from _materials()
    else:
        print(f"The magnesium materials are skipped: they need {EXCORR}.", file=sys.stderr)
    yield from _study()
