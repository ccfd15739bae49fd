from datetime import timedelta
from itertools import pairwise

import numpy as np
import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from coaching.step_finder import find_steps
from tests.support import files
from tests.support.days import TODAY, add_rides, check_in, day, morning_of, plan_loads
from tests.support.teams import run_jobs

INTERVALS = [
    {"duration_s": 600, "power_w": 150},
    {"repeats": 3, "duration_s": 240, "power_w": 300, "rest_s": 180, "rest_w": 120},
]
LENGTHS_S, WATTS = np.array([600, *[240, 180] * 3]), np.array([150, *[300, 120] * 3])


def schedule(api, athlete, ahead, **plan):
    plan = api.create(f"athletes/{athlete}/pacing-plans/", name="Three of four", **plan or {"intervals": INTERVALS})[
        "id"
    ]
    return plan, api.create(f"athletes/{athlete}/planned-rides/", date=day(ahead), plan_id=plan)["id"]


@given(st.integers(300, 1500), st.lists(st.integers(120, 400), min_size=3, max_size=3), st.floats(0.9, 1.1))
def test_efforts_are_found_whatever_the_warm_up_and_the_rests(warm_up_s, rests_s, share):
    ridden_s = [warm_up_s, *(seconds for rest_s in rests_s for seconds in (240, rest_s))]
    power_w = share * np.repeat(WATTS, ridden_s) * np.random.default_rng(0).normal(1, 0.15, sum(ridden_s))
    assert find_steps(power_w, LENGTHS_S, WATTS)[1:-1] == pytest.approx(np.cumsum(ridden_s)[:-1], abs=5)


def test_an_effort_that_is_given_up_is_short_and_one_never_begun_is_left_out():
    power_w = np.repeat(WATTS[:5], [600, 240, 180, 100, 300]).astype(float)
    assert np.diff(find_steps(power_w, LENGTHS_S, WATTS))[1::2].tolist() == [240, 100, 0]


@given(st.lists(st.floats(0, 900) | st.just(np.nan), min_size=1, max_size=40), st.lists(st.integers(1, 90), min_size=1))
def test_steps_always_lie_in_order_within_the_ride(power_w, lengths_s):
    edges = find_steps(np.array(power_w), np.array(lengths_s), np.arange(len(lengths_s)) * 50.0).tolist()
    assert len(edges) == len(lengths_s) + 1
    assert all(first <= second for first, second in pairwise([0, *edges, len(power_w)]))


def test_the_ride_that_is_like_the_plan_shows_planned_against_done(owner, api):
    athlete = api.add_athlete(ftp_w=260)
    api.upload(athlete, files.history(range(TODAY - 9, TODAY - 2)))
    _, planned = schedule(api, athlete, -1)
    (commute,) = api.upload(athlete, files.steady((1860, 130, 120), start=morning_of(-1)))["ride_ids"]
    stretches = [(900, 150, 125), *[(240, 280, 165), (180, 120, 130)] * 3]
    (ride,) = api.upload(athlete, files.steady(*stretches, start=morning_of(-1) + timedelta(hours=5)))["ride_ids"]
    assert api.read(f"rides/{commute}/plan/") == {"comparison": None}
    found = api.read(f"rides/{ride}/plan/")["comparison"]
    assert (found["planned_ride_id"], found["planned_s"], found["done_s"]) == (planned, 1860, 2160)
    efforts, rests = found["steps"][1::2], found["steps"][2::2]
    assert [(one["time_s"], one["planned_w"], one["done_w"], one["done_hr_bpm"]) for one in efforts] == [
        (900 + 420 * number, 300, 280, 165) for number in range(3)
    ]
    assert 190 >= efforts[1]["planned_hr_bpm"] > rests[1]["planned_hr_bpm"] + 10
    traces = owner.browser.get(f"/rides/{ride}/chart/").json()["data"]
    (power_axis,) = (trace["yaxis"] for trace in traces if trace["name"] == "Power")
    assert [trace["yaxis"] for trace in traces if trace["name"] == "Planned"] == [power_axis, "y"]
    assert "Planned against done: Three of four" in owner.browser.get(f"/rides/{ride}/").text


def test_a_spin_is_not_the_workout_and_a_corrected_threshold_moves_both_loads(api):
    athlete = api.add_athlete(ftp_w=200)
    schedule(api, athlete, -1, power_w=200)
    (spin,) = add_rides(api, athlete, {-1: 20})
    assert api.read(f"rides/{spin}/plan/") == {"comparison": None}
    (ride,) = api.upload(athlete, files.steady((3600, 200, None), start=morning_of(-1)))["ride_ids"]
    api.change(f"athletes/{athlete}/", ftp_w=250)
    run_jobs(["default"])
    found = api.read(f"rides/{ride}/plan/")["comparison"]
    assert found["planned_load"] == found["done_load"] == 64


def test_a_course_is_compared_by_distance(api):
    athlete = api.add_athlete(ftp_w=260, weight_kg=70)
    (ride,) = api.upload(athlete, files.ride(TODAY - 1, 30))["ride_ids"]
    sections = [{"start_m": start_m, "power_w": 100} for start_m in (0, 3000, 7000)]
    schedule(api, athlete, -1, ride_id=ride, sections=sections)
    found, distance_m = api.read(f"rides/{ride}/plan/")["comparison"], api.read(f"rides/{ride}/streams/")["distance_m"]
    assert found["steps_found_by"] == "distance"
    assert [distance_m[step["time_s"]] for step in found["steps"]] == pytest.approx([0, 3000, 7000], abs=40)
    assert sum(step["done_s"] for step in found["steps"]) == 1800


