import re
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from coaching.roster.entries import roster
from coaching.roster.flags import Need
from pulseline.teams.access import Actor
from tests.support import files
from tests.support.days import TODAY, add_rides, check_in, day, entry, morning_of, plan_loads, reasons
from tests.support.teams import Api, run_jobs


def rider(api, name, offsets_bpm, ended_days_ago=1, minutes=80):
    days = range(TODAY - ended_days_ago - len(offsets_bpm) + 1, TODAY)
    rides = {f"{day}.csv": files.ride(day, minutes, bpm) for day, bpm in zip(days, offsets_bpm, strict=False)}
    return api.upload(api.add_athlete(name), files.zipped(rides))["ride_ids"]


def test_the_roster_is_sorted_by_need_and_says_why(owner, api):
    rider(api, "A steady", [0] * 12)
    rider(api, "B silent", [0] * 9 + [12] * 3, ended_days_ago=10)
    rider(api, "C ill", [0] * 9 + [12] * 3)
    misdated = api.upload(api.results("athletes/")[-1]["id"], files.ride(TODAY + 3000))
    assert "in the future" in misdated["message"]
    with owner.scope():
        ill, silent, steady = roster(Actor(owner.membership))
    assert [entry.need for entry in (ill, silent, steady)] == [Need.HIGH, Need.SILENT, Need.NORMAL]
    assert "bpm above normal" in ill.reason
    assert "10 days" in silent.reason
    assert (steady.facts.last_ride, silent.week.timer_s) == (timezone.now().date() - timedelta(days=1), None)


def test_a_low_heart_rate_is_read_with_the_effort_and_the_power_meter(owner, api):
    ride_ids = rider(api, "Low", [0] * 9 + [-12] * 3)

    def after(rides, **values):
        for ride in rides:
            api.change(f"rides/{ride}/", **values)
        run_jobs(["default"])
        with owner.scope():
            (only,) = roster(Actor(owner.membership))
        assert api.results(f"athletes/{only.athlete.pk}/drift/")[0]["reason"] == only.reason
        return only.need, only.reason.rpartition(". ")[2]

    assert after([]) == (Need.LOW, "Fitter, or overreached? Ask how it felt.")
    assert after(ride_ids, perceived_effort=5)[0] == Need.FITTER
    need, advice = after(ride_ids[-3:], perceived_effort=8)
    assert (need, "overreaching" in advice) == (Need.OVERREACHED, True)
    need, advice = after(ride_ids[-3:], perceived_effort=5, power_meter="New pedals")
    assert (need, "new power meter" in advice) == (Need.LOW, True)


def test_only_a_fall_that_has_been_coming_counts_as_fitness(owner, api):
    rider(api, "Gradual", [*np.linspace(0, -12, 47), -17, -17, -17], minutes=40)
    rider(api, "Sudden", [0] * 38 + [-12] * 12, minutes=40)
    with owner.scope():
        sudden, gradual = roster(Actor(owner.membership))
    assert (sudden.athlete.name, sudden.need, gradual.need) == ("Sudden", Need.LOW, Need.FITTER)
    assert "It continues a fall" in gradual.reason


def test_more_athletes_take_no_more_queries(owner, api, django_assert_max_num_queries):
    def queries_with(more):
        for number in range(more):
            athlete = api.add_athlete(f"Rider {number}", ftp_w=200)
            (ride,) = add_rides(api, athlete, {-1: 50})
            check_in(api, athlete, ill=True)
            api.create(f"athletes/{athlete}/races/", date=day(3), name="Race")
            Api(api.create(f"athletes/{athlete}/tokens/", name="app")["token"]).create(
                f"athletes/{athlete}/comments/", text="Hi", ride_id=ride
            )
        run_jobs(["default"])
        counts = []
        for path in ("", "races/", "notices/", "api/v1/roster/", "api/v1/race-board/", "api/v1/notices/"):
            with CaptureQueriesContext(connection) as queries:
                assert owner.browser.get(f"/{path}").status_code == 200
            counts.append(len(queries))
        return counts

    assert queries_with(1) == queries_with(6)
    with django_assert_max_num_queries(8):
        assert len(api.results("athletes/")) == 7


def test_missing_rides_are_not_shown_as_a_rest_week(api):
    missing, resting = (api.add_athlete(name) for name in ("Missing", "Resting"))
    for athlete in (missing, resting):
        add_rides(api, athlete, {-8: 100, -7: 100})
    # Checking in shows that the athlete is there, and not that their rides arrive.
    for ahead in range(-6, 1):
        check_in(api, missing, ahead, sleep_h=8)
    plan_loads(api, resting, {-6: 0, -5: 0})
    for ahead in (-4, -3):
        check_in(api, resting, ahead, resting=True)
    lost, rested = entry(api, missing), entry(api, resting)
    assert (lost["sync"], lost["week_load"], lost["form"], lost["daily_loads"]) == (
        "missing",
        None,
        None,
        [100, *[None] * 6],
    )
    assert list(reasons(api, missing)) == ["silent"]
    assert (rested["sync"], rested["needs_attention"]) == ("resting", False)
    assert rested["daily_loads"] == [100, 0, 0, 0, 0, None, None]


