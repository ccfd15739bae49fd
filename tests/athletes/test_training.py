"""Load, fitness, bests, zones, estimates and suggestions, as the API gives them."""

import csv
import io
from datetime import UTC, datetime, time, timedelta

import pytest

from tests.support import files
from tests.support.teams import run_jobs

HEART = {"sex": "male", "resting_hr_bpm": 50, "threshold_hr_bpm": 170, "max_hr_bpm": 190}


def ago(days):
    return datetime.combine(datetime.now(UTC).date() - timedelta(days=days), time(9), UTC)


def add(api, athlete, days, *stretches, **fields):
    return api.upload(athlete, files.steady(*stretches, start=ago(days)), **fields)["ride_ids"][0]


def figures(api, ride, *names):
    return tuple(map(api.read(f"rides/{ride}/").get, names))


def settled(api, path):
    run_jobs(["default"])
    return api.results(path)


def daily_loads(api, athlete):
    return [day["load"] for day in settled(api, f"athletes/{athlete}/fitness/")]


def bests(api, athlete, query=""):
    found = api.results(f"athletes/{athlete}/power-curve/{query}")
    return {best["duration_s"]: (best["power_w"], best["ride_id"]) for best in found if not best["after_kj"]}


def open_suggestions(api, athlete):
    return [one for one in settled(api, f"athletes/{athlete}/suggestions/") if not one["decision"]]


def test_load_comes_from_the_best_source_and_says_which(api):
    athlete = api.add_athlete(ftp_w=250, **HEART)
    ride = add(api, athlete, 1, (3600, 250, 150))
    steps = [
        ({"manual_load": 0, "perceived_effort": 4}, (0, "manual")),
        ({"manual_load": None}, (100, "power")),
        ({"manual_ftp_w": 500}, (25, "power")),
        ({"use_power": False}, (63.34, "heart_rate")),
        ({"use_heart_rate": False}, (40, "perceived_effort")),
        ({"perceived_effort": None}, (None, None)),
    ]
    for change, expected in steps:
        changed = api.change(f"rides/{ride}/", **change)
        assert (changed["load"], changed["load_source"]) == expected
        assert daily_loads(api, athlete) == [expected[0] or 0, 0]


def test_a_power_meter_that_died_early_leaves_the_load_to_heart_rate(api):
    ride = add(api, api.add_athlete(ftp_w=250, **HEART), 1, (600, 250, 150), (3000, None, 150))
    assert figures(api, ride, "load", "load_source", "power_s") == (63.34, "heart_rate", 600)


def test_each_ride_is_measured_against_the_thresholds_of_its_local_day(api):
    athlete = api.add_athlete(time_zone="Pacific/Honolulu")
    api.create(f"athletes/{athlete}/thresholds/", date="2020-01-01", ftp_w=200)
    first, second = add(api, athlete, 3, (3600, 200, None)), add(api, athlete, 2, (3600, 200, None))
    later = api.create(f"athletes/{athlete}/thresholds/", date=str(ago(3).date()), ftp_w=250)
    assert [figures(api, ride, "intensity") for ride in (first, second)] == [(1,), (0.8,)]
    assert daily_loads(api, athlete)[:2] == [100, 64]
    api.remove(f"thresholds/{later['id']}/")
    assert daily_loads(api, athlete)[:2] == [100, 100]