@pytest.mark.parametrize(
    "content", [None, files.steady((1000, None, 130), start=morning_of(-1))], ids=["manual", "heart"]
)
def test_a_ride_without_power_is_compared_as_far_as_it_can_be(owner, api, athlete, content):
    schedule(api, athlete, -1)
    (ride,) = api.upload(athlete, content)["ride_ids"] if content else add_rides(api, athlete, {-1: 50})
    steps = api.read(f"rides/{ride}/plan/")["comparison"]["steps"]
    assert [step["done_s"] for step in steps] == ([600, 240, 160, 0, 0, 0, 0] if content else [])
    for page in (f"rides/{ride}/", f"rides/{ride}/chart/", f"athletes/{athlete}/calendar/?day={day(-1)}"):
        assert owner.browser.get(f"/{page}").status_code == 200


def test_only_days_to_come_follow_a_changed_plan_and_all_outlive_it(api):
    athlete = api.add_athlete(ftp_w=200)
    plan, _ = schedule(api, athlete, -3, power_w=200)
    coming = api.create(path := f"athletes/{athlete}/planned-rides/", date=day(2), plan_id=plan)["id"]
    api.change(f"pacing-plans/{plan}/", intervals=[{"duration_s": 1800, "power_w": 200}])
    run_jobs(["default"])
    api.remove(f"pacing-plans/{plan}/")
    api.change(f"planned-rides/{coming}/", note="Easy")
    assert [(one["plan_id"], one["load"]) for one in api.results(path)] == [(None, 100), (None, 50)]
    assert b'<SteadyState Duration="1800" Power="1.0000"/>' in api.get(f"/api/v1/planned-rides/{coming}/zwo/").content
    assert api.change(f"planned-rides/{coming}/", manual_load=0)["title"] == "Rest"
    foreign, _ = schedule(api, api.add_athlete("Other"), 1)
    for body in ({}, {"plan_id": foreign}, {"manual_load": -1}):
        api.call("post", path, {"date": day(1), **body}, status=400)


def test_the_projection_comes_true_when_the_plan_is_ridden(api, travel):
    athlete, loads = api.add_athlete(starting_fitness=60), {0: 90, 1: 0, 2: 60, 3: 30, 4: 0, 5: 20}
    add_rides(api, athlete, {-2: 150, -1: 100})
    plan_loads(api, athlete, loads)
    api.create(f"athletes/{athlete}/races/", date=day(6), name="Final")
    (start,) = api.results("race-board/")
    assert (start["days_left"], start["planned_days"]) == (6, 6)
    assert api.results(f"athletes/{athlete}/projection/")[6]["form"] == start["projected_form"]
    travel(days=6)
    add_rides(api, athlete, {ahead - 6: load for ahead, load in loads.items() if load})
    assert api.results(f"athletes/{athlete}/fitness/")[-1]["form"] == pytest.approx(start["projected_form"], abs=0.06)


def test_only_a_full_weeks_empty_days_are_rest_and_never_a_race(api, athlete):
    add_rides(api, athlete, dict.fromkeys(range(-28, 0, 2), 100))
    monday = 7 - timezone.now().weekday()
    plan_loads(
        api, athlete, {monday + ahead: load for ahead, load in {0: 120, 1: 0, 2: 0, 7: 60, 8: 60, 10: 60}.items()}
    )
    api.create(f"athletes/{athlete}/races/", date=day(monday + 12), name="Race")
    loads = [one["load"] for one in api.results(f"athletes/{athlete}/projection/")][monday : monday + 14]
    assert loads == [120, 0, 0, 50, 50, 50, 50, 60, 60, 0, 60, 0, 100, 0]


def test_the_race_board_reaches_three_weeks_and_projects_nothing_from_missing_rides(owner, api, athlete):
    add_rides(api, athlete, {-10: 100})
    for ahead in (-1, 21, 22):
        api.create(f"athletes/{athlete}/races/", date=day(ahead), name=f"In {ahead}")
    (start,) = api.results("race-board/")
    assert (start["name"], start["projected_form"], start["reasons"][0]["status"]) == ("In 21", None, "silent")
    assert api.results(f"athletes/{athlete}/projection/") == []
    assert owner.add_member("coach").api.results("race-board/") == []


def test_the_page_of_loads_changes_only_what_was_typed(owner, api, athlete):
    plan_loads(api, athlete, {7: 50, 8: 60})
    form = {f"initial-{day(7)}": 50, day(7): "", day(8): "", day(9): 0}
    assert owner.browser.post(f"/athletes/{athlete}/loads/edit/", form).status_code == 302
    days = api.results(f"athletes/{athlete}/calendar/?since={day(7)}&until={day(9)}")
    assert [one["planned_load"] for one in days] == [None, 60, 0]
    api.call("get", f"athletes/{athlete}/calendar/?since=2000-01-01", status=400)


def test_the_fitness_chart_marks_races_and_spells_of_illness(owner, api, athlete):
    add_rides(api, athlete, {-20: 100, -1: 50})
    for ahead in (-9, -8, -5):
        check_in(api, athlete, ahead, ill=True)
    api.create(f"athletes/{athlete}/races/", date=day(10), name="<b>Cup", priority="A")
    chart = owner.browser.get(f"/athletes/{athlete}/trends/fitness/")
    assert [shape["label"]["text"] for shape in chart.json()["layout"]["shapes"]] == ["Race A", "Illness", "Illness"]
    assert next(trace["x"][-1] for trace in chart.json()["data"] if trace["name"] == "Projected") == day(10)
    assert "Cup" not in chart.text