def test_a_failed_upload_shows_until_a_later_one_works(api, athlete):
    api.upload(athlete, b"no ride")
    assert (entry(api, athlete)["sync"], list(reasons(api, athlete))) == ("failed", ["upload"])
    api.upload(athlete, files.ride(files.days_ago(1), 5))
    assert (entry(api, athlete)["sync"], reasons(api, athlete)) == ("current", {})


@pytest.mark.parametrize("first", [-3, -60])
def test_the_rosters_fitness_is_that_of_the_whole_history_also_days_later(api, travel, first):
    athlete = api.add_athlete(starting_fitness=40, starting_fatigue=70)
    add_rides(api, athlete, {first: 300, -2: 80, -1: 120})
    for _ in range(2):
        shown, today = entry(api, athlete), api.results(f"athletes/{athlete}/fitness/")[-1]
        for name in ("fitness", "form", "ramp"):
            assert shown[name] == pytest.approx(today[name], abs=0.06)
        travel(days=2)


def test_each_member_has_their_own_rules(owner, api):
    athlete = api.add_athlete(starting_fitness=40)
    add_rides(api, athlete, dict.fromkeys(range(-6, 0), 150))
    coach = owner.add_member("coach", [athlete]).api
    coach.change("preferences/", highest_ramp=30, rules_off=["form"])
    assert (list(reasons(api, athlete)), reasons(coach, athlete)) == (["form", "ramp"], {})
    coach.call("patch", "preferences/", {"rules_off": ["illness"]}, status=400)
    # From zero, the same rides only show that the history is short.
    api.change(f"athletes/{athlete}/", starting_fitness=None)
    run_jobs(["default"])
    assert reasons(api, athlete) == {}


def test_load_asks_for_attention_against_a_plan_and_not_against_the_usual(api, athlete):
    add_rides(api, athlete, {-35: 100, -28: 100, -21: 100, -14: 100, -9: 0.1, -5: 25, -1: 25})
    assert [(one["status"], one["asks_attention"]) for one in entry(api, athlete)["reasons"]] == [("load", False)]
    plan_loads(api, athlete, {-3: 80, -2: 0, -1: 120})
    assert reasons(api, athlete) == {"off_plan": "On 3 planned days, the load was 25, 12% of the planned 200."}


@pytest.mark.parametrize(
    ("ridden", "planned"),
    [(range(-9, -3), range(-9, 3)), (range(-9, 0), range(-3, 9)), (range(-9, 0), [-9, -2, *range(9)])],
)
def test_neither_rides_that_may_be_late_nor_days_before_a_plan_are_off_plan(api, athlete, ridden, planned):
    add_rides(api, athlete, dict.fromkeys(ridden, 60))
    plan_loads(api, athlete, dict.fromkeys(planned, 60))
    assert reasons(api, athlete) == {}


def test_a_long_gap_and_a_ride_without_load_are_not_drawn_as_rest(api, athlete):
    add_rides(api, athlete, {-12: 50, -4: 50, -3: None, -1: 50})
    assert entry(api, athlete)["daily_loads"] == [None, None, None, 50, None, 0, 50]


def test_an_injury_explains_only_the_days_after_it_was_reported(api):
    late, prompt = (api.add_athlete(name) for name in "AB")
    for athlete, reported in ((late, 0), (prompt, -7)):
        add_rides(api, athlete, {-9: 50})
        check_in(api, athlete, reported, injured=True)
    assert [entry(api, athlete)["sync"] for athlete in (late, prompt)] == ["missing", "resting"]


def test_a_weekly_check_in_keeps_a_long_injury_known(api, athlete):
    add_rides(api, athlete, {-40: 50})
    for ahead in (-21, -14, -7, 0):
        check_in(api, athlete, ahead, injured=True)
    assert (entry(api, athlete)["sync"], list(reasons(api, athlete))) == ("resting", ["injured"])


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_week_is_made_of_the_athletes_own_days(api, zone):
    athlete, today = api.add_athlete(time_zone=zone), timezone.localdate(timezone=ZoneInfo(zone))
    for ago, time, load in ((7, "23:30", 10), (6, "00:10", 20), (3, "23:30", 30), (0, "00:10", 40)):
        start = f"{today - timedelta(days=ago)}T{time}"
        api.create(f"athletes/{athlete}/rides/", start_time=start, timer_s=600, manual_load=load)
    api.create(f"athletes/{athlete}/races/", date=today, name="Today")
    run_jobs(["default"])
    row = entry(api, athlete)
    assert (row["daily_loads"], row["week_s"], row["next_race"]) == ([20, 0, 0, 30, 0, 0, 40], 1800, "Today")
    assert [start["days_left"] for start in api.results("race-board/")] == [0]