def test_manual_rides_count_and_fitness_can_be_given_a_start(api, athlete):
    ride = api.create(f"athletes/{athlete}/rides/", start_time=ago(1), timer_s=3600, sport="swimming", manual_load=100)
    first, _ = settled(api, f"athletes/{athlete}/fitness/")
    assert (ride["is_manual"], first["fitness"], first["fatigue"], first["is_settling"]) == (True, 2.381, 14.286, True)
    api.change(f"athletes/{athlete}/", starting_fitness=100)
    (today,) = api.results(f"athletes/{athlete}/fitness/?since={ago(0).date()}")
    assert (today["fitness"], today["form"], today["is_settling"]) == (97.619, 0, False)
    assert api.change(f"rides/{ride['id']}/", timer_s=1800, manual_load=None, perceived_effort=6)["load"] == 30
    assert (api.read(f"rides/{ride['id']}/streams/")["time_s"], api.results(f"rides/{ride['id']}/laps/")) == ([], [])
    api.call("post", f"athletes/{athlete}/rides/", {"start_time": ago(1), "timer_s": -5}, status=400)
    api.remove(f"rides/{ride['id']}/")
    assert daily_loads(api, athlete) == []


def test_each_best_names_its_ride_and_follows_changes(api, athlete):
    sprint, steady = add(api, athlete, 9, (5, 900, None), (60, 100, None)), add(api, athlete, 2, (90, 300, None))
    assert [bests(api, athlete)[duration_s] for duration_s in (5, 60)] == [(900, sprint), (300, steady)]
    assert bests(api, athlete, f"?since={ago(8).date()}")[5] == (300, steady)
    for off, on in [
        ({"use_power": False}, {"use_power": True}),
        ({"counts_for_bests": False}, {"counts_for_bests": True}),
    ]:
        api.change(f"rides/{sprint}/", **off)
        assert bests(api, athlete)[5] == (300, steady)
        api.change(f"rides/{sprint}/", **on)
    api.change(f"rides/{steady}/", sport="running")
    assert (bests(api, athlete)[60][1], bests(api, athlete, "?sport=running")[60][1]) == (sprint, steady)


def test_critical_power_names_its_efforts_and_gives_rides_a_balance(api, athlete):
    short = add(api, athlete, 9, (180, 360, None), (60, 0, None))
    assert "Needs" in api.read(f"athletes/{athlete}/critical-power/")["message"]
    assert "w_prime_balance_j" not in api.read(f"rides/{short}/streams/")
    long = add(api, athlete, 2, (720, 285, None))
    fit = api.read(f"athletes/{athlete}/critical-power/")
    assert (fit["critical_power_w"], fit["w_prime_j"], [one["ride_id"] for one in fit["efforts"]]) == (
        260,
        18_000,
        [short, long],
    )
    assert api.read(f"rides/{long}/streams/")["w_prime_balance_j"][-1] == 0
    api.change(f"athletes/{athlete}/", critical_power_w=275)
    assert api.read(f"rides/{long}/streams/")["w_prime_balance_j"][-1] == 10_800


def test_time_in_zones_follows_the_scheme(api):
    athlete = api.add_athlete(ftp_w=200, threshold_hr_bpm=160)
    ride = add(api, athlete, 2, (60, 109, 143), (30, 110, 144), (10, 300, 160))

    def times_s():
        return [[zone["time_s"] for zone in zones] for zones in api.read(f"rides/{ride}/")["time_in_zones"].values()]

    assert times_s() == [[60, 30, 0, 0, 0, 0, 10], [0, 0, 90, 10, 0]]
    zones = api.create(f"athletes/{athlete}/zones/", date="2020-01-01", power_scheme="seiler", hr_scheme="friel")
    assert times_s() == [[90, 0, 10], [0, 60, 30, 0, 10, 0, 0]]
    api.call("patch", f"zones/{zones['id']}/", {"power_zones_w": [110]}, status=400)
    api.change(f"zones/{zones['id']}/", power_zones_w=[110], power_scheme=None)
    weeks = [row for row in api.results(f"athletes/{athlete}/time-in-zones/") if row["sensor"] == "power"]
    assert [(row["scheme"], row["time_s"]) for row in weeks] == [("custom", 60), ("custom", 40)]


