import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge as PlainRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from modelling.science.learners import autoencoder, trees
from modelling.science.learners.forest import RandomForest
from modelling.science.learners.ordinal import OrdinalNetworks
from modelling.science.learners.paper import PaperNetworks
from modelling.science.learners.ridge import KernelRidge
from modelling.science.learners.search import SearchedNetworks
from modelling.science.validation import recipes
from modelling.science.validation.scores import rmse


def test_stored_trees_predict_as_scikit_learns():
    x, unseen = np.random.default_rng(0).normal(size=(2, 80, 9))
    y = x[:, 0] * x[:, 1]
    plain = ExtraTreesRegressor(7, max_features=0.33, min_samples_leaf=2, random_state=3).fit(x, y)
    assert trees.predictions(trees.grow(x, y, 7, 3), unseen).mean(axis=0) == pytest.approx(plain.predict(unseen))


def test_kernel_ridge_is_scikit_learns():
    x = np.random.default_rng(0).normal(size=(40, 3))
    kernel, y = rbf_kernel(x), x[10:, 0] - x[10:, 0].mean()
    plain = PlainRidge(alpha=0.1, kernel="precomputed").fit(kernel[10:, 10:], y).predict(kernel[:10, 10:])
    assert KernelRidge([0.1, 1000]).fit(kernel[10:], y).predict(kernel[:10]) == pytest.approx(plain)


def test_search_takes_hidden_layers_for_a_curve():
    x = np.random.default_rng(0).uniform(-1, 1, (150, 1))
    y = np.abs(x[:, 0])
    fitted = SearchedNetworks(hidden=(), folds=3, seeds=2).fit(x, y)
    assert fitted.hidden_ and fitted.hidden == ()
    assert rmse(y, SearchedNetworks(**fitted.get_params()).restore(fitted.arrays_).predict(x)) < 0.5 * y.std()


def test_ordinal_networks_order_the_classes_and_stay_within_their_means():
    x = np.linspace(0, 1, 200)[:, None]
    y = 280 * x[:, 0] - 200
    predicted = OrdinalNetworks(folds=2, seeds=3).fit(x, y).predict(np.array([[-5], [0.1], [0.5], [0.7], [0.98], [5]]))
    assert (np.diff(predicted) > 0).all()
    assert y[y < -100].mean() - 1e-6 < predicted[0] < -100
    assert 50 < predicted[-1] < y[y >= 50].mean() + 1e-6


def test_autoencoder_marks_a_row_that_is_in_range_but_off_the_pattern():
    x = np.outer(np.random.default_rng(0).uniform(-1, 1, 100), np.ones(4))
    x[7] = [0.8, -0.8, 0.8, -0.8]
    marked = autoencoder.outliers(x, list(map(str, range(100))), 0)
    assert marked[7]
    assert marked.sum() < 12


@parametrize_with_checks(
    [
        RandomForest(trees=10),
        *(network(hidden=(8,), folds=2, seeds=2) for network in (PaperNetworks, SearchedNetworks, OrdinalNetworks)),
    ],
    expected_failed_checks=lambda learner: (
        {"check_regressors_train": "Its classes are bounds in % IE."} if isinstance(learner, OrdinalNetworks) else {}
    ),
)
def test_learner_on_any_table_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", [name for name in recipes.LEARNERS if name != "pooled_process"])
def test_every_estimator_keeps_its_parameters_as_scikit_learn_expects(name):
    """The other checks feed a learner random columns, which those with rows of a set meaning cannot take."""
    for check in (
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
    ):
        getattr(estimator_checks, f"check_{check}")(name, recipes.learner(name))
