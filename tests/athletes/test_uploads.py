import gzip

import pytest
from django.http import Http404

from athletes import importing, services
from athletes.models import Ride
from athletes.recordings import archives
from pulseline.jobs.kinds import DEFAULT_QUEUE
from pulseline.jobs.running import run_job
from tests.support import files
from tests.support.teams import run_jobs, take_messages

UNDATED = b"time_s,power_w\n" + b"".join(b"%d,200\n" % second for second in range(120))


def rides(api, athlete):
    return api.results(f"athletes/{athlete}/rides/")


def test_a_fit_file_becomes_a_ride_that_keeps_its_original(api, athlete):
    content = files.fit_file(files.fit_records(range(100)))
    upload = api.upload(athlete, content, name='my "ride".fit')
    assert (upload["status"], upload["message"]) == ("done", "")
    ride = api.read(f"rides/{upload['ride_ids'][0]}/")
    assert (ride["timer_s"], ride["mean_power_w"], ride["distance_m"], ride["drift_bpm"]) == (100, 224.5, 792, None)
    original = api.get(f"/api/v1/rides/{ride['id']}/original/")
    assert (original.getvalue(), original["Content-Disposition"][:10]) == (content, "attachment")


def test_streams_jump_over_pauses(api, athlete):
    (ride,) = api.upload(athlete, files.fit_file(files.fit_records([0, 1, 2, 900, 901])))["ride_ids"]
    streams = api.read(f"rides/{ride}/streams/")
    assert (streams["time_s"], streams["expected_hr_bpm"]) == ([0, 1, 2, 900, 901], [None] * 5)


def test_one_bad_file_does_not_spoil_an_archive(api, athlete):
    contents = {"a.csv": files.ride(0, 5), "notes.txt": b"hello", "__MACOSX/._a.csv": b"x", "b.csv": files.ride(1, 5)}
    upload = api.upload(athlete, files.zipped(contents))
    assert (upload["status"], len(upload["ride_ids"]), upload["message"].count("\n")) == ("done", 2, 0)
    assert upload["message"].startswith("notes.txt: ")


def test_a_ride_is_stored_once_however_it_arrives(api, athlete, media):
    ride = files.ride(0, 5)
    api.upload(athlete, files.zipped({"a.csv": ride, "copy.csv": ride}))
    again = api.upload(athlete, gzip.compress(ride))
    assert (again["status"], again["ride_ids"], len(rides(api, athlete)), len(media())) == ("done", [], 1, 2)
    assert "duplicate" in again["message"]


def test_a_false_start_does_not_keep_out_the_ride(api, athlete):
    for seconds in (range(10), range(30, 900)):
        api.upload(athlete, files.fit_file(files.fit_records(seconds)))
    assert len(rides(api, athlete)) == 2


