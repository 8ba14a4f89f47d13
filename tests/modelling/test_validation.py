from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from core.progress import SILENT
from experiments.models import Result
from modelling.kinds import KINDS
from modelling.science import splits
from modelling.science.validation import intervals, scores
from modelling.science.validation.influences import of_descriptors
from modelling.science.validation.recipes import RECIPES
from modelling.services.datasets import freezing
from modelling.services.training import validating


@pytest.mark.parametrize("recipe", RECIPES)
def test_noise_shows_no_skill_though_another_assay_repeats_it(ze41, small_recipes, scramble, twin, recipe):
    scramble()
    twin()
    dataset = freezing.freeze(assay=ze41)
    predicted = validating.predictions(dataset, RECIPES[recipe], "random", 0, SILENT)
    assert scores.score([row.value for row in dataset.scored_rows], list(predicted.values())).q2 < 0.05


@pytest.mark.parametrize("split", sorted(KINDS["compounds"].splits.keys() - {"known"}))
def test_held_out_compound_has_no_say_in_its_prediction_from_any_assay(ze41, small_recipes, twin, split):
    def predictions():
        dataset = freezing.freeze(assay=ze41)
        found = validating.predictions(dataset, RECIPES["best"], split, 0, SILENT)
        return {row.name: found.get(row.id) for row in dataset.scored_rows}

    twin()
    before = predictions()
    Result.objects.filter(compound__name="L-Threonine").update(value=99)
    after = predictions()
    assert after["L-Threonine"] == pytest.approx(before["L-Threonine"])
    assert split == "date" or after["Glycine"] != pytest.approx(before["Glycine"])


def test_evaluate_shows_the_baselines_and_bounds(manage, ze41, small_recipes):
    (line,) = manage("evaluate", "--assay", "ZE41", "--split", "scaffold")
    assert (line.pop("split"), line.pop("n")) == ("scaffold", "75")
    found = {name: float(value) for name, value in line.items() if value}
    assert found["rmse_low"] < found["rmse"] < found["rmse_high"] < found["rmse_of_mean"] < found["rmse_shuffled"] + 5


def test_intervals_cover_four_in_five_whether_errors_are_small_or_large():
    random = np.random.default_rng(0)
    predicted = random.uniform(-400, 40, 8000)
    measured = 150 - (150 - predicted) * random.lognormal(0, 0.3, len(predicted))
    low, high = intervals.EFFICIENCY.around(
        predicted[2000:], intervals.EFFICIENCY.spread(measured[:2000], predicted[:2000])
    )
    inside = (low <= measured[2000:]) & (measured[2000:] <= high)
    for part in (predicted[2000:] < -200, predicted[2000:] > -200):
        assert inside[part].mean() == pytest.approx(0.8, abs=0.03)
    assert intervals.EFFICIENCY.around(np.array([99.0]), 1)[1] == 100


def test_rank_correlation_is_scipys_and_is_undefined_for_a_constant():
    one, other = np.random.default_rng(0).integers(5, size=(2, 40))
    assert scores.score(one, other).spearman == pytest.approx(spearmanr(one, other).statistic)
    constant = scores.estimate(np.ones(10), np.arange(10))
    assert (constant.q2, constant.spearman, set(constant.bounds)) == (None, None, {"rmse", "mae", "signs_right"})


def test_influences_of_a_linear_model_are_its_terms():
    linear = SimpleNamespace(predict=lambda x: x @ [1, -20, 5, 0])
    (found,) = of_descriptors(linear, np.full((1, 4), 2.0), np.ones(4), "abcd", spread=150)
    assert list(map(str, found)) == ["b -20", "c +5"]


@given(st.lists(st.integers(0, 30), min_size=2).filter(lambda groups: len(set(groups)) > 1), st.integers(0, 99))
def test_no_group_is_on_both_sides_of_a_fold(groups, seed):
    folds = splits.pairs(splits.at_random(groups, 10, seed))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    for training_rows, test in folds:
        assert len(test)
        assert not {groups[row] for row in training_rows} & {groups[row] for row in test}
