"""The admin with 300,000 rides; and importing a roster, exporting, moving and erasing at two sizes.

pytest -s tests/benchmarks/teams.py
"""

import gc
import time
import tracemalloc
from datetime import timedelta
from functools import partial
from urllib.parse import urlencode

import pytest
from django.contrib import admin
from django.db import connection
from django.utils import timezone

from athletes.models import Athlete, DailyLoad, FileResult, Ride, RideCurves, Source, Usage
from physiology.models import DriftDay, RideDrift, RideOxygen
from pulseline.database import drop_journal
from pulseline.jobs.models import Event, Job
from pulseline.teams.models import Team
from pulseline.teams.scoping import all_teams
from tests.benchmarks.interfaces import median_ms
from tests.support import files
from tests.support.days import TODAY
from tests.support.teams import Person, run_jobs

TEAMS, ATHLETES, RIDES = 50, 1000, 300
APART = 10**6


@pytest.fixture(autouse=True)
def as_on_a_server(monkeypatch):
    monkeypatch.setattr("django.test.client.store_rendered_templates", lambda *args, **kwargs: None)


def copy_rows(first):
    """The first athlete's rows for all the others, a ride of each in turn, as they would arrive."""
    with connection.cursor() as cursor:
        for model in (
            Ride,
            Source,
            RideCurves,
            RideDrift,
            RideOxygen,
            DailyLoad,
            DriftDay,
            FileResult,
            Usage,
            Event,
            Job,
        ):
            table, own = model._meta.db_table, {"team_id": "a.team_id", "athlete_id": "a.id"}
            own |= dict.fromkeys(("id", "ride_id"), f"r.{{}} * {APART} + a.id")
            columns = [field.column for field in model._meta.fields]
            values = [own.get(name, 'r."{}"').format(name) for name in columns]
            listed = ", ".join(map(connection.ops.quote_name, columns))
            cursor.execute(
                f"INSERT INTO {table} ({listed}) SELECT {', '.join(values)} "
                f"FROM {table} r, athletes_athlete a WHERE a.id != {first} ORDER BY r.{model._meta.pk.column}, a.id"
            )
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")
    drop_journal()


def test_the_admin(owner, api, athlete, operator):
    api.upload(athlete, files.history(range(TODAY - RIDES, TODAY), minutes=40))
    with all_teams():
        # The first team has a fifth of the athletes.
        teams = [owner.membership.team] * 12 + Team.objects.bulk_create(
            Team(name=f"Club {n}") for n in range(TEAMS - 1)
        )
        Athlete.objects.bulk_create(Athlete(team=teams[n % len(teams)], name=f"Rider {n}") for n in range(ATHLETES - 1))
        copy_rows(athlete)
        print(f"\n{Ride.objects.count():,} rides on {connection.vendor}")
    gc.freeze()
    week = {"start_time__gte": timezone.now() - timedelta(days=7), "start_time__lt": timezone.now()}
    paths = [f"/admin/{model._meta.app_label}/{model._meta.model_name}/" for model in admin.site._registry]
    asked = [(path, query) for path in paths for query in ({}, {"q": "Rider 777"})]
    asked += [("/admin/teams/team/", {"o": "-5"}), ("/admin/jobs/job/", {"status__exact": "failed"})]
    asked += [
        ("/admin/athletes/ride/", query)
        for query in (
            *({"athlete__team__id__exact": team.pk} for team in (teams[0], teams[-1])),
            *({"sport": sport} for sport in ("cycling", "running")),
            *({"q": term} for term in ("Rider", "nobody", APART + athlete + 1)),
            {"o": "-1"},
            {"p": 100},
            week,
        )
    ]
    times_ms = [(median_ms(partial(operator.get, path, query)), path, urlencode(query)[:30]) for path, query in asked]
    for time_ms, path, query in sorted(times_ms, key=lambda row: -row[0])[:20]:
        print(f"| {path}?{query} | {time_ms:.0f} ms |")


def timed(label, work):
    began, result = time.perf_counter(), work()
    print(f"| {label} | {1000 * (time.perf_counter() - began):,.0f} ms |")
    return result


@pytest.mark.parametrize("times", [1, 10])
def test_moving(owner, api, athlete, times):
    rows = (f"Rider {n},r{n}@example.com,Road,{60 + n % 20},{200 + n},170,190" for n in range(30 * times))
    roster = "\n".join(["Name,Email,Group,Weight (kg),FTP,LTHR,Max HR", *rows]).encode()
    send = partial(api.send_file, "roster-imports/", status=200)
    send(roster, preview=True)
    print()
    timed(f"Preview a roster of {30 * times}", lambda: send(roster, preview=True))
    timed("Import it", lambda: send(roster))
    timed("Invite them all", lambda: api.create("invitations/athletes/"))
    for path in ("/team/", "/invitations/", "/team/audit-log/", "/team/invite/"):
        print(f"| {path} | {median_ms(partial(owner.browser.get, path)):.0f} ms |")
    timed("Import it with a new FTP for all", lambda: send(roster.replace(b",170,", b".5,170,")))
    run_jobs(["default"])

    history = files.history(range(TODAY - 300 * times, TODAY))
    timed(f"Upload {300 * times} rides, with all results", lambda: api.upload(athlete, history))
    with owner.scope():
        Ride.objects.update(perceived_effort=5)
    stream = timed("Export: the first byte", lambda: api.post(f"/api/v1/athletes/{athlete}/export/")).streaming_content
    export = timed("The rest", lambda: b"".join(stream))
    tracemalloc.start()
    size_mb = sum(map(len, api.post(f"/api/v1/athletes/{athlete}/export/").streaming_content)) / 2**20
    print(f"| {size_mb:.0f} MB, in memory at most | {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB |")
    tracemalloc.stop()
    other = Person.new_owner().api
    timed("Import it, with all results", lambda: other.upload(other.add_athlete(), export))
    timed("Erase: the request", lambda: api.remove(f"athletes/{athlete}/"))
    timed("Its files", lambda: run_jobs(["default"]))
