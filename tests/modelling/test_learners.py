import numpy as np
import pytest
from rdkit import Chem
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge as PlainRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from modelling.science.descriptors import acidity, solution
from modelling.science.learners import autoencoder, blend, trees
from modelling.science.learners.blend import Blend
from modelling.science.learners.forest import RandomForest
from modelling.science.learners.ordinal import OrdinalNetworks
from modelling.science.learners.paper import PaperNetworks
from modelling.science.learners.ridge import KernelRidge
from modelling.science.learners.search import SearchedNetworks
from modelling.science.learners.solutions import Solutions
from modelling.science.validation import recipes
from modelling.science.validation.scores import rmse


def described(smiles):
    return dict(zip(solution.NAMES, solution.calculate(Chem.MolFromSmiles(smiles)), strict=True))


@pytest.mark.parametrize(
    ("smiles", "measured"),
    [
        ("OC(=O)CCl", 2.9),
        ("OC(=O)c1ccc(cc1)[N+](=O)[O-]", 3.4),
        ("Oc1ccc(cc1)[N+](=O)[O-]", 7.2),
        ("Oc1cccc(Cl)c1", 9.1),
        ("NCCO", 9.5),
        ("OCCN(CCO)CCO", 7.8),
        ("C1COCCN1", 8.5),
        ("Cc1ccncc1", 6.0),
    ],
)
def test_pka_is_within_a_unit_of_the_measured_one(smiles, measured):
    (site,) = acidity.sites(Chem.MolFromSmiles(smiles))
    assert site.pka == pytest.approx(measured, abs=1)


def test_buffering_and_binding_tell_isomers_apart():
    assert described("OC(=O)c1ccc(O)cc1")["buffering"] > 0.9 > 0.1 > described("OC(=O)c1ccccc1O")["buffering"]
    assert described("OC(=O)c1ccccn1")["logK_Mg_pH10"] > 2 > described("OC(=O)c1cccnc1")["logK_Mg_pH10"]
    glycine = described("NCC(=O)O")
    assert [glycine["anions_pH7"], glycine["cations_pH7"]] == pytest.approx([1, 1], abs=0.01)


@pytest.mark.parametrize("smiles", ["C", "[H][H]", "[Na+].[F-]", "O=[Mo](=O)([O-])[O-]", "N" + "CC(C(=O)O)N" * 20])
def test_solution_descriptors_are_always_defined(smiles):
    assert np.isfinite(list(described(smiles).values())).all()


def test_stored_trees_predict_as_scikit_learns():
    x, unseen = np.random.default_rng(0).normal(size=(2, 80, 9))
    y = x[:, 0] * x[:, 1]
    plain = ExtraTreesRegressor(7, max_features=0.33, min_samples_leaf=2, random_state=3).fit(x, y)
    assert trees.predictions(trees.grow(x, y, 7, 3), unseen).mean(axis=0) == pytest.approx(plain.predict(unseen))


@pytest.fixture
def made_up():
    """Solutions at 0.05 M whose result follows from their buffering."""
    x = np.random.default_rng(0).uniform(0, 1, (200, len(solution.NAMES) + 5))
    return Solutions(x, np.full(200, 0.05), np.zeros(200, int)), 50 - 200 * x[
        :, solution.NAMES.index("buffering_with_Mg")
    ]


def test_blend_gains_from_an_assay_that_agrees_and_loses_little_to_one_that_does_not(made_up):
    x, y = made_up

    def error(other_values):
        both = x[np.r_[:10, : len(other_values)]]
        both.assay[10:] = 1
        fitted = Blend(trees=20).fit(both, np.r_[y[:10], other_values])
        return rmse(y[150:], fitted.predict(x[150:]))

    assert error(3 * y[:150]) < 0.9 * error([])
    assert error(np.random.default_rng(1).normal(0, 500, 150)) < 1.15 * error([])


def test_blend_takes_a_sample_of_a_large_table_and_a_constant_result(made_up, monkeypatch):
    x, y = made_up
    monkeypatch.setattr(blend, "MOST_ROWS", 60)
    fitted = Blend(trees=20).fit(x[:150], y[:150])
    assert (len(fitted.arrays_["known"]), rmse(y[150:], fitted.predict(x[150:])) < 0.4 * y.std()) == (60, True)
    assert Blend(trees=2).fit(x[:20], np.full(20, 7.0)).predict(x[20:25]) == pytest.approx(7)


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


@pytest.mark.parametrize("name", recipes.LEARNERS)
def test_every_learner_keeps_its_parameters_as_scikit_learn_expects(name):
    """The other checks feed a learner random columns, which those with rows of a set meaning cannot take."""
    for check in (
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
    ):
        getattr(estimator_checks, f"check_{check}")(name, recipes.learner(name))