def test_a_file_without_a_date_needs_one_and_takes_it_as_local(api):
    athlete = api.add_athlete(time_zone="Asia/Tokyo")
    refused = api.upload(athlete, UNDATED)
    assert refused["status"] == "failed"
    assert "start time" in refused["message"]
    api.upload(athlete, UNDATED, start_time="2025-05-01T09:00", sport="Running")
    assert [(ride["start_time"], ride["sport"]) for ride in rides(api, athlete)] == [
        ("2025-05-01T00:00:00Z", "running")
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (files.zipped({}), "no files"),
        (files.zipped({"a.csv": UNDATED})[:-30], "damaged"),
        (files.zipped({"[Content_Types].xml": b"<Types/>"}), "spreadsheet"),
        (b"\x1f\x8b" + bytes(50), "gzip file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_upload_says_why_and_leaves_nothing_pending(api, athlete, content, cause):
    upload = api.upload(athlete, content)
    assert (upload["status"], api.read(f"athletes/{athlete}/")["pending_jobs"]) == ("failed", 0)
    assert cause in upload["message"]


def test_a_failed_upload_can_be_retried(api, athlete, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archives, "MAX_FILES", 0)
        upload = api.upload(athlete, files.history([0], minutes=5))
    assert "more files than the limit" in upload["message"]
    api.call("post", f"jobs/{upload['job_id']}/retry/", status=202)
    run_jobs()
    upload = api.read(f"uploads/{upload['id']}/")
    assert (upload["status"], upload["message"], len(upload["ride_ids"])) == ("done", "", 1)


def test_an_upload_past_the_limit_is_refused_at_once(api, athlete, settings):
    settings.MAX_UPLOAD_BYTES = 1000
    api.send_file(f"athletes/{athlete}/uploads/", bytes(2000), status=413)


def test_an_archive_is_imported_in_turns_and_can_be_stopped(api, athlete, media, monkeypatch):
    monkeypatch.setattr(importing, "TURN_FILES", 2)
    run_jobs()
    upload = api.start_upload(athlete, files.history(range(5), minutes=2))
    run_job(*take_messages(DEFAULT_QUEUE))
    state = api.read(f"uploads/{upload}/")
    assert (state["status"], state["files_done"], state["files_total"]) == ("running", 2, 5)
    api.remove(f"uploads/{upload}/")
    run_jobs()
    assert (len(rides(api, athlete)), len(media()), api.read(f"athletes/{athlete}/")["pending_jobs"]) == (2, 4, 0)


def test_a_ride_can_be_edited_but_not_its_measurements(api, athlete):
    (ride,) = api.upload(athlete, files.ride(0, 5))["ride_ids"]
    changed = api.change(f"rides/{ride}/", title="Hills", perceived_effort=7, timer_s=1)
    assert (changed["title"], changed["perceived_effort"], changed["timer_s"]) == ("Hills", 7, 300)
    api.call("patch", f"rides/{ride}/", {"perceived_effort": 11}, status=400)


def test_rides_come_in_pages_newest_first(api, athlete):
    api.upload(athlete, files.history(range(5), minutes=2))
    page, starts = f"athletes/{athlete}/rides/?page_size=2", []
    while page:
        reply = api.read(page.split("/api/v1/")[-1])
        page, starts = reply["next"], starts + [ride["start_time"] for ride in reply["results"]]
    assert (len(set(starts)), starts) == (5, sorted(starts, reverse=True))


def test_a_file_padded_with_zeros_does_not_spoil_an_archive(api, athlete):
    upload = api.upload(athlete, files.zipped({"a.csv": files.ride(0, 2) + bytes(99), "b.csv": files.ride(1, 2)}))
    assert (upload["status"], len(upload["ride_ids"]), upload["message"][:5]) == ("done", 1, "a.csv")


def test_a_zip_with_bytes_missing_gives_what_it_can(api, athlete):
    whole = files.history(range(3), minutes=2)
    upload = api.upload(athlete, whole[:100] + whole[150:])
    assert (len(upload["ride_ids"]), upload["message"]) == (2, "0.csv: The file is damaged inside the zip.")


def test_an_edit_keeps_what_another_has_just_changed(owner, api, athlete):
    (ride,) = api.upload(athlete, files.ride(0, 2))["ride_ids"]
    with owner.scope():
        stale = Ride.objects.get()
        api.change(f"rides/{ride}/", title="Hills")
        services.edit(stale, {"perceived_effort": 5})
        assert Ride.objects.values_list("title", "perceived_effort").get() == ("Hills", 5)
        api.remove(f"rides/{ride}/")
        with pytest.raises(Http404):
            services.edit(stale, {"perceived_effort": 6})


def test_a_start_time_is_edited_in_local_time(api):
    (ride,) = api.upload(api.add_athlete(time_zone="America/Los_Angeles"), files.ride(0, 2))["ride_ids"]
    assert api.change(f"rides/{ride}/", start_time="2025-01-01T09:00")["start_time"] == "2025-01-01T17:00:00Z"
    api.call("patch", f"rides/{ride}/", {"start_time": "9999-12-31T23:59:59"}, status=400)
    api.call("get", "athletes/?cursor=cD1hYmM=", status=404)
