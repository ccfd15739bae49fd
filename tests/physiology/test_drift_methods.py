from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import numpy as np
import pytest

from athletes.recordings.datasets import history as recorded_history
from athletes.recordings.samples import Samples
from physiology.methods.drift import steady, trend
from physiology.methods.drift.conditions import Conditions, warmth
from physiology.methods.drift.days import Outing, judge_days
from physiology.methods.drift.evaluation import alert_rates, drift_scores
from physiology.methods.drift.published import published_fit, published_sums
from physiology.methods.drift.scoring import score
from physiology.methods.drift.sums import ride_sums, scored_rows
from physiology.methods.drift.terms import CURVE, FORMULA, OWN
from physiology.methods.motion import Cycling
from tests.support import files

FIRST = date(2025, 1, 1)


def sums_of(samples):
    return ride_sums(samples, scored_rows(samples))


@cache
def plain_sums(number):
    return sums_of(files.ride_samples(number))


def judged(offsets_bpm, every_days=1, **columns):
    """Each of `columns` gives one field of `Outing` for each day."""
    return judge_days(
        {
            FIRST + timedelta(at * every_days): [
                Outing(plain_sums(at % 15).raised_by(bpm), **{name: values[at] for name, values in columns.items()})
            ]
            for at, bpm in enumerate(offsets_bpm)
        }
    )


@cache
def fit():
    return judged([0] * 15)[-1].after.model.fit()


def changed(samples, **channels):
    return Samples(samples.time_s, {**samples.channels, **channels})


def test_the_formula_has_the_published_terms():
    power_w = np.random.default_rng(0).uniform(0, 400, 900).round()
    (terms,) = FORMULA.terms(files.samples_of(range(900), power_w=power_w), np.array([700]))
    windows_w = [power_w[701 - seconds : 701] for seconds in (15, 30, 60, 120, 240)]
    assert terms == pytest.approx([1, *(x for w in windows_w for x in (w.mean(), np.log(w.mean() + 1), w.std()))])


@pytest.mark.parametrize("model", [FORMULA, CURVE])
def test_the_published_models_recover_a_known_curve(model):
    def curve_bpm(power_w):
        return 20 + 0.2 * power_w + 14 * np.log(power_w + 1)

    power_w = np.repeat([100.0, 160, 60, 300, 220, 340, 130], 1500)
    heart_bpm = curve_bpm(np.convolve(power_w, np.ones(120) / 120)[: len(power_w)]) + np.arange(len(power_w)) % 2 / 10
    samples = files.samples_of(range(len(power_w)), power_w=power_w, heart_rate_bpm=heart_bpm)
    found = published_fit(model, published_sums(samples, scored_rows(samples)))
    assert found.steady(asked_w := np.array([90.0, 250]), 1200).bpm == pytest.approx(curve_bpm(asked_w), abs=0.3)


def test_steady_terms_are_those_of_a_steady_ride():
    samples = files.samples_of(range(4000), power_w=[230] * 4000)
    rows = np.array([700, 3999])
    assert OWN.steady_terms(np.array([230.0]), rows + 0.5) == pytest.approx(OWN.terms(samples, rows), abs=0.002)


def test_a_days_heart_rate_does_not_shape_its_own_expectation():
    plain, raised = (judged([0] * 7 + [bpm])[-1].verdict.reading for bpm in (0, 6))
    assert raised.drift_bpm - plain.drift_bpm == pytest.approx(6)


def test_levels_that_go_with_the_power_do_not_bend_the_slope():
    """Someone who rides hard only on days when their heart rate is low."""
    offsets_bpm = [-40 * (plain_sums(at).means[:, 1].mean() - 0.9) for at in range(15)]
    assert np.ptp(offsets_bpm) > 4
    slopes = [
        np.diff(one.steady(np.array([150.0, 250]), 1200).bpm)
        for one in (fit(), judged(offsets_bpm)[-1].after.model.fit())
    ]
    assert slopes[1] == pytest.approx(slopes[0], abs=4)


@pytest.mark.parametrize(
    ("last_days_bpm", "alert"), [([0, 0, 0], None), ([7, 7, 7], "high"), ([-12, -12, -12], "low"), ([0, 0, 30], None)]
)
def test_only_a_sustained_change_raises_an_alert(last_days_bpm, alert):
    assert judged([0] * 12 + last_days_bpm)[-1].verdict.alert == alert


def test_days_weeks_apart_are_no_episode():
    assert judged([0] * 12 + [9] * 3, every_days=12)[-1].verdict.alert is None


