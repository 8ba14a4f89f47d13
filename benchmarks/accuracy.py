"""`best` on materials and compounds that it has not seen: ExCorr's magnesium materials, and the ZE41 study."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks import home, literature
from benchmarks.figures import Figure
from benchmarks.literature import Results
from core.parallel import parallel_map
from core.progress import SILENT
from modelling.science import splits
from modelling.science.validation.recipes import RECIPES
from modelling.science.validation.scores import rank_correlation, rmse

FIRST_RESULTS, DRAWS, FOLDS = 10, 30, 5
BEST = RECIPES["best"]
FORESTS = ("500-tree forest on RDKit descriptors", "500-tree forest on our descriptors and the dose")


def _predicted(data: Results, material: int, training: np.ndarray, asked: np.ndarray) -> np.ndarray:
    x = data.seen_from(material)
    return BEST.scale.capped(BEST.new_learner(0).fit(x[training], data.y[training]).predict(x[asked]))


def _as_new_material(data: Results, material: int) -> tuple[float, ...]:
    """The rank correlation with no results; and with ten, the RMSE, that of their mean, and the rank correlation."""
    own, others, scores = data.own(material), data.others(material), []
    for seed in range(DRAWS):
        first, rest = np.split(np.random.default_rng(seed).permutation(own), [FIRST_RESULTS])
        found, measured = _predicted(data, material, np.r_[first, others], rest), data.y[rest]
        scores.append((rmse(measured, found), rmse(measured, data.y[first].mean()), rank_correlation(measured, found)))
    return rank_correlation(data.y[own], _predicted(data, material, others, own)) or 0, *np.mean(scores, axis=0)


def _on_new_compounds(data: Results, rdkit: np.ndarray, folds: Sequence[np.ndarray], material: int) -> list[float]:
    """Our RMSE and each forest's. A fold marks rows that leave every assay."""
    own, measured, found = data.x.assay == material + 1, [], []
    for left_out in folds:
        asked, training = own & left_out, own & ~left_out
        tables = (rdkit, np.c_[data.x.descriptors, np.log10(data.x.molar)])
        forests = (
            RandomForestRegressor(500, random_state=0).fit(x[training], data.y[training]).predict(x[asked])
            for x in tables
        )
        found.append([_predicted(data, material, np.flatnonzero(~left_out), np.flatnonzero(asked)), *forests])
        measured.append(data.y[asked])
    return list(rmse(np.concatenate(measured), np.hstack(found)))


def _folds(data: Results, count: int) -> list[np.ndarray]:
    assignment = splits.at_random(data.skeletons.tolist(), count, 0)
    return [assignment == fold for fold in range(count)]


def _materials(assays: Sequence[Any]) -> Iterator[Figure]:
    data, everyone = Results.of(assays), range(len(assays))
    scores = np.array(list(parallel_map(partial(_as_new_material, data), everyone)))
    for name, members in literature.groups_of(assays).items():
        without, error, of_mean, with_ten = scores[members].T
        case = f"new material with ten results, {name}"
        yield Figure(case, "geometric mean of RMSE", geometric_mean(error), "their mean", geometric_mean(of_mean))
        yield Figure(case, "geometric mean of our RMSE over their mean's", geometric_mean(error / of_mean))
        yield Figure(case, "mean Spearman", with_ten.mean())
        yield Figure(f"new material without results, {name}", "mean Spearman", without.mean())
    for assay, (_, error, of_mean, _) in zip(assays, scores, strict=True):
        yield Figure(f"{assay.material.alloy} with ten results", "RMSE", error, "their mean", of_mean)

    rdkit, set_aside = data.rdkit_descriptors(), np.array(list(map(literature.is_set_aside, data.skeletons)))
    for name, folds in (("the fifth set aside", [set_aside]), (f"all, in {FOLDS} folds", _folds(data, FOLDS))):
        errors = np.array(list(parallel_map(partial(_on_new_compounds, data, rdkit, folds), everyone)))
        ours, *forests = map(geometric_mean, errors.T)
        for peer, error in zip(FORESTS, forests, strict=True):
            yield Figure(f"new compounds, {name}", "geometric mean of RMSE", ours, peer, error)


def _through_the_product(assay: Any, asked: Sequence[Any]) -> list[tuple[bool, bool]]:
    """Trains on the assay as it stands. For each result: whether it is in the domain, and inside its interval."""
    from modelling.kinds.compounds.domain import CompoundQuery
    from modelling.services.datasets import freezing
    from modelling.services.training import fitting, predicting, validating

    dataset = freezing.freeze(assay=assay)
    model = fitting.fit(dataset, validating.data_for(dataset, BEST, SILENT), BEST, 0, SILENT)
    model.resolved_recipe = BEST
    found = predicting.predict(model, [CompoundQuery(one.compound.smiles, one.concentration_M) for one in asked])
    return [(bool(ours.in_domain), ours.low <= one.value <= ours.high) for ours, one in zip(found, asked, strict=True)]


def _intervals(assays: Sequence[Any]) -> Iterator[Figure]:
    """Results are taken out of the lab for each case, and come back with the end of its transaction."""
    from django.db import transaction

    from experiments.models import Result

    usable = list(Result.objects.filter(value__lte=100, is_mixture=False).select_related("compound").order_by("id"))
    cases: dict[str, list[tuple[bool, bool]]] = {"new compounds": [], "new material with ten results": []}
    for assay in assays:
        own = [one for one in usable if one.assay_id == assay.id]
        later = [own[at] for at in np.random.default_rng(0).permutation(len(own))[FIRST_RESULTS:]]
        new = [one for one in usable if literature.is_set_aside(one.compound.skeleton)]
        for found, removed in zip(cases.values(), (new, later), strict=True):
            with transaction.atomic():
                Result.objects.filter(id__in=[one.id for one in removed]).delete()
                found += _through_the_product(assay, [one for one in removed if one.assay_id == assay.id])
                transaction.set_rollback(True)
    for name, found in cases.items():
        in_domain, inside = np.array(found).T
        for where, rows in (("inside", in_domain), ("outside", ~in_domain)):
            case = f"{name}, {rows.sum()} results {where} the domain"
            yield Figure(case, "% inside the 80 % interval", 100 * inside[rows].mean())


def _study() -> Iterator[Figure]:
    """ZE41 alone, without the other materials."""
    from experiments.services import study
    from modelling.services.datasets import freezing
    from modelling.services.training import validating

    assay = study.load_study("ze41")
    data, dataset = Results.of([assay]), freezing.freeze(assay=assay)
    blind = np.array([row.date is None for row in dataset.scored_rows])
    for name, folds, published in (("DS75", _folds(data, 10), 64), ("DS15", [blind], 73)):
        ours, *forests = _on_new_compounds(data, data.rdkit_descriptors(), folds, 0)
        for peer, error in zip((*FORESTS, "the paper, as published"), (*forests, published), strict=True):
            yield Figure(name, "RMSE", ours, peer, error)
    measured = np.array([row.value for row in dataset.scored_rows])
    for name, recipe in RECIPES.items():
        if name != "best":
            predicted = np.array(list(validating.predictions(dataset, recipe, "random", 0, SILENT).values()))
            yield Figure(f"DS75, recipe {name}", "RMSE", float(rmse(measured, predicted)))


def measure() -> Iterator[Figure]:
    home.empty()
    if literature.EXCORR.exists():
        assays = literature.magnesium()
        yield from _materials(assays)
        yield from _intervals(assays)
    else:
        print(f"The magnesium materials are skipped: they need {literature.EXCORR}.", file=sys.stderr)
    yield from _study()
