import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import RFE, f_regression

from core.errors import Refusal
from core.progress import Progress
from modelling.science.selection import elimination, vote
from modelling.science.selection.forest import Forest
from modelling.science.selection.vote import METHODS, Tally, choose

ROWS = np.arange(40)
FOLDS = [ROWS[:30], ROWS[10:]]
each_method = pytest.mark.parametrize("method", METHODS)


def table(columns=30):
    random = np.random.default_rng(0)
    x = random.normal(size=(len(ROWS), columns))
    return x, 3 * x[:, 2] - 3 * x[:, 5] + random.normal(size=len(ROWS))


@each_method
def test_the_causes_win_the_vote(method):
    choices = choose(*table(), [ROWS[2:], ROWS[:-2]], method=method, size=2, seeds=10)
    assert choices.shape == (2, 10, 2)
    assert Tally.of(choices, 30).groups[0][0] == (2, 5)


def test_elimination_chooses_as_often_as_scikit_learn(monkeypatch):
    # Few trees keep scikit-learn quick, and make the choice vary.
    monkeypatch.setattr(elimination, "TREES", 5)
    x, y = table(8)
    forests = (RandomForestRegressor(5, random_state=seed) for seed in range(150))
    theirs = np.mean([RFE(forest, step=0.1, n_features_to_select=4).fit(x, y).support_ for forest in forests], axis=0)
    ours = Tally.of(choose(x, y, [ROWS], size=4, seeds=1500), 8).frequencies
    assert np.all(np.abs(ours - theirs) <= 3.5 * np.sqrt(ours * (1 - ours) / 150) + 0.01)


@pytest.mark.parametrize(("columns", "size"), [(8, 3), (39, 5), (70, 63), (126, 5)])
def test_the_pool_shrinks_as_in_scikit_learn(monkeypatch, columns, size):
    ours, theirs = [], []
    monkeypatch.setattr(Forest, "importances", lambda self, pool, *_: ours.append(len(pool)) or pool)

    class Counting(DummyRegressor):
        def fit(self, x, y):
            theirs.append(x.shape[1])
            self.coef_ = np.ones(x.shape[1])
            return self

    choose(*table(columns), [ROWS], size=size, seeds=1)
    RFE(Counting(), step=0.1, n_features_to_select=size).fit(*table(columns))
    assert [*ours, size] == theirs


def test_anova_keeps_the_highest_f_statistics():
    x, y = table()
    x[:, 0] = 0.1
    for rows, choices in zip(FOLDS, choose(x * 1e200, y, FOLDS, method="anova", size=7, seeds=2), strict=True):
        best = 1 + np.argsort(f_regression(x[rows, 1:], y[rows])[0])[-7:]
        assert choices.tolist() == [sorted(best)] * 2


@each_method
def test_equal_columns_are_chosen_equally_often(method):
    x, _ = table(7)
    x[:, 3], x[:, 6] = x[:, 0], 5 - 3 * x[:, 0]
    frequencies = Tally.of(choose(x, x[:, 0], [ROWS[:15]], method=method, size=1, seeds=600), 7).frequencies
    assert frequencies[[0, 3, 6]] == pytest.approx(1 / 3, abs=0.07)


@each_method
def test_useless_columns_fill_a_group_by_lot(method):
    x, y = table(6)
    x[:, :5] = 1
    frequencies = Tally.of(choose(x, y, [ROWS[:8]], method=method, size=2, seeds=400), 6).frequencies
    assert frequencies == pytest.approx([0.2] * 5 + [1], abs=0.07)


def test_a_seed_gives_the_same_answer_on_any_number_of_cores(monkeypatch):
    answers = []
    for count in (1, 5):
        monkeypatch.setattr(vote, "cores", lambda count=count: count)
        answers.append(choose(*table(), FOLDS, size=8, seeds=6, seed=3))
    assert np.array_equal(*answers)
    assert not np.array_equal(answers[0], choose(*table(), FOLDS, size=8, seeds=6, seed=4))


