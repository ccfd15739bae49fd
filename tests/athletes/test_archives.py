import gzip
import io
import struct
import tracemalloc
import zipfile

import pytest

from athletes import importing
from athletes.models import Upload
from athletes.recordings import archives
from pulseline.jobs.kinds import DEFAULT_QUEUE
from pulseline.jobs.models import Job, Status
from pulseline.jobs.running import MAX_ATTEMPTS, end_attempt, run_job
from tests.support import files
from tests.support.files import fit_ride, gpx, tcx, zipped
from tests.support.teams import run_jobs, take_messages

DAY_S = 86_400
OPEN_DATA = b"secs,km,power,hr,cad,alt\n" + b"".join(b"%d,%.2f,200,,90,\n" % (s, s / 100) for s in range(60))


def on_day(day):
    return range(day * DAY_S, day * DAY_S + 60)


def outcomes(api, upload):
    return {file["name"]: file["outcome"] for file in api.results(f"uploads/{upload['id']}/files/")}


def rides(api, athlete, *names):
    return [tuple(ride[name] for name in names) for ride in reversed(api.results(f"athletes/{athlete}/rides/"))]


def test_a_strava_export_gives_titled_rides_and_a_result_per_file(api, athlete):
    listed = (
        "Aktivitäts-ID,Datum,Name,Art,Beschreibung,Dateiname\n"
        '1,x,"Hügel, Täler",Radfahrt,"two\nlines",activities/11.fit.gz\n'
        "2,x,Jog,Run,,activities/12.gpx\n3,x,No file,Ride,,\n"
    )
    export = {
        "activities/11.fit.gz": gzip.compress(fit_ride(on_day(0))),
        "activities/12.gpx": gpx(on_day(1)),
        "activities/13.tcx.gz": gzip.compress(b"   " + tcx([on_day(0)])),
        "activities/14.fit": fit_ride([])[:20],
        "media/photo.jpg": b"\xff\xd8\xff" + bytes(99),
        "activities.csv": listed.encode(),
    }
    upload = api.upload(athlete, zipped(export))
    assert rides(api, athlete, "title", "sport") == [("Hügel, Täler", "cycling"), ("Jog", "running")]
    assert list(outcomes(api, upload).values()) == ["imported", "imported", "duplicate", "failed", "not_an_activity"]
    assert upload["counts"] == {"imported": 2, "duplicate": 1, "failed": 1, "not_an_activity": 1}
    assert upload["message"].startswith("activities/14.fit: This FIT file is cut off")
    assert len(api.results(f"uploads/{upload['id']}/files/?outcome=failed")) == 1


def test_nested_zips_resume_across_turns_and_leave_only_the_rides(api, athlete, media, monkeypatch):
    monkeypatch.setattr(importing, "TURN_FILES", 3)
    monkeypatch.setattr(importing, "TURN_RIDES", 2)
    parts = {
        f"DI/{part}.zip": zipped({f"{n}.fit": fit_ride(on_day(4 * part + n)) for n in range(4)}) for part in (0, 1)
    }
    upload = api.upload(athlete, zipped({**parts, "DI/cut.zip": parts["DI/0.zip"][:-40], "DI/user.json": b"{}"}))
    assert (upload["status"], len(upload["ride_ids"]), len(media())) == ("done", 8, 16)
    assert (outcomes(api, upload)["DI/1.zip/3.fit"], outcomes(api, upload)["DI/cut.zip"]) == ("imported", "failed")


def test_open_data_files_get_their_start_and_sport_from_the_list_or_their_name(api):
    athlete = api.add_athlete(time_zone="Asia/Tokyo")
    listed = b'{"ATHLETE": {}, "RIDES": [{"date":"2019/05/31 07:00:05 UTC", "data":"TD-P", "sport":"Run"}]}'
    names = ("2019_05_31_09_00_05.csv", "2019_06_02_09_00_00.csv")
    api.upload(athlete, zipped({"a.json": listed, **dict.fromkeys(names, OPEN_DATA)}))
    assert rides(api, athlete, "start_time", "sport", "distance_m") == [
        ("2019-05-31T07:00:05Z", "running", 590),
        ("2019-06-02T00:00:00Z", "cycling", 590),
    ]


