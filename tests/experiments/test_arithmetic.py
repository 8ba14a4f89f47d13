import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.efficiency import checks
from experiments.efficiency.averaging import Replicate, Sample, average, efficiency, power_db
from experiments.efficiency.conditions import Conditions
from experiments.efficiency.flasks import Flask, evaluate
from experiments.efficiency.volumes import mass_to_weigh_g, per_gram, volume_at

PAPER = (Conditions(ph=7, time_h=20), 0.1)
volumes = st.floats(1, 400)


def final(solution, volume_ml, **more):
    return Flask(solution, [20], [volume_ml], **more)


@pytest.mark.parametrize(("time_h", "expected"), [(18, 58), (20, 62), (22, 66), (17.9, None), (22.1, None)])
def test_volume_is_interpolated_and_never_extrapolated(time_h, expected):
    assert volume_at([18, 22], [58, 66], time_h) == expected


def test_volume_is_corrected_to_20_degrees_and_one_atmosphere():
    assert per_gram(100, 0.5, None, None) == per_gram(100, 0.5, 20, 1013.25) == 200
    assert per_gram(100, 0.5, 30, 950) == pytest.approx(181.33, abs=0.01)


def test_power_is_in_decibels_and_empty_from_100_percent():
    assert [power_db(ie) for ie in (0, 90, -900, 100, 101)] == [0, 10, -10, None, None]


def test_standard_error_includes_the_references_scatter():
    references = Sample.of([196, 204])
    found = average([Replicate(ie, "day", references) for ie in (40, 38, 36)])
    # 2²/3 from the replicates, and (62 · 4/200)² from the references.
    assert found.standard_error == pytest.approx((4 / 3 + 1.24**2) ** 0.5)
    assert (found.ie, round(found.power_db, 3)) == (Sample(38, 2, 3), 2.078)


def test_standard_error_matches_the_scatter_of_simulated_repeats():
    random = np.random.default_rng(0)

    def campaign():
        days = [(Sample.of(list(random.normal(200, 10, 3))), random.normal(300, 6, 3)) for _ in range(2)]
        return average([Replicate(efficiency(v, ref.mean), day, ref) for day, (ref, vs) in enumerate(days) for v in vs])

    repeats = [campaign() for _ in range(2000)]
    reported = np.sqrt(np.mean([one.standard_error**2 for one in repeats]))
    assert reported == pytest.approx(np.std([one.ie.mean for one in repeats]), rel=0.15)


def test_mass_to_weigh_counts_moles_of_parent():
    # Magnesium acetate tetrahydrate, 98 %: two acetates in 214.45 g/mol.
    assert mass_to_weigh_g(0.05, 500, 214.45, 2, 98) == pytest.approx(2.7353, abs=1e-4)


@given(st.lists(volumes, min_size=1, max_size=5), volumes, st.floats(0.1, 10), st.floats(5, 40))
def test_efficiency_ignores_scale_and_shared_conditions(references, volume, scale, temperature):
    def ie(factor=1.0, **shared):
        flasks = [final(None, factor * one, **shared) for one in references] + [final("x", factor * volume, **shared)]
        return evaluate(flasks, *PAPER)[0][-1].ie

    assert ie() == pytest.approx(100 * (1 - volume / np.mean(references)), abs=1e-6)
    assert ie(scale, chip_mass_g=2, conditions=Conditions(temperature_c=temperature)) == pytest.approx(ie(), abs=1e-6)


@given(st.lists(st.tuples(st.floats(0, 40), volumes), min_size=2, unique_by=lambda pair: round(pair[0], 3)))
def test_interpolation_is_numpys_inside_the_readings(readings):
    times, values = zip(*sorted(readings), strict=True)
    inside = times[0] <= 20 <= times[-1]
    assert volume_at(times, values, 20) == (pytest.approx(np.interp(20, times, values)) if inside else None)


@pytest.mark.parametrize(
    ("flask", "flag"),
    [
        (Flask("x", [0, 6], [0, 30]), "readings stop at 6 h"),
        (Flask("x", [0, 10, 20], [0, 60, 50]), "curve falls"),
        (Flask("x", [0, 10, 20], [0, 60, 60]), "curve stalls"),
        (final("x", 470), "whole yield"),
        (final("x", 60, conditions=Conditions(ph=7.3)), "pH of 7.3"),
        (final("x", 60, ions=["2", "Cl"]), "adds chloride"),
        (final("x", 60, ions=["0.5", "Mg"]), "adds magnesium"),
        (final("x", 60, conditions=Conditions(temperature_c=25)), "only some"),
    ],
)
def test_doubtful_flask_is_flagged(flask, flag):
    (_, found), _ = evaluate([final(None, 100), flask], *PAPER)
    assert [flag in text for text in found.flags] == [True]


def test_ordinary_flasks_raise_no_flag():
    curve = Flask("x", [0, 5, 10, 15, 20], [0, 30, 45, 44.5, 62], conditions=Conditions(ph=7.1), ions=["Na"])
    found, _ = evaluate(
        [final(None, 95), final(None, 100), final(None, 106), curve, final("x", 60), final("x", 70)], *PAPER
    )
    assert [one.flags for one in found] == [[]] * 6


def test_outlier_is_flagged_but_still_counts():
    found, _ = evaluate([final(None, 100), final("x", 60), final("x", 62), final("x", 20)], *PAPER)
    assert [(one.ie, len(one.flags)) for one in found[1:]] == [(40, 0), (38, 0), (80, 1)]


def test_without_a_usable_reference_there_is_no_efficiency():
    (*_, found), references = evaluate([final(None, 100, excluded=True), final(None, 0), final("x", 60)], *PAPER)
    assert (references, found.ie) == ([], None)
    assert "no usable reference" in found.flags[0]


def test_control_limits_come_from_earlier_levels_that_kept_within_theirs():
    assert checks.control_limits([200, 202, 198, 300, 300]) == [None, None, None, (180, 220), (180, 220)]