def test_a_second_illness_breaks_through_the_snooze_of_the_first(api, athlete, travel):
    check_in(api, athlete, ill=True)
    api.call("post", f"athletes/{athlete}/acknowledgement/", {"snoozed_until": day(40)}, status=200)
    for is_ill, found in ((True, []), (True, []), (False, []), (True, ["ill"])):
        travel(days=5)
        check_in(api, athlete, ill=is_ill)
        run_jobs(["default"])
        assert list(reasons(api, athlete)) == found


def test_check_ins_and_feel_give_reasons(api, athlete):
    for ahead in range(-10, -3):
        check_in(api, athlete, ahead, resting_hr_bpm=48, hrv_ms=80)
    check_in(api, athlete, -1, resting_hr_bpm=58, hrv_ms=78, sleep_h=5)
    assert reasons(api, athlete) == {}
    today = check_in(api, athlete, resting_hr_bpm=54, hrv_ms=70, sleep_h=6, ill=True)
    add_rides(api, athlete, {-1: 50}, feel=1, perceived_effort=9)
    found = reasons(api, athlete)
    assert list(found) == ["ill", "recovery", "feel"]
    assert found["recovery"].endswith("resting heart rate 56 bpm (usually 48), 5.5 hours of sleep.")
    api.change(f"check-ins/{today}/", ill=False)
    assert "ill" not in reasons(api, athlete)
    api.call("post", f"athletes/{athlete}/check-ins/", {"date": day(5)}, status=400)


def test_a_new_best_and_an_old_threshold_are_remarks(api, athlete):
    api.create(f"athletes/{athlete}/thresholds/", date=day(-140), ftp_w=400)
    rides = {
        f"{ago}.csv": files.steady((90, 330 if ago == 1 else 300, None), start=morning_of(-ago)) for ago in range(1, 23)
    }
    api.upload(athlete, files.zipped(rides))
    row = entry(api, athlete)
    assert [one["reason"] for one in row["reasons"]] == [
        "330 W for 1\xa0min, up from 300 in the past year.",
        "The threshold power is 20 weeks old.",
    ]
    assert not row["needs_attention"]


def test_acknowledging_covers_what_was_seen_for_a_week(owner, api, athlete, travel):
    add_rides(api, athlete, {-9: 50})
    seen = re.search(r'name="seen" value="(.*?)"', owner.browser.get("/").text)[1]
    api.upload(athlete, b"no ride")
    assert owner.browser.post(f"/athletes/{athlete}/acknowledge/?group=A", {"seen": seen}).url == "/?group=A"
    assert list(reasons(api, athlete)) == ["upload"]
    api.call("post", f"athletes/{athlete}/acknowledgement/", {}, status=200)
    travel(days=7)
    assert reasons(api, athlete) == {}
    travel(days=1)
    assert list(reasons(api, athlete)) == ["silent"]


def test_a_snooze_holds_back_all_but_what_the_athlete_reports_and_stays_among_coaches(owner, api, athlete, travel):
    add_rides(api, athlete, {-1: 50})
    path, rider = f"athletes/{athlete}/acknowledgement/", owner.add_member("athlete", [athlete])
    api.call("post", path, {"snoozed_until": day(-1)}, status=400)
    rider.api.call("post", path, {}, status=403)
    api.call("post", path, {"snoozed_until": day(20), "note": "Moody lately"}, status=200)
    assert "Moody" in owner.browser.get(f"/athletes/{athlete}/").text
    for page in (f"/athletes/{athlete}/", f"/athletes/{athlete}/today/", "/api/v1/roster/"):
        assert "Moody" not in rider.browser.get(page).text
    travel(days=10)
    assert (entry(api, athlete)["sync"], reasons(api, athlete)) == ("missing", {})
    rider.api.create(f"athletes/{athlete}/comments/", text="Back soon")
    assert list(reasons(api, athlete)) == ["comment"]
    api.remove(path)
    assert list(reasons(api, athlete)) == ["comment", "silent"]


def test_groups_and_search(owner, api):
    for name, group in (("Émile A", "Juniors"), ("Emil B", "Juniors"), ("Émile C", "Masters")):
        api.add_athlete(name, group=group)
    for query, found in {"search=éMILE": "AC", "group=Juniors": "BA", "search=jun+émile": "A", "search=x": ""}.items():
        assert "".join(row["name"][-1] for row in api.results(f"roster/?{query}")) == found
        assert "".join(re.findall(r"mile? (\w)</a>", owner.browser.get(f"/?{query}").text)) == found