@pytest.mark.parametrize(("effort", "alert", "felt_hard"), [(8, "low", True), (5, None, False), (None, None, None)])
def test_a_smaller_fall_is_an_alert_if_it_felt_hard(effort, alert, felt_hard):
    verdict = judged([0] * 15 + [-6] * 3, perceived_effort=[5] * 15 + [effort] * 3)[-1].verdict
    assert (verdict.alert, verdict.felt_hard) == (alert, felt_hard)


def test_hard_days_that_always_felt_hard_are_no_warning():
    efforts, powers_w = [3, 8] * 10 + [8] * 3, [150, 280] * 10 + [280] * 3
    assert judged([0] * 23, perceived_effort=efforts, weighted_power_w=powers_w)[-1].verdict.felt_hard is False


def test_a_lasting_change_does_not_become_the_athletes_normal():
    days = judged([0] * 30 + [-12] * 25, perceived_effort=[4] * 30 + [8] * 25, power_meter=["old"] * 30 + ["new"] * 25)
    verdicts = [day.verdict for day in days[32:]]
    assert {(one.alert, one.felt_hard, one.meter_step.date) for one in verdicts} == {("low", True, days[30].date)}
    assert len({one.spread_bpm for one in verdicts}) == 1


def test_an_illness_that_sends_a_rider_indoors_is_not_explained_by_that():
    days = judged([0] * 40 + [8] * 6, conditions=[Conditions()] * 40 + [Conditions(indoor=True)] * 6)
    assert [day.verdict.alert for day in days[42:]] == ["high"] * 4


def test_a_ride_at_an_impossible_level_has_no_drift_and_spoils_no_start():
    assert judged([0] * 12 + [-70])[-1].verdict is None
    assert max(abs(day.verdict.reading.drift_bpm) for day in judged([0, -70] + [0] * 10)[5:]) < 4
    assert judged([-60] * 5 + [0] * 40)[-1].verdict is not None


def test_a_noisy_athlete_is_too_variable_and_an_improving_one_is_not():
    noisy = judged([*np.random.default_rng(0).normal(0, 13, 40), 10, 10, 10])[-1].verdict
    improving = judged(np.linspace(0, -30, 60))[-1].verdict
    assert (noisy.is_too_variable, noisy.alert, improving.is_too_variable) == (True, None, False)


@pytest.mark.parametrize(
    ("usual", "other", "part"),
    [(Conditions(0, 18), Conditions(0, 32), "heat_bpm"), (Conditions(), Conditions(indoor=True), "indoor_bpm")],
)
def test_what_conditions_explain_raises_no_alert(usual, other, part):
    is_other = [at % 5 == 0 for at in range(60)] + [True] * 3
    verdict = judged([8 * one for one in is_other], conditions=[other if one else usual for one in is_other])[
        -1
    ].verdict
    assert verdict.reading.drift_bpm == pytest.approx(6, abs=1.5)
    assert (getattr(verdict.reading, part), verdict.alert) == (pytest.approx(6, abs=1.5), None)


def test_a_second_ride_of_the_day_is_expected_higher_if_it_has_been():
    assert warmth(0, [(0, 3600)]) == 0 < warmth(86_400, [(0, 3600)]) < 0.02 < 0.4 < warmth(7200, [(0, 3600)])
    is_second = [at % 3 == 0 for at in range(31)]
    days = judged([8 * one for one in is_second], conditions=[Conditions(0.6 * one) for one in is_second])
    assert abs(days[-1].verdict.reading.drift_bpm) < 2.5


@pytest.mark.parametrize(("meter", "step_bpm", "is_found"), [("new", 7, True), ("new", 0, False), ("old", 7, False)])
def test_a_step_is_put_down_to_a_meter_only_when_both_change(meter, step_bpm, is_found):
    step = judged([0] * 20 + [step_bpm] * 4, power_meter=["old"] * 20 + [meter] * 4)[-1].verdict.meter_step
    assert step == ((FIRST + timedelta(20), pytest.approx(7, abs=1.5)) if is_found else None)


def test_the_trend_shows_what_the_baseline_absorbs_and_not_a_new_meter():
    days = judged(np.linspace(0, -24, 181), every_days=3)
    assert abs(days[-1].verdict.reading.drift_bpm) < 8
    values_bpm = trend.reference_bpm(days[-1].after.model, np.array([day.means for day in days]), 180)
    smoothed_bpm, _ = trend.smoothed_bpm(np.array([day.date.toordinal() for day in days]), values_bpm)
    assert smoothed_bpm[-1] - smoothed_bpm[0] == pytest.approx(-23, abs=2)
    assert list(trend.changes(days))[-1].bpm == pytest.approx(-2.7, abs=1)
    stepped = judged([0] * 40 + [-8] * 25, every_days=2, power_meter=["old"] * 40 + ["new"] * 25)
    assert abs(list(trend.changes(stepped))[-1].bpm) < 2


