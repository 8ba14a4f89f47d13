import numpy as np
import pytest

from experiments.efficiency.conditions import Conditions
from modelling.science.descriptors import solution
from modelling.science.learners.pooled.learner import PooledProcess
from modelling.science.learners.solutions import Solutions
from modelling.science.validation.scores import rmse

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 1, (90, len(solution.NAMES)))
# Two simulated kinds of material. What they make of a compound does not follow from its descriptors.
ONE, OTHER, NOISE = 110 - 110 * np.exp(RANDOM.normal(0.3, 0.7, (3, 90)).clip(-2))
ASKED = Solutions.of(X[20:], 0.05)


def fitted(own, *related, **parameters):
    tables = [own, *related]
    x = np.vstack([X[: len(values)] for values in tables])
    assay = np.repeat(range(len(tables)), list(map(len, tables)))
    return PooledProcess(**parameters).fit(Solutions.of(x, 0.05, assay=assay), np.concatenate(tables))


def test_a_few_results_show_which_material_a_new_one_resembles():
    before, after = (rmse(ONE[20:], fitted(ONE[:count], ONE, OTHER).predict(ASKED)) for count in (0, 10))
    assert after < 0.5 * before < 0.45 * ONE.std()


def test_related_assay_of_noise_does_no_harm():
    truth = 50 - 200 * X[:, solution.NAMES.index("buffering_with_Mg")]
    alone, beside_noise = (rmse(truth[20:], fitted(truth[:20], *more).predict(ASKED)) for more in ([], [NOISE]))
    assert beside_noise < 1.05 * alone
    assert rmse(ONE[20:], fitted(ONE[:10], ONE, ONE, NOISE).predict(ASKED)) < 0.2 * ONE.std()


def test_no_dose_has_no_effect_and_ignorance_widens_the_interval():
    process = fitted(ONE[:10], ONE[:60])
    assert np.abs(process.predict(Solutions.of(X, 1e-9))).max() < 0.5
    known, new = np.split(process.mean_and_variance(ASKED)[1], [40])
    assert new.min() > 2 * known.max()


def test_conditions_tell_results_of_one_solution_apart():
    conditions = [Conditions(ph=4)] * 40 + [Conditions(ph=10)] * 40
    x = Solutions.of(np.vstack([X[:40], X[:40]]), 0.05, conditions)
    process = PooledProcess().fit(x, np.repeat([70.0, -40.0], 40))
    acid, base = (process.predict(Solutions.of(X[50:], 0.05, [Conditions(ph=ph)])) for ph in (4, 10))
    assert acid.min() > 50 and base.max() < -10


def test_another_quantity_keeps_its_level_without_a_dose():
    volts = 1.5 + ONE / 1000
    process = fitted(volts[:10] + 0.1, volts, is_efficiency=False)
    assert process.predict(ASKED) == pytest.approx(volts[20:] + 0.1, abs=0.06)
    assert process.predict(Solutions.of(X[:3], 1e-9)).min() > 1


def test_quick_mean_is_that_of_the_plain_formula():
    process = fitted(ONE[:10], ONE[:60], OTHER)
    posterior, found = process.posterior, process.effects(ASKED)
    prior = posterior.prior
    at = prior.locate(found.located.points, prior.known.parts(found.located.points))
    plain = prior.usual_weights @ at.elsewhere + process.covariance(at, posterior.own) @ posterior.duals
    assert found.mean == pytest.approx(plain)
    assert process.covariance(found.located, found.located).diagonal() == pytest.approx(found.variance)


def test_it_samples_a_large_table_and_takes_a_constant_result():
    assert len(fitted(ONE, OTHER, most_rows=30).rows) == 120
    assert fitted(np.full(20, 7.0)).predict(ASKED) == pytest.approx(7, abs=1.5)
    assert fitted(np.full(20, 7.0), is_efficiency=False).predict(ASKED) == pytest.approx(7)