def test_two_votes_at_once_do_not_disturb_each_other():
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: choose(*table(), FOLDS, size=8, seeds=6), range(2))
    assert np.array_equal(first, second)


@each_method
def test_a_fold_depends_only_on_its_own_rows(method):
    x, y = table()
    among_others = choose(x, y, FOLDS, method=method, size=8, seeds=5)[1]
    x[:10], y[:10] = 1e6, -1e6
    assert np.array_equal(choose(x, y, FOLDS[1:], method=method, size=8, seeds=5)[0], among_others)


@each_method
def test_a_group_may_hold_every_column(method):
    assert choose(*table(6), [ROWS], method=method, size=6, seeds=1).tolist() == [[[0, 1, 2, 3, 4, 5]]]


def test_progress_rises_to_one_on_the_calling_thread(monkeypatch):
    monkeypatch.setattr("core.parallel.WAITING_EVERY_S", 0.001)
    seen = []
    choose(*table(), FOLDS, seeds=10, progress=Progress(lambda done, _: seen.append((done, threading.get_ident()))))
    fractions, threads = zip(*seen, strict=True)
    assert list(fractions) == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1
    assert set(threads) == {threading.get_ident()}


def test_progress_cancels_by_raising_and_leaves_no_thread(monkeypatch):
    def cancel(fraction, step):
        raise InterruptedError

    monkeypatch.setattr(elimination, "TREES", 2000)
    before = set(threading.enumerate())
    with pytest.raises(InterruptedError):
        choose(*table(), FOLDS, seeds=10_000, progress=Progress(cancel))
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"method": "lasso"}, "no selection method 'lasso'"),
        ({"size": 0}, "from 1 to 30"),
        ({"size": 31}, "from 1 to 30"),
        ({"seeds": 0}, "at least one seed"),
        ({"seed": -1}, "not be negative"),
        ({"training_rows": []}, "at least one fold"),
        ({"training_rows": [ROWS[:2]]}, "at least 3"),
        ({"training_rows": [ROWS + 1]}, "from 0 to 39"),
        ({"training_rows": [ROWS > 5]}, "row numbers"),
        ({"y": np.ones(39)}, "one row of descriptors"),
        ({"y": np.ones(40)}, "all the same"),
        ({"x": np.full((40, 30), np.nan)}, "finite"),
    ],
)
def test_bad_arguments_are_refused(change, words):
    x, y = table()
    with pytest.raises(Refusal, match=words):
        choose(**{"x": x, "y": y, "training_rows": FOLDS} | change)


def test_importing_the_vote_loads_no_heavy_library():
    script = "import sys, modelling.science.selection.vote; assert not {'numba', 'sklearn', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(vote.__file__).parents[3])


def test_tally_counts_groups_whatever_the_order_of_their_members():
    tally = Tally.of(np.array([[[3, 1], [1, 3]], [[0, 1], [1, 3]]]), columns=5)
    assert tally.groups == [((1, 3), 3), ((0, 1), 1)]
    assert tally.frequencies.tolist() == [0.25, 1, 0, 0.75, 0]
    assert tally.runs == 4


def test_tied_groups_go_to_the_more_frequent_members():
    tally = Tally.of(np.array([[0, 1], [0, 1], [2, 3], [2, 3], [3, 4]]), columns=5)
    assert [group for group, _ in tally.groups] == [(2, 3), (0, 1), (3, 4)]


def test_a_dead_heat_is_repeatable_and_favours_neither_end():
    lower_won = Counter()
    for low in range(200):
        choices = np.array([[low], [low + 1]])
        groups = Tally.of(choices, 201).groups
        assert groups == Tally.of(choices[::-1], 201).groups
        lower_won[groups[0][0] == (low,)] += 1
    assert min(lower_won[True], lower_won[False]) > 75
