from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from rdkit import Chem

from experiments.services import study
from modelling.science.acquisition import strategies, water
from modelling.science.acquisition.strategies import STRATEGIES, Aim, Solutions
from modelling.science.descriptors import rdkit2d, solution

STUDY = study.published("ze41")
IE = np.array([row.ie for row in STUDY])


def describe(structures):
    molecules = map(Chem.MolFromSmiles, structures)
    return np.nan_to_num([[*solution.calculate(one), *rdkit2d.calculate(one), 0.05] for one in molecules])


@pytest.fixture(scope="module")
def x():
    return describe(row.smiles for row in STUDY)


def picks(strategy, count, tested, values, candidates, aim="inhibitors", target=0, pending=None, **more):
    given = Solutions(tested, candidates[:0] if pending is None else pending, candidates)
    inputs = SimpleNamespace(
        aim=Aim(aim, target), random=np.random.default_rng(0), values=values, solutions=lambda: given, **more
    )
    return list(islice(STRATEGIES[strategy].picks(inputs), count))


def test_exchem_draws_among_each_parents_five_nearest_before_any_other():
    table = np.random.default_rng(0).random((50, 3))
    table[7] = np.nan
    nothing = np.zeros((0, 1))
    drawn = picks("exchem", 99, nothing, np.zeros(3), nothing, similarities=lambda parents: table[:, parents])
    children = np.argsort(-table, axis=0)[: strategies.CHILDREN]
    first = drawn[: len(set(children.ravel()))]
    assert all(pick.candidate in children[:, pick.parent] for pick in first)
    assert sorted(pick.candidate for pick in drawn) == [at for at in range(50) if at != 7]


def test_bayesian_follows_the_aim(x):
    def found(aim, target=0):
        return IE[1::2][[pick.candidate for pick in picks("bayesian", 8, x[::2], IE[::2], x[1::2], aim, target)]]

    assert found("accelerators").mean() < IE.mean() - 40 < IE.mean() + 40 < found("inhibitors").mean()
    assert np.abs(found("target", -100) + 100).mean() < np.abs(IE[1::2] + 100).mean()


def test_near_twins_of_picks_and_of_pending_compounds_come_last(x):
    isomers = ["COc1ccc(O)c(C(=O)O)c1", "COc1ccc(C(=O)O)c(O)c1"]
    candidates = describe([*isomers, "CCCCN", "OCCO"])
    assert [pick.candidate in (0, 1) for pick in picks("bayesian", 9, x, IE, candidates)] == [True, False, False, True]
    assert picks("bayesian", 9, x, IE, candidates[1:], pending=candidates[:1])[-1].candidate == 0


def test_explore_prefers_the_unknown_and_passes_over_failed_descriptors(x):
    candidates = describe(["COc1ccc(O)c(C(=O)O)c1", "FC(F)(F)C(F)(F)S(=O)(=O)NP(=O)(O)O", "C"])
    candidates[2] = np.nan
    assert [pick.candidate for pick in picks("explore", 9, x, IE, candidates)] == [1, 0]


def test_exploit_ranks_by_the_model_and_offers_it_a_cheap_shortlist(x):
    def predictions(ranking):
        found = np.full(len(x[1::2]), np.nan)
        found[ranking()[:10]] = IE[1::2][ranking()[:10]]
        return found

    chosen = IE[1::2][
        [one.candidate for one in picks("exploit", 99, x[::2], IE[::2], x[1::2], predictions=predictions)]
    ]
    assert len(chosen) == 10 and chosen.tolist() == sorted(chosen, reverse=True) and chosen.mean() > IE.mean() + 40


def test_solubility_filter_passes_the_tested_compounds_and_stops_grease():
    margin = water.behaviour([row.smiles for row in STUDY], 7)[:, 0] - np.log10(0.05) + water.DOUBT
    assert (margin >= 0).mean() >= 0.9 and (margin[np.argsort(-IE)[:8]] >= 0).all()
    assert (water.behaviour(["c1ccc2cc3ccccc3cc2c1", "CCCCCCCCCCCCO", "Clc1ccc(Cl)cc1"], 7)[:, 0] < -2.3).all()


def test_solubility_follows_ph_for_acids_and_bases():
    structures = ["OC(=O)c1cccc2ccccc12", "NCCCCCCCCCC", "Cc1ccccc1"]
    assert np.sign(water.behaviour(structures, 12) - water.behaviour(structures, 2))[:, 0].tolist() == [1, -1, 0]
    assert water.behaviour(["CC(=O)Cl", "O=C1CCC(=O)O1", "CC(=O)OC", "ClCC(=O)O"], 7)[:, 1].tolist() == [1, 1, 0, 0]