def test_decoupling_is_shown_only_for_a_steady_aerobic_hour(api):
    athlete = api.add_athlete(ftp_w=280)
    steady = add(api, athlete, 1, (1800, 200, 140), (1800, 200, 147))
    surging = add(api, athlete, 2, *[(120, 330, 150), (240, 60, 140)] * 10)
    assert figures(api, steady, "decoupling_pct", "efficiency_w_bpm") == (4.76, 1.394)
    assert figures(api, surging, "decoupling_pct") == (None,)
    assert api.change(f"rides/{steady}/", manual_ftp_w=205)["decoupling_pct"] is None


def test_an_athlete_without_thresholds_gets_dated_estimates_until_one_is_given(api, athlete):
    old, new = add(api, athlete, 400, (1200, 200, 150)), add(api, athlete, 1, (1200, 300, 170))
    profile = api.read(f"athletes/{athlete}/")
    assert (profile["ftp_w"], profile["estimates"]["ftp_w"], profile["estimates"]["threshold_hr_bpm"]) == (
        None,
        285,
        167,
    )
    names = ("ftp_w", "ftp_is_estimated", "load_is_estimated")
    assert [figures(api, ride, *names) for ride in (old, new)] == [(190, True, True), (285, True, True)]
    assert "ftp_w" not in api.change(f"athletes/{athlete}/", ftp_w=285)["estimates"]
    assert figures(api, old, *names) == (285, False, False)


def test_an_easy_ride_after_a_long_break_is_not_its_own_threshold(api, athlete):
    _, easy, _ = (add(api, athlete, days, (1200, power_w, None)) for days, power_w in ((400, 320), (30, 150), (9, 300)))
    assert figures(api, easy, "ftp_w") == (285,)


def test_accepting_a_first_threshold_leaves_earlier_rides_their_estimates(api, athlete):
    old, new = add(api, athlete, 400, (1200, 200, None)), add(api, athlete, 1, (1200, 300, None))
    api.call("post", f"suggestions/{open_suggestions(api, athlete)[0]['id']}/accept/", status=200)
    assert [figures(api, ride, "ftp_w", "ftp_is_estimated") for ride in (old, new)] == [(190, True), (285, False)]


def test_a_suggestion_changes_nothing_until_it_is_accepted(api, athlete):
    api.create(f"athletes/{athlete}/thresholds/", date="2020-01-01", ftp_w=250)
    before, test = add(api, athlete, 9, (1200, 265, None)), add(api, athlete, 5, (1200, 300, None))
    (suggestion,) = open_suggestions(api, athlete)
    assert (suggestion["name"], suggestion["value"], suggestion["ride_id"]) == ("ftp_w", 285, test)
    assert api.read(f"athletes/{athlete}/")["ftp_w"] == 250
    api.call("post", f"suggestions/{suggestion['id']}/accept/", status=200)
    api.call("post", f"suggestions/{suggestion['id']}/reject/", status=400)
    assert ([figures(api, ride, "ftp_w") for ride in (before, test)], open_suggestions(api, athlete)) == (
        [(250,), (285,)],
        [],
    )


def test_a_rejected_suggestion_stays_away_and_one_goes_with_its_ride(api):
    athlete = api.add_athlete(ftp_w=250)
    for days, power_w in ((9, 400), (8, 390)):
        add(api, athlete, days, (1200, power_w, None))
    api.call("post", f"suggestions/{open_suggestions(api, athlete)[0]['id']}/reject/", status=200)
    assert open_suggestions(api, athlete) == []
    ride = add(api, athlete, 2, (1200, 300, None))
    assert [one["value"] for one in open_suggestions(api, athlete)] == [285]
    api.remove(f"rides/{ride}/")
    assert open_suggestions(api, athlete) == []


