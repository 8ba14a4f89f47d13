import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from core.errors import Refusal
from harness.reactions import EXAMPLES, SN2, SNAR, renumbered
from modelling.kinds.reactions.kind import Reactions
from modelling.models import DatasetRow
from modelling.science.descriptors.reactions import POOLS, ReactionSample
from modelling.science.learners import bit_trees, trees
from modelling.science.validation import recipes
from modelling.science.validation.recipes import REACTION_RECIPES
from modelling.services.features.preparing import Data
from registry.chemistry import solvents
from registry.chemistry.reactions.reading import analyse

LIQUIDS = {liquid.name: liquid for liquid in solvents.standard()}
ROWS = st.lists(st.tuples(st.integers(0, 14), st.sampled_from("abcd")), min_size=10, max_size=50)


def folds_of(rows, split, seed=0):
    made = [DatasetRow(group=str(group), conditions={"solvent": solvent}, value=0) for group, solvent in rows]
    data = Data(made, [], np.zeros((len(rows), 0)), [])
    try:
        return Reactions().folds(data.rows, data, REACTION_RECIPES["best"], split, seed)[1]
    except Refusal:
        assume(False)


@given(ROWS, st.integers(0, 99))
def test_shuffled_folds_score_each_row_once(rows, seed):
    folds = folds_of(rows, "random", seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(rows)))
    assert len(folds) == 5 and np.ptp([len(test) for _, test in folds]) <= 1
    assert all(sorted([*training, *test]) == list(range(len(rows))) for training, test in folds)
    assert str(folds) == str(folds_of(rows, "random", seed))


@given(ROWS, st.integers(0, 99), st.sampled_from(["transformation", "solvent"]))
def test_no_split_leaks_and_each_scores_exactly_the_rows_that_it_may(rows, seed, split):
    held, known = np.array(rows).T[:: 1 if split == "transformation" else -1]
    folds = folds_of(rows, split, seed)
    for training, test in folds:
        left_out = np.delete(np.arange(len(rows)), training)
        assert not set(held[left_out]) & set(held[training])
        assert list(test) == [row for row in left_out if known[row] in known[training]]
        assert split == "transformation" or len(set(held[left_out])) == 1
    scored = np.concatenate([test for _, test in folds])
    assert len(scored) == len(set(scored))
    if split == "solvent":
        assert set(scored) == {at for at, row in enumerate(rows) if any(a == row[0] and b != row[1] for a, b in rows)}
    else:
        assert len(folds) <= 5
        assert np.ptp([len(training) for training, _ in folds]) <= np.unique(held, return_counts=True)[1].max()


@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=False), st.sampled_from(list(POOLS)))
def test_features_depend_on_neither_numbering_nor_other_rows(smiles, random, pool):
    def matrix(*texts):
        return POOLS[pool].matrix(
            [ReactionSample(analyse(text).smiles, 300, LIQUIDS["ethanol"].scales, 0.5) for text in texts]
        )

    assert matrix(renumbered(smiles, random))[0] == pytest.approx(matrix(SN2, smiles)[1], abs=1e-5)


def test_tutorial_has_the_tutorials_columns():
    (row,) = POOLS["cgr_paths"].matrix([ReactionSample(SN2, 250, LIQUIDS["ethanol"].scales, 0.5)])
    assert set(row[:1024]) == {0, 1}
    assert list(row[1024:]) == pytest.approx([1 / 250, *LIQUIDS["ethanol"].scales, 0.5])
    assert (len(row), recipes.learner(REACTION_RECIPES["tutorial"].learner).trees) == (1024 + 15, 500)


@pytest.mark.parametrize("recipe", REACTION_RECIPES.values())
@pytest.mark.parametrize("count", [1, 3])
def test_learners_take_a_fold_in_which_nothing_varies(recipe, count):
    x = POOLS[recipe.features].matrix([ReactionSample(text, 300, LIQUIDS["water"].scales, 1) for text in (SN2, SNAR)])
    learner = recipes.learner(recipe.learner, trees=2).fit(x[[0] * count], np.full(count, -2.0))
    assert learner.predict(x) == pytest.approx([-2, -2])


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    x = np.c_[random.random((500, 30)) < 0.3, random.random((500, 3)), np.ones(500)].astype(np.float32)
    return x, 2 * x[:, 0] * x[:, 1] - x[:, 2] + 3 * x[:, 30] + random.normal(0, 0.2, 500)


def test_tree_divides_its_rows_as_scikit_learns_does(table):
    x, y = table
    weights = np.random.default_rng(1).poisson(1, len(y))
    ours = bit_trees.Columns.of(x).grow(y, weights, np.random.default_rng(2))
    plain = DecisionTreeRegressor(random_state=0).fit(x, y, weights)
    assert np.sort(ours.values) == pytest.approx(np.sort(plain.tree_.value.ravel()))
    assert trees.predictions(trees.joined([ours]), x[weights > 0])[0] == pytest.approx(y[weights > 0])


def test_forest_is_as_close_to_scikit_learns_as_that_is_to_itself(table):
    x, y = table
    ours, again = (recipes.learner("random_forest", trees=60).fit(x[:300], y[:300]).predict(x[300:]) for _ in "12")
    one, other = (
        RandomForestRegressor(60, random_state=seed).fit(x[:300], y[:300]).predict(x[300:]) for seed in (1, 2)
    )
    assert np.array_equal(ours, again)
    assert np.abs(ours - one).mean() < 1.3 * np.abs(other - one).mean()
