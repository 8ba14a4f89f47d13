import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from modelling.science.selection.forest import Forest


def importances(x, y, trees, pool=None):
    pool = np.arange(x.shape[1]) if pool is None else pool
    forest, random = Forest(x, y), np.random.default_rng(0)
    return forest.importances(pool, forest.bootstrap(trees, random), random, np.zeros(1, dtype=bool))


def table(rows, columns):
    """Continuous values, counts and flags, as descriptors are."""
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, columns))
    x[:, 1::3] = random.poisson(1.5, x[:, 1::3].shape)
    x[:, 2::3] = x[:, 2::3] > 0.5
    return x, np.round(20 * x[:, 0] + 15 * x[:, 1] * x[:, 2] + random.normal(0, 15, rows))


def sklearn_trees(x, y, trees):
    """A row of importances for each bootstrapped tree that splits."""
    random, shares = np.random.default_rng(1), []
    for seed in range(trees):
        drawn = np.bincount(random.integers(len(y), size=len(y)), minlength=len(y))
        tree = DecisionTreeRegressor(random_state=seed).fit(x, y, sample_weight=drawn)
        if tree.tree_.node_count > 1:
            shares.append(tree.feature_importances_)
    return np.array(shares)


@pytest.mark.parametrize(("rows", "columns"), [(5, 6), (14, 40), (67, 3), (67, 70), (300, 9)])
@pytest.mark.parametrize("two_valued", [False, True])
def test_importances_are_within_sampling_error_of_scikit_learns(rows, columns, two_valued):
    x, y = table(rows, columns)
    y = (y > np.median(y)).astype(float) if two_valued else y
    theirs = sklearn_trees(x, y, 800)
    # A column that is seldom used may not show its spread in so few trees; the floor stands for one more use.
    error = np.sqrt(theirs.var(axis=0) / len(theirs) + 1 / len(theirs) ** 2)
    assert np.all(np.abs(importances(x, y, 10_000) - theirs.mean(axis=0)) <= 4 * error)


@pytest.mark.parametrize(("levels", "columns", "repeats"), [(2, 3, 4), (3, 3, 3), (7, 2, 2), (4, 4, 3)])
def test_the_same_samples_give_scikit_learns_importances_when_no_columns_tie(levels, columns, repeats):
    # In a full grid whose every cell is drawn, no two columns part a node alike.
    random = np.random.default_rng(0)
    x = np.indices([levels] * columns).reshape(columns, -1).T.repeat(repeats, axis=0).astype(float)
    y = x[:, 0] + random.normal(size=len(x))
    samples = random.poisson(1, (40, len(x)))
    samples[:, ::repeats] += 1
    trees = [DecisionTreeRegressor(random_state=0).fit(x, y, sample_weight=drawn) for drawn in samples]
    ours = Forest(x, y).importances(np.arange(columns), samples[:, np.argsort(y)], random, np.zeros(1, dtype=bool))
    assert ours == pytest.approx(np.mean([tree.feature_importances_ for tree in trees], axis=0), abs=1e-7)


def test_each_tree_counts_alike_however_much_it_gains():
    x, y = table(30, 6)
    y[3] = -5000
    theirs = RandomForestRegressor(1000, random_state=0).fit(x, y).feature_importances_
    assert importances(x, y, 10_000) == pytest.approx(theirs, abs=0.04)


@pytest.mark.parametrize("rows", [4, 12, 100])
def test_columns_that_part_the_rows_alike_share_their_importance(rows):
    x, y = table(rows, 70)
    twins = [0, 31, 32, 69]
    x[:, twins] = np.column_stack([x[:, 0], x[:, 0], -x[:, 0], np.exp(x[:, 0])])
    shares = importances(x, y, 20_000)[twins]
    assert shares == pytest.approx(shares.mean(), rel=0.2 if rows == 4 else 0.08)


def test_columns_outside_the_pool_play_no_part():
    x, y = table(40, 50)
    pool = np.arange(1, 50, 2)
    assert np.array_equal(importances(x, y, 50, pool), importances(x[:, pool], y, 50))


def test_rounding_noise_is_never_split_on():
    x, y = table(40, 4)
    x[:, 1] = 1e-12 * y
    x[:, 2] = 1000 + 1e-9 * y
    assert importances(x, y, 100)[1:3].tolist() == [0, 0]


def test_values_beyond_single_precision_keep_their_order():
    x, y = table(40, 4)
    assert np.array_equal(importances(x * 2.0**900, y * 2.0**900, 50), importances(x, y, 50))


@pytest.mark.parametrize("rows", [3, 9, 60])
def test_nothing_matters_when_nothing_can_be_split(rows):
    x, y = table(rows, 5)
    assert not importances(np.ones_like(x), y, 20).any()
    assert not importances(x, np.zeros_like(y), 20).any()


def test_five_thousand_rows_reveal_their_causes():
    x, y = table(5000, 12)
    assert set(np.argsort(importances(x, y, 10))[-3:]) == {0, 1, 2}
