import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from athletes.metrics.summary import ride_summary, weighted_power_w
from athletes.recordings.columnar import dump_samples, load_samples
from athletes.recordings.samples import CHANNELS, UnreadableError
from athletes.recordings.signals import recent_means
from tests.support.files import samples_of

NAN = np.nan


def test_coasting_dropout_and_pause_stay_apart():
    samples = samples_of([0, 1, 2, 3, 500, 501], power_w=[200, 0, NAN, 200, 100, 100])
    assert samples.time_s.tolist() == [0, 1, 2, 3, 500, 501]
    np.testing.assert_equal(samples["power_w"], [200, 0, NAN, 200, 100, 100])
    assert ride_summary(samples)["mean_power_w"] == 120


def test_short_gaps_are_bridged():
    assert samples_of([0, 1, 5], heart_rate_bpm=[100, 100, 108])["heart_rate_bpm"].tolist() == [
        100,
        100,
        102,
        104,
        106,
        108,
    ]


def test_a_device_that_seldom_records_has_not_paused():
    assert len(samples_of([0, 30, 60, 90, 400], heart_rate_bpm=[100] * 5)) == 92


def test_timer_events_decide_what_is_a_pause():
    samples = samples_of([0, 1, 11, 12, 72, 73], timer_stops_s=[[1, 11]], heart_rate_bpm=[100] * 6)
    assert samples.time_s.tolist() == [0, 1, *range(11, 74)]
    assert np.isnan(samples["heart_rate_bpm"]).sum() == 59


def test_a_clock_jump_of_weeks_takes_no_room():
    samples = samples_of([0, 1, 2_000_000, 2_000_001], heart_rate_bpm=[100] * 4)
    assert (len(samples), len(samples.on_timeline("heart_rate_bpm"))) == (4, 603)


def test_records_of_one_second_merge_in_any_order():
    samples = samples_of([1, 0.5, 0, 0], heart_rate_bpm=[110, NAN, 100, NAN], power_w=[50, 300, NAN, 100])
    assert (samples["heart_rate_bpm"].tolist(), samples["power_w"].tolist()) == ([100, 110], [200, 50])


def test_zeros_throughout_mean_no_sensor_and_spikes_are_dropped():
    assert not samples_of([0, 1], heart_rate_bpm=[0, 0], power_w=[0, 0]).channels
    assert ride_summary(samples_of([0, 1, 2], power_w=[100, 30_000, 100]))["mean_power_w"] == 100


def test_an_endless_recording_is_refused():
    with pytest.raises(UnreadableError, match="72 hours"):
        samples_of(np.arange(0, 80 * 3600, 20), power_w=np.ones(80 * 180))


@pytest.mark.parametrize(
    ("power_w", "expected_w"),
    [([250] * 3600, 250), (([400] * 60 + [100] * 60) * 30, 315.15), ([300] * 29, None)],
)
def test_weighted_power(power_w, expected_w):
    assert weighted_power_w(np.array(power_w, float)) == pytest.approx(expected_w, abs=0.06)


@given(st.lists(st.tuples(st.floats() | st.integers(0, 200), st.floats() | st.integers(0, 300)), min_size=1))
def test_any_numbers_become_plausible_samples_that_survive_storage(rows):
    time_s, values = zip(*rows, strict=True)
    try:
        samples = samples_of(time_s, heart_rate_bpm=values, power_w=values)
    except UnreadableError:
        return
    assert (np.diff(samples.time_s) > 0).all()
    stored = load_samples(dump_samples(samples))
    for name, cleaned in samples.channels.items():
        assert CHANNELS[name][0] <= np.nanmin(cleaned) <= np.nanmax(cleaned) <= CHANNELS[name][1]
        np.testing.assert_allclose(stored[name], cleaned, atol=1e-3)


def test_a_heart_rate_spike_is_dropped_even_at_the_end_but_a_real_rise_is_not():
    rise = list(range(100, 190, 3))
    samples = samples_of(range(62), heart_rate_bpm=[100] * 14 + [200] + [100] * 15 + rise + [100, 100])
    np.testing.assert_equal(samples["heart_rate_bpm"], [100] * 30 + rise + [NAN, NAN])


@pytest.mark.parametrize(
    ("fault", "at"), [(900_000, slice(300, 301)), (-50_000, slice(300, 301)), (-52_400, slice(300, None))]
)
def test_distance_survives_a_bad_reading_or_a_reset(fault, at):
    counter_m = 50_000 + 8.0 * np.arange(600)
    counter_m[at] += fault
    assert ride_summary(samples_of(range(600), distance_m=counter_m))["distance_m"] == pytest.approx(4792, rel=0.01)


@pytest.mark.parametrize(("fault_w", "masked_s"), [([1900], 1), ([2047] * 90, 90), ([900] * 700, 700)])
def test_power_that_nobody_can_give_is_masked_but_a_sprint_is_not(fault_w, masked_s):
    sprint_w = [1500, 1800, *[1400] * 15]
    power_w = [200] * 60 + sprint_w + [200] * 700 + fault_w + [200] * 60
    samples = samples_of(range(len(power_w)), power_w=power_w)
    assert (samples.masked_s, np.nanmax(samples["power_w"])) == ({"power_w": masked_s}, 1800)


def test_a_clock_that_is_set_back_does_not_fold_the_ride_onto_itself():
    counter_m = 8.0 * np.arange(200)
    assert samples_of([*range(100), *range(40, 140)], distance_m=counter_m)["distance_m"].tolist() == counter_m.tolist()
    assert len(samples_of([*range(100), 5, *range(101, 200)], distance_m=counter_m)) == 200
    assert len(samples_of(range(6000, 0, -30), distance_m=counter_m[::-1])) == 5971


def test_a_position_without_a_fix_adds_no_distance():
    samples = samples_of(range(4), latitude_deg=[0, 50, 0, 50.001], longitude_deg=[0, 8, 0, 8])
    assert np.nanmax(samples["distance_m"]) == pytest.approx(111.2, abs=0.1)


def test_a_stray_first_or_last_time_is_dropped():
    assert samples_of([0, *range(10**6, 10**6 + 60), 10**8], power_w=np.ones(62)).time_s[[0, -1]].tolist() == [
        10**6,
        10**6 + 59,
    ]


def test_power_in_every_second_record_is_no_dropout():
    assert ride_summary(samples_of(range(201), power_w=[250, NAN] * 100 + [250]))["power_s"] == 201


def test_a_recent_mean_is_missing_and_not_infinite_hours_after_its_last_value():
    (means,) = recent_means(np.r_[np.full(60, 150.0), np.full(5000, np.nan)], [1])
    assert (means[100], np.isinf(means).any(), np.isnan(means[-1])) == (pytest.approx(150), False, True)
