from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from threading import Barrier

import pytest
from django.db import connection

from athletes import importing
from pulseline.jobs.kinds import DEFAULT_QUEUE
from pulseline.jobs.running import run_job
from tests.support.files import fit_ride, fit_sessions, gpx, zipped
from tests.support.teams import run_jobs, take_messages

RICH, POOR = fit_ride(range(600)), gpx(range(100, 720), "Hills")


def rides(api, athlete):
    return [api.read(f"rides/{ride['id']}/") for ride in reversed(api.results(f"athletes/{athlete}/rides/"))]


def originals(api, ride):
    return [api.get(f"/api/v1/sources/{source['id']}/original/").getvalue() for source in ride["sources"]]


@pytest.mark.parametrize("sent", [[RICH, POOR], [POOR, RICH], [zipped({"a": POOR, "b": RICH})]], ids=["1", "2", "zip"])
def test_the_richer_recording_wins_and_both_originals_stay(api, athlete, sent):
    *_, last = (api.upload(athlete, content) for content in sent)
    (ride,) = rides(api, athlete)
    assert (ride["timer_s"], ride["mean_power_w"], ride["title"]) == (600, 224.5, "Hills")
    assert (originals(api, ride), [source["in_use"] for source in ride["sources"]]) == ([RICH, POOR], [True, False])
    assert (last["status"], last["counts"]["duplicate"]) == ("done", 1)


def test_two_workers_with_the_same_ride_at_once(api, athlete, monkeypatch):
    run_jobs()
    both_have_read, read_turn = Barrier(2, timeout=30), importing._read_turn
    monkeypatch.setattr(importing, "_read_turn", lambda *args: (read_turn(*args), both_have_read.wait())[0])
    for content in (POOR, RICH):
        api.start_upload(athlete, content)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda job: (run_job(job), connection.close()), take_messages(DEFAULT_QUEUE)))
    (ride,) = rides(api, athlete)
    assert originals(api, ride) == [RICH, POOR]


def test_a_replaced_ride_keeps_its_id_and_what_people_entered(api, athlete):
    (first,) = api.upload(athlete, POOR)["ride_ids"]
    api.change(f"rides/{first}/", title="Mine", sport="running", perceived_effort=6, use_heart_rate=False)
    api.upload(athlete, fit_ride(range(600), fit_sessions((0, 2))))
    (ride,) = rides(api, athlete)
    kept = [ride[name] for name in ("id", "title", "sport", "perceived_effort", "mean_hr_bpm", "mean_power_w")]
    assert kept == [first, "Mine", "running", 6, None, 224.5]


def test_a_sport_that_a_file_names_beats_the_default(api, athlete):
    api.upload(athlete, RICH)
    api.upload(athlete, gpx(range(600), kind="running"))
    assert [ride["sport"] for ride in rides(api, athlete)] == ["running"]


@pytest.mark.parametrize(
    ("contents", "timers_s"),
    [
        ([fit_ride(range(100)), fit_ride(range(110, 1000)), gpx(range(1000))], [100, 890]),
        ([gpx(range(400)), gpx(range(410, 1000)), fit_ride(range(1000))], [1000]),
        ([fit_ride([*range(300), *range(9000, 9300)]), gpx(range(4000, 4400))], [600, 400]),
        ([fit_ride(range(490)), fit_ride(range(500, 1000)), gpx(range(1000))], [490, 500]),
    ],
    ids=["rich parts", "a rich whole", "a run within a long pause", "rich halves"],
)
def test_the_order_of_arrival_makes_no_difference(api, contents, timers_s):
    for order in permutations(contents):
        athlete = api.add_athlete()
        for content in order:
            api.upload(athlete, content)
        found = rides(api, athlete)
        assert ([ride["timer_s"] for ride in found], sum(len(ride["sources"]) for ride in found)) == (
            timers_s,
            len(order),
        )


def test_parts_that_become_one_ride_keep_what_was_entered_on_either(api, athlete):
    _, second = api.upload(athlete, zipped({"a": gpx(range(400)), "b": gpx(range(410, 1000))}))["ride_ids"]
    api.change(f"rides/{second}/", title="Home", perceived_effort=8)
    api.upload(athlete, fit_ride(range(1000)))
    assert [(ride["title"], ride["perceived_effort"]) for ride in rides(api, athlete)] == [("Home", 8)]


def test_a_coach_can_choose_the_poorer_recording(api, athlete):
    api.upload(athlete, zipped({"a": POOR, "b": RICH}))
    api.call("post", f"sources/{rides(api, athlete)[0]['sources'][1]['id']}/use/", status=200)
    api.upload(athlete, fit_ride(range(700)))
    (ride,) = rides(api, athlete)
    assert (ride["mean_hr_bpm"], api.get(f"/api/v1/rides/{ride['id']}/original/").getvalue()) == (150, POOR)


def test_an_identical_file_still_brings_its_title(api, athlete):
    api.upload(athlete, RICH)
    api.upload(athlete, zipped({"activities/1.fit": RICH, "activities.csv": b"1,x,Hills,Ride,activities/1.fit"}))
    assert [(ride["title"], len(ride["sources"])) for ride in rides(api, athlete)] == [("Hills", 1)]


def test_a_corrected_start_is_what_later_files_are_matched_with(api, athlete):
    (ride,) = api.upload(athlete, RICH)["ride_ids"]
    api.change(f"rides/{ride}/", start_time="2024-11-08T12:33:20Z")
    api.upload(athlete, zipped({"another ride": POOR, "the same": gpx(range(3600, 4200))}))
    assert [len(ride["sources"]) for ride in rides(api, athlete)] == [1, 2]


def test_legs_share_an_original_until_the_last_is_deleted(api, athlete, media):
    content = fit_ride(range(100), fit_sessions((0, 2), (50, 1)))
    first, second = api.upload(athlete, content)["ride_ids"]
    api.remove(f"rides/{first}/")
    assert (originals(api, api.read(f"rides/{second}/")), len(media())) == ([content], 2)
    api.remove(f"rides/{second}/")
    assert media() == []


def test_a_ride_says_when_a_poorer_recording_is_much_longer(api, athlete):
    api.upload(athlete, zipped({"watch": gpx(range(3000)), "flat battery": fit_ride(range(2100))}))
    assert "15 minutes more" in rides(api, athlete)[0]["warnings"][0]


def test_a_recording_that_was_wrongly_joined_can_be_separated(api, athlete):
    api.upload(athlete, zipped({"a": POOR, "b": RICH}))
    used, other = rides(api, athlete)[0]["sources"]
    api.call("post", f"sources/{used['id']}/separate/", status=400)
    api.call("post", f"sources/{other['id']}/separate/", status=200)
    assert [(ride["title"], originals(api, ride)) for ride in rides(api, athlete)] == [("", [RICH]), ("Hills", [POOR])]