def test_a_cut_off_gzip_keeps_what_is_readable(api, athlete):
    api.upload(athlete, gzip.compress(fit_ride(range(5000)))[:-4000])
    ((timer_s, warnings),) = rides(api, athlete, "timer_s", "warnings")
    assert (3000 < timer_s < 5000, len(warnings)) == (True, 1)


def nested(content, depth):
    return nested(zipped({"z": content}), depth - 1) if depth else content


def overlapping(count):
    """Many directory entries for one piece of data."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", files.ride(0, 60))
        archive.filelist *= count
    return buffer.getvalue()


def padded(megabytes):
    return OPEN_DATA + b"\n" * (megabytes << 20)


@pytest.mark.parametrize(
    ("bomb", "cause"),
    [
        (lambda: zipped({"a.csv": padded(60)}), "zip bomb"),
        (lambda: gzip.compress(padded(60)), "zip bomb"),
        (lambda: zipped({"a.gz": gzip.compress(padded(1)) * 60}), "zip bomb"),
        (lambda: nested(padded(60), 3), "zip bomb"),
        (lambda: overlapping(400), "zip bomb"),
        (lambda: nested(OPEN_DATA, 20), "nested more deeply"),
    ],
    ids=["zip", "gzip", "gzip in zip", "layers", "overlapping", "deep"],
)
def test_a_bomb_is_refused_in_little_memory_and_spares_its_neighbours(api, athlete, bomb, cause):
    api.upload(athlete, fit_ride(on_day(1)))
    upload = api.start_upload(athlete, zipped({"bomb": bomb(), "good.fit": fit_ride(on_day(0))}))
    tracemalloc.start()
    run_jobs([DEFAULT_QUEUE])
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    upload = api.read(f"uploads/{upload}/")
    assert (cause in upload["message"], len(upload["ride_ids"]), peak_bytes < 30 * 2**20) == (True, 1, True)


def test_a_huge_directory_is_refused_before_it_is_read(api, athlete):
    size = archives.MAX_DIRECTORY_BYTES + 1
    content = b"PK\3\4" + bytes(size) + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, size, 4, 0)
    assert "more files than the limit" in api.upload(athlete, content)["message"]


@pytest.mark.parametrize("crash", [SystemExit, OSError])
def test_a_file_that_kills_the_worker_is_given_up_but_none_is_for_a_full_disk(owner, athlete, monkeypatch, crash):
    read = archives.Archive.read

    def failing(archive, member):
        if member.name == "1.fit":
            raise crash
        return read(archive, member)

    monkeypatch.setattr(archives.Archive, "read", failing)
    upload = owner.api.start_upload(athlete, zipped({f"{day}.fit": fit_ride(on_day(day)) for day in range(3)}))
    for _ in range(4 * MAX_ATTEMPTS):
        for job in take_messages(DEFAULT_QUEUE):
            try:
                run_job(job)
            except SystemExit:
                with owner.scope():
                    # A killed process runs no `finally`.
                    Upload.objects.filter(job__attempts__gt=1).update(is_reading_alone=True)
                    end_attempt(Job.objects.filter(status=Status.RUNNING), "")
                    owner.api.change(f"athletes/{athlete}/", name="Dispatches the team's jobs")
    found = outcomes(owner.api, {"id": upload})
    assert list(found.values()) == (["imported", "failed", "imported"] if crash is SystemExit else ["imported"])


def test_a_new_time_zone_does_not_bring_in_a_named_file_again(api, athlete):
    for zone in ("UTC", "Europe/Paris"):
        api.change(f"athletes/{athlete}/", time_zone=zone)
        api.upload(athlete, OPEN_DATA, name="2024_05_31_09_00_00.csv")
    assert rides(api, athlete, "start_time") == [("2024-05-31T09:00:00Z",)]


def test_a_title_keeps_its_emoji_and_reads_the_same_however_it_is_composed(api, athlete):
    cyclist = "\U0001f6b4\u200d\u2640\ufe0f"
    api.upload(athlete, gpx(on_day(0), f"Sankt\xa0Po\u0308lten\n{cyclist}"))
    assert rides(api, athlete, "title") == [(f"Sankt Pölten {cyclist}",)]
