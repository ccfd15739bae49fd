import io

import pytest
from django.core.management import CommandError, call_command

from tests.support.files import fit_ride, gpx, zipped


def run(*arguments):
    call_command("import", *map(str, arguments), stdout=(printed := io.StringIO()))
    return printed.getvalue()


def test_a_folder_is_imported_with_no_worker_running(api, tmp_path):
    athlete, folder = api.add_athlete("Test Rider"), tmp_path / "export"
    (folder / "activities").mkdir(parents=True)
    contents = {
        "activities.csv": b"1,x,Hills,Ride,activities/1.fit",
        "activities/1.fit": fit_ride(range(60)),
        "more.zip": zipped({"2.gpx": gpx(range(9000, 9060))}),
        "empty.fit": b"",
        "notes.txt": b"hello",
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    # The jobs that follow the first import fill the team's window, and nothing runs them.
    first, second = run(folder, "--athlete", "test rider"), run(folder, "--athlete", athlete)
    assert "Failed: empty.fit: The file is empty.\n1 failed, 0 duplicate, 2 imported, 1 not an activity" in first
    assert "2 duplicate, 0 imported" in second
    assert [ride["title"] for ride in api.results(f"athletes/{athlete}/rides/")] == ["", "Hills"]


def test_mistakes_are_named(api, tmp_path):
    athlete, _ = api.add_athlete("Twin"), api.add_athlete("Twin")
    (tmp_path / "notes.txt").write_text("hello")
    mistakes = {
        "Several athletes": (tmp_path, "Twin"),
        "no athlete": (tmp_path, 10**30),
        "No such file": (tmp_path / "missing", athlete),
        "No ride was imported": (tmp_path / "notes.txt", athlete),
    }
    for cause, (path, who) in mistakes.items():
        with pytest.raises(CommandError, match=cause):
            run(path, "--athlete", who)
