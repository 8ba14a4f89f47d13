from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from rdkit import Chem

from experiments.services import study
from modelling.science.acquisition import strategies, water
from modelling.science.acquisition.aims import Aim, unbeaten
from modelling.science.acquisition.outlook import Goal
from modelling.science.acquisition.strategies import STRATEGIES, Offers
from modelling.science.descriptors import solution
from modelling.science.learners.pooled.learner import PooledProcess
from modelling.science.learners.solutions import Solutions

STUDY = study.published("ze41")
IE = np.array([row.ie for row in STUDY])


def describe(structures):
    molecules = map(Chem.MolFromSmiles, structures)
    return np.array(list(map(solution.calculate, molecules)))


@pytest.fixture(scope="module")
def x():
    return describe(row.smiles for row in STUDY)


def picks(strategy, count, tested, values, candidates, aim="inhibitors", target=0, pending=(), assay=0, **more):
    def offers():
        process = PooledProcess().fit(Solutions.of(tested, 0.05, assay=assay), values)
        goal = Goal(process, Aim(aim, target), Solutions.of(np.array([*pending, *candidates]), 0.05))
        return Offers([goal], np.r_[[-1] * len(pending), : len(candidates)].astype(int))

    given = {"on_shelf": np.zeros(len(candidates), bool), "affordable": lambda: np.ones(len(candidates), bool)} | more
    inputs = SimpleNamespace(
        aim=Aim(aim, target), random=np.random.default_rng(0), tested_count=len(values), count=count, offers=offers
    )
    vars(inputs).update(given)
    return list(islice(STRATEGIES[strategy].picks(inputs), count))


def test_panel_takes_the_compounds_on_which_the_related_assays_differ(x):
    other = IE.copy()
    other[[5, 17, 40]] = np.where(IE[[5, 17, 40]] > -50, -400, 90)
    chosen = picks("panel", 3, np.vstack([x, x]), np.r_[IE, other], x, assay=np.repeat([1, 2], len(x)))
    assert len({pick.candidate for pick in chosen} & {5, 17, 40}) >= 2


def test_no_group_fills_a_batch_and_a_bottle_on_the_shelf_is_preferred(x):
    chains = ["C" * length for length in range(1, 11)]
    nitro = [f"OC(=O)c1cc({chain})cc([N+](=O)[O-])c1{more}" for chain in chains for more in ("", "C(=O)O")]
    others = describe([*nitro, *(chain + end for chain in chains for end in ("O", "C(=O)O", "C(N)=O"))])
    assert sum(pick.candidate < len(nitro) for pick in picks("bayesian", 20, x, IE, others)) <= 5
    pair = describe(["OC(=O)c1cccc(CC)c1", "OC(=O)c1ccc(CC)cc1"])
    assert [picks("bayesian", 1, x, IE, pair, on_shelf=shelf)[0].candidate for shelf in np.eye(2) > 0] == [0, 1]


def test_unbeaten_rows_are_the_pareto_front():
    assert unbeaten(np.array([[1, 3], [2, 2], [1, 2], [3, 1]])).tolist() == [True, True, False, True]


@pytest.mark.parametrize("count", [3, 50, 600])
def test_exchem_draws_among_each_parents_five_nearest_before_any_other(count):
    random, compared, nothing = np.random.default_rng(0), [], np.zeros((0, 1))
    table = random.random((count, 3))
    rough = table + random.normal(0, 0.01, table.shape)
    table[1] = np.nan

    def similarities(candidates, parents):
        compared.extend(candidates)
        return table[candidates][:, parents]

    given = {"similarities": similarities, "rough_similarities": lambda parents: rough[:, parents]}
    picks("exchem", 2, nothing, np.zeros(3), nothing, **given)
    assert len(compared) <= 150
    drawn = picks("exchem", 999, nothing, np.zeros(3), nothing, **given)
    children = np.argsort(-table, axis=0)[: strategies.CHILDREN]
    first = drawn[: len(set(children.ravel()) - {1})]
    assert all(pick.candidate in children[:, pick.parent] for pick in first)
    assert sorted(pick.candidate for pick in drawn) == [at for at in range(count) if at != 1]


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


def test_explore_prefers_the_unknown(x):
    candidates = describe(["COc1ccc(O)c(C(=O)O)c1", "FC(F)(F)C(F)(F)S(=O)(=O)NP(=O)(O)O"])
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
