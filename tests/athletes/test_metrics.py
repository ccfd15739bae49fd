"""The formulas, against values worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from athletes.metrics.bests import DURATIONS_S, power_curves
from athletes.metrics.critical_power import NoFitError, fit_critical_power, w_prime_balance_j
from athletes.metrics.load import Heart, fitness_curves, power_load
from athletes.metrics.summary import decoupling_pct, laps, ride_summary
from athletes.metrics.zones import HEART_RATE_SCHEMES, POWER_SCHEMES, dump_distribution, zone_seconds
from tests.support.files import samples_of


def ridden(power_w, time_s=None):
    return samples_of(range(len(power_w)) if time_s is None else time_s, power_w=power_w)


def best(samples, duration_s, after=0):
    return power_curves(samples)[after, DURATIONS_S.index(duration_s)].tolist()


def curve(bests_w):
    return np.array([bests_w.get(duration_s, np.nan) for duration_s in DURATIONS_S])


@pytest.mark.parametrize(
    ("power_w", "time_s", "weighted_w", "load"),
    [
        ([250] * 3600, None, 250, 100),
        ([300] * 300, None, 300, 12),
        (([400] * 60 + [100] * 60) * 30, None, 315.15, 158.91),
        ([200] * 3600, [*range(1800), *range(3600, 5400)], 200, 64),
        ([200] * 1800 + [0] * 1800 + [200] * 1800, None, 180.37, 78.08),
    ],
)
def test_weighted_power_and_load(power_w, time_s, weighted_w, load):
    summary = ride_summary(ridden(power_w, time_s))
    assert summary["weighted_power_w"] == weighted_w
    assert power_load(summary["power_s"], weighted_w / 250) == pytest.approx(load, abs=0.005)


def test_trimp_and_heart_rate_load():
    heart = Heart(resting_bpm=50, threshold_bpm=170, max_bpm=190, sex="male")
    assert (heart.trimp(3600, 150), heart.load(3600, 150)) == pytest.approx((108.10, 63.34), abs=0.005)
    assert (heart._replace(sex="female").load(3600, 170), heart.load(3600, 45)) == (100, 0)


def test_fitness_fatigue_form_and_ramp():
    curves = fitness_curves(np.array([100.0, *[0] * 7]))
    assert (curves.fitness[0], curves.fatigue[0]) == pytest.approx((2.381, 14.286), abs=0.0005)
    assert curves.form[:2] == pytest.approx([0, 2.381 - 14.286], abs=0.001)
    assert curves.ramp[[6, 7]] == pytest.approx([2.381 * (41 / 42) ** 6, 2.381 * ((41 / 42) ** 7 - 1)], abs=0.001)


def test_a_starting_value_equal_to_the_load_stays():
    assert pytest.approx(np.tile([60, 60, 0, 0], (9, 1))) == np.array(fitness_curves(np.full(9, 60.0), 60, 60)).T


def test_the_power_curve_need_not_fall():
    assert [round(best(ridden([400, 0, 400]), duration_s)[0]) for duration_s in (2, 3)] == [200, 267]


def test_a_pause_counts_as_zeros_and_no_effort_spans_a_clock_jump():
    assert best(ridden([300] * 60, [*range(30), *range(60, 90)]), 90) == [200, 0]
    assert np.isnan(best(ridden([300] * 60, [*range(30), *range(10**7, 10**7 + 30)]), 45)).all()


def test_bests_after_work_begin_after_that_work():
    samples = ridden([400] * 2500 + [200] * 4000 + [300] * 60 + [200] * 1000 + [250] * 60)
    assert [best(samples, 60, after) for after in range(3)] == [[400, 0], [300, 6500], [250, 7560]]


@given(st.lists(st.integers(1, 700), min_size=10, max_size=40), st.sampled_from([1, 3, 10]))
def test_a_best_is_the_highest_of_all_windows(power_w, duration_s):
    sums = [sum(power_w[first : first + duration_s]) for first in range(len(power_w) - duration_s + 1)]
    assert best(ridden(power_w), duration_s) == pytest.approx([max(sums) / duration_s, sums.index(max(sums))])


def test_critical_power():
    assert fit_critical_power(curve({180: 360, 720: 285}))[:2] == (260, 18_000)


def test_efforts_that_were_not_all_out_do_not_lower_critical_power():
    fit = fit_critical_power(curve({120: 362, 180: 360, 300: 290, 600: 286, 720: 285, 1200: 230}))
    assert (fit.critical_power_w, DURATIONS_S[fit.short], DURATIONS_S[fit.long]) == (260, 180, 720)


@pytest.mark.parametrize(
    ("bests_w", "needed"),
    [({180: 360}, "and one of 10"), ({180: 205, 720: 200}, "of 2 to 5"), ({300: 400, 600: 205}, "of 10 to 20")],
)
def test_critical_power_needs_a_short_and_a_long_effort(bests_w, needed):
    with pytest.raises(NoFitError, match=needed):
        fit_critical_power(curve(bests_w))


def test_w_prime_balance():
    balance_j = w_prime_balance_j(ridden([350] * 120 + [150] * 300), 250, 20_000)
    assert balance_j[[119, -1]] == pytest.approx([8000, 17_332], abs=0.5)
    assert w_prime_balance_j(ridden([350] * 300), 250, 20_000)[-1] == -10_000


def test_a_pause_restores_w_prime_as_coasting_does():
    paused = ridden([350] * 120, [*range(60), *range(120, 180)])
    coasting = ridden([350] * 60 + [0] * 60 + [350] * 60)
    assert w_prime_balance_j(paused, 250, 20_000)[-1] == pytest.approx(w_prime_balance_j(coasting, 250, 20_000)[-1])


def test_decoupling():
    assert decoupling_pct(np.full(3600, 200.0), np.repeat([140.0, 147.0], 1800)) == 4.76


def test_zone_schemes():
    assert [scheme.bounds(100) for scheme in (*POWER_SCHEMES.values(), *HEART_RATE_SCHEMES.values())] == [
        [55, 75, 90, 105, 120, 150],
        [80, 100],
        [68, 83, 94, 105],
        [81, 90, 94, 100, 103, 107],
        [90, 100],
    ]


def test_a_zone_holds_its_lower_bound_and_not_its_upper():
    distribution = dump_distribution(np.array([0, 99.9, 100, 150, 151, np.nan]))
    assert zone_seconds(distribution, [100, 150.5, 900]) == [2, 2, 1, 0]


def test_laps_add_up_to_the_ride():
    samples = samples_of(range(100), power_w=[100] * 40 + [300] * 60, distance_m=np.arange(100) * 8)
    found = [(lap["time_s"], lap["timer_s"], lap["mean_power_w"], lap["distance_m"]) for lap in laps(samples, [40])]
    assert found == [(0, 40, 100, 312), (40, 60, 300, 480)]