def test_level_and_rise_are_two_numbers():
    samples = files.ride_samples(20)
    plain = score(fit(), sums_of(samples))
    ramp_bpm = np.clip((samples.time_s - 600) / (len(samples) - 600), 0, 1) * 10 - 5
    found = score(fit(), sums_of(changed(samples, heart_rate_bpm=samples["heart_rate_bpm"] + ramp_bpm)))
    assert (found.level.bpm - plain.level.bpm, found.rise.bpm - plain.rise.bpm) == pytest.approx((0, 10), abs=0.5)


def test_the_intervals_hold_on_simulated_rides_without_drift():
    scores = [score(fit(), sums_of(files.ride_samples(day))) for day in range(20, 50)]
    for name in ("level", "rise"):
        estimates = np.array([getattr(found, name) for found in scores])
        assert np.mean(np.abs(estimates[:, 0]) < estimates[:, 1]) >= 0.8
        assert estimates[:, 1].max() < 6


def test_an_unfamiliar_effort_has_a_wider_band_and_counts_less():
    usual, hard = fit().steady(np.array([180.0, 450]), 1200).margin_bpm
    assert hard > 2 * usual
    samples = files.ride_samples(21)
    power_w = np.where(samples.time_s > 3900, 480, samples["power_w"])
    heart_bpm = OWN.terms(harder := changed(samples, power_w=power_w), np.arange(len(samples))) @ fit().weights
    found = score(fit(), sums_of(changed(harder, heart_rate_bpm=heart_bpm)))
    assert found.unfamiliar_s >= 600
    assert found.shares[-1] < found.shares[0] / 3


@pytest.mark.parametrize("fault", ["stuck", "halved", "dead meter", "lost meter"])
def test_a_fault_in_part_of_a_ride_is_left_out(fault):
    samples, part = files.ride_samples(22), slice(1800, None)
    plain_bpm = score(fit(), sums_of(samples)).level.bpm
    channel, value = {
        "stuck": ("heart_rate_bpm", 120),
        "halved": ("heart_rate_bpm", samples["heart_rate_bpm"][part] / 2),
        "dead meter": ("power_w", 0),
        "lost meter": ("power_w", np.nan),
    }[fault]
    samples[channel][part] = value
    assert score(fit(), sums_of(samples)).level.bpm == pytest.approx(plain_bpm, abs=2.5)


def test_a_sensor_that_follows_the_cadence_is_neither_scored_nor_learnt():
    samples = files.ride_samples(22)
    locked = sums_of(changed(samples, heart_rate_bpm=88 + samples.time_s % 3.0))
    history = {FIRST + timedelta(at): [Outing(plain_sums(at))] for at in range(8)}
    assert len(judge_days(history | {FIRST + timedelta(8): [Outing(locked)]})) == 8


def test_the_power_balance_matches_a_hand_calculation():
    flat, climb = Cycling(71), Cycling(71, gradient_pct=8)
    assert flat.power_w(10) == pytest.approx((0.5 * 1.2 * 0.32 * 1000 + 80 * 9.81 * 0.005 * 10) / 0.975)
    assert climb.speed_m_s(280) == pytest.approx(3.93, abs=0.02)
    descent = replace(flat, gradient_pct=-5)
    assert descent.power_w(descent.speed_m_s(100)) == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize(
    "given",
    [
        ("speed_m_s", "distance_m"),
        ("heart_rate_bpm", "duration_s"),
        ("heart_rate_bpm", "distance_m"),
        ("power_w", "heart_rate_bpm"),
    ],
)
def test_any_two_values_give_the_same_effort(given):
    effort = steady.solve(fit(), Cycling(70), steady.Question(power_w=200, duration_s=3000))
    again = steady.solve(fit(), Cycling(70), steady.Question(**{name: getattr(effort, name) for name in given}))
    assert again[:5] == pytest.approx(effort[:5], rel=0.005)


def test_real_histories_beat_the_formula_and_meet_the_alert_targets(shared_data):
    dated = [("racer", "cycling"), ("club-rider", "cycling"), ("runner", "running")]
    histories = {name: recorded_history(shared_data / "rides" / "evaluate" / f"{name}.parquet") for name, _ in dated}
    scores = [drift_scores([ride for ride in histories[name] if ride.sport == sport]) for name, sport in dated]
    rates = alert_rates(scores[0].counts + scores[1].counts + scores[2].counts)
    assert np.mean([one.accuracy["of_formula"] for one in scores]) < 0.92
    assert (rates["alerts_a_month"] <= 0.5, rates["days_in_alert"] <= 0.1, rates["caught_8_bpm"] >= 0.75) == (True,) * 3
