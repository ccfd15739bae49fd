"""Every page of a team of 10 and of 100 athletes with five years each, and a six-hour ride in Chromium.

pytest -s tests/benchmarks/coaching.py
"""

import gc
import re
import statistics
import time
from functools import partial

from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import sync_playwright

from athletes.models import DailyLoad, Estimate, Ride, Standing, Suggestion
from coaching.models import CheckIn, Comment, PlannedRide, Race, Review
from physiology.models import DriftDay
from tests.benchmarks.interfaces import median_ms
from tests.frontend.test_every_route import World
from tests.support import files
from tests.support.browser import launch
from tests.support.days import TODAY, check_in, day
from tests.support.teams import Api, run_jobs

DAYS = 5 * 365
COPIED = (Ride, DailyLoad, Standing, Estimate, Suggestion, DriftDay, CheckIn, Race, PlannedRide)
INTERVALS = [{"repeats": 30, "duration_s": 480, "power_w": 240, "rest_s": 240, "rest_w": 150}]


def first_athlete(owner):
    """Six rides a week through the real import, each planned and commented on, and a check-in every day."""
    api, athlete = owner.api, owner.api.add_athlete("Rider 0", ftp_w=250, weight_kg=70, group="Road")
    under, upload = (
        f"athletes/{athlete}",
        api.upload(athlete, files.history([TODAY - ago for ago in range(2, DAYS) if ago % 7])),
    )
    (ride,) = api.upload(athlete, files.ride(TODAY - 1, 360, has_route=True))["ride_ids"]
    plan = api.create(f"{under}/pacing-plans/", intervals=INTERVALS)["id"]
    ids = {
        "athletes": athlete,
        "uploads": upload["id"],
        "jobs": upload["job_id"],
        "rides": ride,
        "pacing-plans": plan,
        "planned-rides": api.create(f"{under}/planned-rides/", date=day(-1), plan_id=plan)["id"],
        "races": api.create(f"{under}/races/", date=day(20), name="Race")["id"],
        "check-ins": check_in(api, athlete, injured=True),
        "comments": api.create(f"{under}/comments/", text="Long one", ride_id=ride)["id"],
        "notes": api.create(f"{under}/notes/", text="Likes hills")["id"],
        "lab-tests": api.add_lab_test(athlete, files.lab_test())["id"],
        "lactate-tests": api.create(f"{under}/lactate-tests/", date=day(), table=files.LACTATE_STEPS)["id"],
        "zones": api.create(f"{under}/zones/", date=day(), power_scheme="coggan")["id"],
        **{name: api.results(f"{under}/{name}/")[0]["id"] for name in ("weights", "thresholds")},
        "sources": api.read(f"rides/{ride}/")["sources"][0]["id"],
        "members": owner.membership.pk,
        **dict.fromkeys(("tokens", "invitations", "suggestions"), 0),
    }
    with owner.scope():
        own, rides = {"athlete_id": athlete}, list(Ride.objects.exclude(pk=ride))
        values = {"sleep_h": 7, "resting_hr_bpm": 50, "hrv_ms": 70}
        CheckIn.objects.bulk_create(
            CheckIn(date=day(-ago), ill=ago % 120 < 4, **own, **values) for ago in range(1, DAYS)
        )
        PlannedRide.objects.bulk_create(
            PlannedRide(date=day(ahead), manual_load=80, **own) for ahead in range(-DAYS, 28)
        )
        Race.objects.bulk_create(Race(date=day(-ago), name="Race", **own) for ago in range(10, DAYS, 20))
        Review.objects.bulk_create(Review(ride=one, **own) for one in rides[3:])
        said = {"text": "Good", "from_athlete": True, "is_waiting": False}
        Comment.objects.bulk_create(Comment(ride=one, **own, **said) for one in rides)
    run_jobs()
    return ids


def add_copies(owner, first, count):
    """Of the rows that the roster reads. Every one needs attention and races soon, which is the slowest case."""
    for _ in range(count):
        athlete = owner.api.add_athlete("Rider", ftp_w=250, group="Road")
        run_jobs()
        with connection.cursor() as cursor:
            for model in COPIED:
                columns = [
                    field.column for field in model._meta.fields if field.name not in ("id", "athlete", "upload")
                ]
                listed, table = ", ".join(map(connection.ops.quote_name, columns)), model._meta.db_table
                copy = (
                    f"INSERT INTO {table} (athlete_id, {listed}) SELECT %s, {listed} FROM {table} WHERE athlete_id = %s"
                )
                cursor.execute(copy, [athlete, first])
        app = Api(owner.api.create(f"athletes/{athlete}/tokens/", name="app")["token"])
        app.create(f"athletes/{athlete}/comments/", text="Tired")


def measure(owner, ids):
    found, paths = {}, [path for path, _ in World(owner, ids).paths() if not re.match("/(admin|accounts|join)/", path)]
    for path in [*paths, *(f"{path}?span=all" for path in paths if re.search("/(training|trends)/", path))]:
        with CaptureQueriesContext(connection) as queries:
            is_page = owner.browser.get(path).status_code == 200
        if is_page:
            found[path] = len(queries)
    times_ms = {path: median_ms(partial(owner.browser.get, path)) for path in found}
    return {re.sub("/[0-9]+/", "/ID/", path): (count, times_ms[path]) for path, count in found.items()}


def interactive_s(browser, url, cookies):
    """From the click until the ride's chart takes a drag: with an empty cache, and with a filled one."""
    page, times_s = browser.new_page(), []
    page.context.add_cookies([{"name": name, "value": cookie.value, "url": url} for name, cookie in cookies.items()])
    for _ in range(2):
        page.goto("about:blank")
        began = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_function("() => document.querySelector('[data-selects] .nsewdrag')?.onmousedown")
        times_s.append(time.perf_counter() - began)
        page.wait_for_function("() => !document.querySelector('[data-figure]:not(.js-plotly-plot)')")
    page.close()
    return times_s


def test_ten_and_a_hundred_athletes(owner, live_server, monkeypatch):
    # The test client would copy the context of every template that a page includes, which a server does not.
    monkeypatch.setattr("django.test.client.store_rendered_templates", lambda *args, **kwargs: None)
    ids, sizes = first_athlete(owner), []
    for more in (9, 90):
        add_copies(owner, ids["athletes"], more)
        gc.freeze()
        sizes.append(measure(owner, ids))
    small, large = sizes
    print("\n| | queries | 10 athletes, ms | 100 athletes, ms |\n|---|--:|--:|--:|")
    for path, (queries, time_ms) in sorted(large.items(), key=lambda item: -item[1][1]):
        print(f"| {path} | {small[path][0]}, {queries} | {small[path][1]:.0f} | {time_ms:.0f} |")
    with sync_playwright() as playwright:
        browser, url = launch(playwright), f"{live_server.url}/rides/{ids['rides']}/"
        runs = [interactive_s(browser, url, owner.browser.cookies) for _ in range(5)]
    print(
        "Six-hour ride, cold and warm, s:",
        *(f"{statistics.median(times_s):.2f}" for times_s in zip(*runs, strict=True)),
    )
