import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from athletes.recordings.routes import Route
from coaching.simulator.seasons import STORIES
from forecasting.methods.courses import MAX_SECTIONS, Course
from forecasting.methods.pacing import course_schedule
from physiology.methods.motion import TOP_SPEED_M_S, Cycling
from tests.support import files
from tests.support.pacing_trial import trial


def course(profile_m):
    return Course.of(Route("", *np.array(list(profile_m.items()), float).T))


def ride(profile_m, *watts, **bike):
    sections = [{"start_m": 1000 * number, "power_w": power_w} for number, power_w in enumerate(watts)]
    return course_schedule(course(profile_m), Cycling(70, **bike), sections)


def last_speed_m_s(schedule):
    return (np.diff(schedule.distance_m) / np.diff(schedule.time_s))[-3]


def test_speed_settles_where_the_forces_balance():
    # 79 kg at 10 m/s: 3.87 N of rolling and 19.2 N of air, through a drivetrain of 97.5%
    assert last_speed_m_s(ride({0: 0, 5000: 0}, 236.7)) == pytest.approx(10, abs=0.01)
    # At 4 m/s up 8%: 61.8 N of weight, 3.86 N of rolling and 3.07 N of air
    assert last_speed_m_s(ride({0: -80, 1000: 0}, 282)) == pytest.approx(4, abs=0.01)
    # At 2,000 m the air is 81% as dense: 15.55 N
    assert last_speed_m_s(ride({0: 2000, 5000: 2000}, 199.2)) == pytest.approx(10, abs=0.01)


def test_a_steep_descent_is_coasted_and_its_momentum_carries_on():
    descent = ride({0: 500, 5000: 0}, 250)
    assert last_speed_m_s(descent) == pytest.approx(TOP_SPEED_M_S)
    assert descent.samples["power_w"][60:-10].max() == 0
    assert ride({0: 200, 2000: 0, 2300: 0}, 0).walked_m == 0
    assert ride({0: 0, 2000: 100}, 250, 0).walked_m > 900


def test_sections_follow_the_hills():
    assert course(files.HILL_M).section_starts_m() == [0, 2000, 4000, 7000]


@settings(max_examples=40)
@given(st.integers(200, 300_000), st.lists(st.floats(-400, 3000), min_size=2, max_size=60), st.floats(0, 2000))
def test_any_course_at_any_power_adds_up(length_m, altitudes_m, power_w):
    road = Course.of(Route("", np.linspace(0, length_m, len(altitudes_m)), np.array(altitudes_m)))
    starts_m = road.section_starts_m()
    assert starts_m[0] == 0
    assert len(starts_m) <= MAX_SECTIONS
    assert np.diff([*starts_m, length_m]).min() >= 200
    schedule = course_schedule(road, Cycling(70), [{"start_m": at_m, "power_w": power_w} for at_m in starts_m])
    assert length_m / TOP_SPEED_M_S - 1 <= schedule.duration_s <= length_m + 1
    assert schedule.samples["power_w"].sum() == pytest.approx(schedule.power_w @ np.diff(schedule.time_s), abs=1e-3)
    assert 0 <= schedule.power_w.min() <= schedule.power_w.max() <= power_w


def test_simulated_riders_who_follow_the_plan_spend_longer_in_the_zone_than_those_who_react():
    shares, time_error = trial([story.body for story in STORIES[:3]], zone=3, daily_sd_bpm=2, days=1)
    assert shares["plan"] > shares["reacting, by feel"] + 0.1
    assert time_error < 0.02
