"""Repeats the ZE41 paper's calculations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.progress import Progress
from experiments.services import study
from modelling.models import DatasetRow
from modelling.science.validation import recipes, scores
from modelling.science.validation.recipes import Selection
from modelling.services.features import preparing
from modelling.services.features.preparing import Data
from modelling.services.training import selection
from registry.chemistry import substances

HEADER = ("case", "ours", "published", "blind_labels_in_selection", "note")
# For the paper's own feature sets.
SHARE = {"fs60": 0.38, "fs15": 0.12, "fs75": 0.30}
BLIND_RMSE = {"fs60": 73, "fs15": 52, "fs75": 62}
OVERALL_RMSE = {"fs60": 67, "fs15": 80, "fs75": 67}
OVERLAP = {("fs60", "fs15"): 0, ("fs60", "fs75"): 3, ("fs15", "fs75"): 2}
CROSS_VALIDATED_RMSE = 64


@dataclass(frozen=True)
class Case:
    name: str
    ours: float
    published: float | None
    blind_labels_in_selection: bool = False
    note: str = ""


def _predictions(x: np.ndarray, y: np.ndarray, trains: np.ndarray, seed: int) -> np.ndarray:
    """A training row's comes from the networks of the fold that held it out; another row's from all networks."""
    learner = recipes.learner("networks", seed=seed).fit(x[trains], y[trains])
    predicted = learner.predict(x)
    predicted[trains] = learner.out_of_fold(x[trains])
    return predicted


def _rmse(measured: np.ndarray, predicted: np.ndarray) -> float:
    return round(scores.score(measured, predicted).rmse, 1)


def blind_test(seed: int) -> Iterator[Case]:
    """Trains on DS60 with the five published descriptors, and predicts DS15."""
    rows = study.published("ze41")
    x, y = np.array([row.descriptors for row in rows]), np.array([row.ie for row in rows])
    blind = np.array([row.subset == "DS15" for row in rows])
    predicted = _predictions(x, y, ~blind, seed)
    yield Case("blind_rmse_fs60", _rmse(y[blind], predicted[blind]), BLIND_RMSE["fs60"], note="Published descriptors.")
    yield Case("overall_rmse_fs60", _rmse(y, predicted), OVERALL_RMSE["fs60"], note="DS15 and DS60's held-out folds.")
    yield Case("blind_rmse_mean", _rmse(y[blind], np.full(blind.sum(), y[~blind].mean())), None, note="DS60's mean.")


def robustness(settings: Selection, progress: Progress) -> Iterator[Case]:
    """Selects on DS60, DS15 and DS75 from the open pool, and trains on DS60 with each of the three sets."""
    published = study.published("ze41")
    rows = [
        DatasetRow(name=row.name, structure=substances.analyse(row.smiles).parent.smiles, value=row.ie, group=row.name)
        for row in published
    ]
    data = preparing.prepare(rows, settings, progress.part(0, 0.25))
    blind = np.isin(data.groups, [row.name for row in published if row.subset == "DS15"])
    chosen = {}
    for step, (name, used) in enumerate({"fs60": ~blind, "fs15": blind, "fs75": blind | ~blind}.items(), 1):
        part = Data([row for row, use in zip(data.rows, used, strict=True) if use], data.names, data.x[used], [])
        tally, _ = selection.hold_vote(part, settings, progress.part(step / 4, (step + 1) / 4))
        chosen[name], runs = list(tally.groups[0][0]), tally.groups[0][1]
        leaks = name != "fs60"
        listed = " ".join(data.names[column] for column in chosen[name])
        yield Case(f"open_share_{name}", round(runs / tally.runs, 3), SHARE[name], leaks, listed)
        predicted = _predictions(data.x[:, chosen[name]], data.y, ~blind, settings.seed)
        yield Case(f"open_blind_rmse_{name}", _rmse(data.y[blind], predicted[blind]), BLIND_RMSE[name], leaks)
        yield Case(f"open_overall_rmse_{name}", _rmse(data.y, predicted), OVERALL_RMSE[name], leaks)
    for one, other in combinations(chosen, 2):
        yield Case(f"open_overlap_{one}_{other}", len({*chosen[one]} & {*chosen[other]}), OVERLAP[one, other], True)
    predicted = _predictions(data.x[:, chosen["fs75"]], data.y, blind | ~blind, settings.seed)
    note = "Cross-validated on DS75, with features chosen outside the folds."
    yield Case("open_ds75_rmse_fs75", _rmse(data.y, predicted), CROSS_VALIDATED_RMSE, True, note)