def test_the_models_follow_a_sensor_that_is_switched_off(api, athlete):
    *_, last = api.upload(athlete, files.history(range(7)))["ride_ids"]
    before = figures(api, last, "drift_bpm", "peak_ao20_ml_min")
    api.change(f"rides/{last}/", use_power=False)
    run_jobs(["default"])
    drift_bpm, ao20_ml_min = figures(api, last, "drift_bpm", "peak_ao20_ml_min")
    assert (before[0] is not None, drift_bpm, ao20_ml_min != before[1]) == (True, None, True)
    assert "power_w" not in api.read(f"rides/{last}/streams/")
    api.change(f"rides/{last}/", use_power=True)
    run_jobs(["default"])
    assert figures(api, last, "drift_bpm", "peak_ao20_ml_min") == before


def test_impossible_readings_are_masked_and_reported(api, athlete):
    ride = add(api, athlete, 1, (60, 200, 140), (1, 30_000, 140), (60, 200, 140), (3, 200, 250), (9, 200, 140))
    assert figures(api, ride, "max_power_w", "max_hr_bpm", "warnings") == (
        200,
        140,
        ["Impossible heart rate was left out for 3 s.", "Impossible power was left out for 1 s."],
    )


def exported(api, path):
    reply = api.get(f"/api/v1/{path}format=csv")
    assert (reply.status_code, reply["Content-Type"]) == (200, "text/csv; charset=utf-8")
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


@pytest.mark.parametrize("title", ["=1+1", "+A1", "-2", "@SUM(A1)"])
def test_an_export_is_whole_and_its_text_is_no_formula(api, title):
    athlete = api.add_athlete(ftp_w=250)
    api.change(f"rides/{add(api, athlete, 1, (3600, 250, None))}/", title=title)
    add(api, athlete, 2, (60, 100, 120))
    first, _ = exported(api, f"athletes/{athlete}/rides/?page_size=1&")
    assert (first["title"], first["load"], first["mean_hr_bpm"]) == (f"'{title}", "100", "")


def test_every_table_is_exported_and_samples_can_be_imported_again(api):
    athlete = api.add_athlete(ftp_w=250)
    assert exported(api, f"athletes/{athlete}/power-curve/?") == []
    ride = add(api, athlete, 1, (600, 250, 150), (60, None, 150))
    under = [
        f"athletes/{athlete}/{name}/" for name in ("fitness", "power-curve", "time-in-zones", "thresholds", "uploads")
    ]
    for path in [*under, f"rides/{ride}/laps/", f"rides/{ride}/power-curve/"]:
        assert len(exported(api, f"{path}?")) == len(api.results(path)) > 0
    assert api.get(f"/api/v1/{under[0]}?format=csv&since=soon").json().keys() == {"since"}
    assert "Needs" in exported(api, f"athletes/{athlete}/critical-power/?")[0]["message"]
    samples = api.get(f"/api/v1/rides/{ride}/streams/?format=csv").content
    (copy,) = api.upload(api.add_athlete(), samples, start_time=ago(1))["ride_ids"]
    assert figures(api, copy, "timer_s", "power_s", "mean_power_w") == (660, 600, 250)


@pytest.mark.parametrize("others", [{}, {"max_hr_bpm": 190}])
def test_a_first_guess_typed_today_stays_for_the_rides_before_an_accepted_suggestion(api, others):
    athlete = api.add_athlete(ftp_w=200, **others)
    old, test = add(api, athlete, 900, (1200, 200, None)), add(api, athlete, 5, (1200, 300, None))
    api.call("post", f"suggestions/{open_suggestions(api, athlete)[0]['id']}/accept/", status=200)
    assert [figures(api, ride, "ftp_w") for ride in (old, test)] == [(200,), (285,)]
    assert api.read(f"athletes/{athlete}/").items() >= {"ftp_w": 285, **others}.items()


def test_a_threshold_heart_rate_above_an_old_maximum_still_gives_a_load(api, athlete):
    api.create(f"athletes/{athlete}/thresholds/", date="2020-01-01", max_hr_bpm=175)
    api.change(f"athletes/{athlete}/", threshold_hr_bpm=176)
    assert figures(api, add(api, athlete, 0, (3600, None, 176)), "load") == (100,)
