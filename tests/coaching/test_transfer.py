import csv
import io
import json
import zipfile

import pytest

from athletes import importing
from coaching.transfer.records import MANIFEST
from tests.support import files
from tests.support.athletes import fill, results
from tests.support.days import check_in, day
from tests.support.teams import Person, run_jobs

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1+1"]


def unpacked(export):
    with zipfile.ZipFile(io.BytesIO(export)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(export, change):
    contents = unpacked(export)
    change(manifest := json.loads(contents[MANIFEST]))
    return files.zipped(contents | {MANIFEST: json.dumps(manifest)})


def cells(content):
    return {cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row}


def test_an_export_gives_the_same_results_in_another_team_however_often_it_arrives(api, athlete, media, monkeypatch):
    fill(api, athlete, "Ünïcode <b>")
    run_jobs(["default"])
    export, other = api.export(athlete), Person.new_owner().api
    assert {files.fit_ride(range(600)), files.gpx(range(700)), files.ride(1)} <= set(unpacked(export).values())
    assert not any(b"Private" in content for content in unpacked(export).values())

    monkeypatch.setattr(importing, "TURN_FILES", 7)
    upload = other.send_file("athlete-imports/", export, status=202)
    run_jobs(["default"])
    moved, expected = upload["athlete_id"], results(api.read, athlete)
    assert other.read(f"uploads/{upload['id']}/")["counts"]["failed"] == 0
    assert all(expected.values())
    for name, rows in results(other.read, moved).items():
        assert rows == expected[name], name

    stored = media()
    again = other.upload(moved, files.zipped({f"unpacked/{name}": one for name, one in unpacked(export).items()}))
    assert (again["status"], again["ride_ids"], again["counts"]["failed"], media()) == ("done", [], 0, stored)
    assert results(other.read, moved) == expected


def test_an_athlete_brings_their_export_to_a_team_that_already_knows_them(api, athlete):
    api.change(f"athletes/{athlete}/", ftp_w=240, max_hr_bpm=190)
    (ride,) = api.upload(athlete, files.ride(0, 5))["ride_ids"]
    api.change(f"rides/{ride}/", perceived_effort=7, feel=2)
    api.create(f"athletes/{athlete}/comments/", text="Old", ride_id=ride)
    other = Person.new_owner()
    moved = other.api.add_athlete("Rider, Test", ftp_w=260)
    (synced,) = other.api.upload(moved, files.ride(0, 5))["ride_ids"]
    other.api.change(f"rides/{synced}/", feel=4)
    other.api.create(f"athletes/{moved}/comments/", text="New")

    bundle = files.zipped({"export.zip": api.export(athlete), "today.csv": files.ride(1, 5)})
    upload = other.add_member("athlete", [moved]).api.upload(moved, bundle)
    assert (len(upload["ride_ids"]), "1 differed" in upload["message"]) == (1, True)
    assert [other.api.read(f"athletes/{moved}/")[name] for name in ("ftp_w", "max_hr_bpm")] == [260, 190]
    assert [other.api.read(f"rides/{synced}/")[name] for name in ("perceived_effort", "feel")] == [7, 4]
    new, old = other.api.results(f"athletes/{moved}/comments/")
    assert (new["text"], old["ride_id"], old["author"].endswith("(imported)")) == ("New", synced, True)


def test_a_wrong_or_damaged_export_names_its_cause_and_what_is_sound_arrives(api, athlete):
    api.upload(athlete, files.history([0, 1], minutes=5))
    for ago in (1, 2):
        check_in(api, athlete, -ago, sleep_h=7)
    export, someone = api.export(athlete), api.add_athlete("Sibling Rider", birth_year=2000)
    for content, cause in [
        (export, "export of Test Rider"),
        (edited(export, lambda found: found["athlete"].update(name="Rider", birth_year=1970)), "birth year"),
        (edited(export, lambda found: found["athlete"].update(simulated=True)), "Simulated and real"),
        (edited(export, lambda found: found.update(format_version=2)), "newer Pulseline"),
        (edited(export, lambda found: found.update(rides=[1])), "damaged"),
        (files.zipped({MANIFEST: "{"}), "damaged"),
        (files.zipped({"a.zip": export, "b.zip": export}), "several exports"),
    ]:
        refused = api.upload(someone, content)
        assert (refused["status"], refused["ride_ids"]) == ("failed", [])
        assert cause in refused["message"]
    assert api.results(f"athletes/{someone}/check-ins/") == []
    assert "no Pulseline export" in api.send_file("athlete-imports/", files.ride(0, 5), status=400)["file"][0]

    def damage(found):
        found["check_ins"][0].update(sleep_h=99, athlete=someone, athlete_id=someone)
        found["rides"][0]["sources"][0]["file"] = "../../secret-key"
        found["planned_rides"] = [{"date": day(), "intervals": [{"repeats": 10**9}]}]

    target = api.add_athlete()
    upload = api.upload(target, edited(export, damage))
    assert (len(upload["ride_ids"]), len(api.results(f"athletes/{target}/check-ins/"))) == (2, 1)
    for cause in ("Row 1 was left out. sleep_h", "lacks the file", "Planned rides: Row 1"):
        assert cause in upload["message"]


def test_users_text_that_looks_like_a_formula_stays_text_in_every_table(owner, api, athlete):
    under = f"athletes/{athlete}"
    for number, text in enumerate(FORMULAS):
        api.create(f"{under}/rides/", start_time=f"2025-01-0{number + 1}T09:00", timer_s=60, title=text)
        api.create(f"{under}/races/", date=day(), name=text)
        for table in ("comments", "notes"):
            api.create(f"{under}/{table}/", text=text)
        api.create("invitations/", email=f"{text.strip()[0].replace('@', '=')}{number}@example.com", role="coach")
    tables = [content for name, content in unpacked(api.export(athlete)).items() if name.endswith(".csv")]
    lists = [*(f"{under}/{name}" for name in ("rides", "races", "comments", "notes")), "invitations", "audit-log"]
    tables += [api.get(f"/api/v1/{path}/?format=csv").content for path in lists]
    assert len(tables) == 9
    for found in map(cells, tables):
        assert not [cell for cell in found if cell.lstrip().startswith(("=", "+", "-", "@"))]
        assert {cell[1] for cell in found if cell.startswith("'")} >= set("=+-")


def test_a_missing_file_cuts_the_export_off_rather_than_leaving_it_out(api, athlete, media):
    api.upload(athlete, files.ride(0, 5))
    for file in media():
        file.unlink()
    received = []
    with pytest.raises(FileNotFoundError):
        received.extend(api.post(f"/api/v1/athletes/{athlete}/export/").streaming_content)
    assert not zipfile.is_zipfile(io.BytesIO(b"".join(received)))
