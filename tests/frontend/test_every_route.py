"""Every route in the URL configuration, with every method, as everyone who must be kept out.

A new route is walked as soon as it exists. If its address has a part that `World` cannot fill in, these tests fail.
"""

import re
from dataclasses import dataclass

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver

from frontend.charts.athlete import ATHLETE_CHARTS
from frontend.charts.drift import DRIFT_CHARTS
from frontend.charts.forecast import REPLAY_CHARTS
from frontend.charts.lab import LAB_CHARTS
from frontend.charts.recordings import RIDE_CHARTS
from frontend.charts.training import TRAINING_CHARTS
from pulseline.teams.scoping import TeamModel, all_teams
from tests.support import files
from tests.support.days import check_in, day
from tests.support.teams import Api, Person, run_jobs

SECRET = "Private-Name"
WRITES = ("post", "put", "patch", "delete")
PUBLIC = re.compile(r"/(accounts/|join/|healthz|api/v1/(schema|docs)/)")
TEAM_BUSINESS = re.compile(r"(/api/v1)?/(members|invitations|tokens|audit-log|team/(?!switch))")
NOT_FOR_OWNERS = re.compile("/admin/|/account/delete/")
CALCULATORS = re.compile(r".*/(forecast|gas-exchange|calculator)/")
FORMS = "new|edit|delete|retry|invite|decide|exclude|zones|use|separate|acknowledge|snooze|reopen|review|rate"
FORMS += "|export|archive|erase|import|transfer"
CHARTS = {
    "athletes/charts": ATHLETE_CHARTS,
    "athletes/trends": TRAINING_CHARTS,
    "athletes/drift": DRIFT_CHARTS,
    "lab-tests/charts": LAB_CHARTS,
    "rides/charts": RIDE_CHARTS,
    "rides/replay": REPLAY_CHARTS,
}


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern).strip("^$")
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


@dataclass
class World:
    owner: Person
    ids: dict

    def paths(self):
        """Each address, and whether it names one of the private objects."""
        for route in routes():
            if route.startswith(("admin/", "accounts/", "join/")):
                yield "/" + re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", "1", route), False
                continue
            path = "/" + re.sub(r"([\w-]+)/<int:pk>", lambda found: f"{found[1]}/{self.ids[found[1]]}", route)
            charts = CHARTS[route.replace("<int:pk>/", "").partition("/<")[0]] if "<slug:name>" in path else [""]
            for name in charts:
                filled = path.replace("<slug:name>", name)
                assert "<" not in filled, route
                yield filled, "<int:pk>" in route

    def walk(self, client, methods=("get", *WRITES), with_admin=True):
        """Each reply; afterwards, nothing in any team may have changed."""
        before = snapshot()
        for path, is_private in self.paths():
            for method in methods if with_admin or path == "/admin/" or not path.startswith("/admin/") else ():
                if not (path == "/accounts/logout/" or (isinstance(client, Api) and not path.startswith("/api/"))):
                    yield method, path, is_private, getattr(client, method)(path)
        assert snapshot() == before


def snapshot():
    with all_teams():
        return {m: list(m.objects.order_by("pk").values()) for m in apps.get_models() if issubclass(m, TeamModel)}


@pytest.fixture
def world(owner, api):
    athlete = api.add_athlete(SECRET)
    under = f"athletes/{athlete}"
    upload = api.upload(athlete, files.ride(files.days_ago(1), 25), name=SECRET)
    ids = {
        "athletes": athlete,
        "uploads": upload["id"],
        "rides": upload["ride_ids"][0],
        "jobs": api.upload(athlete, b"no ride")["job_id"],
        "lab-tests": api.add_lab_test(athlete, files.lab_test(), title=SECRET)["id"],
        "lactate-tests": api.create(
            f"{under}/lactate-tests/", date="2025-01-01", title=SECRET, table=files.LACTATE_STEPS
        )["id"],
        "weights": api.create(f"{under}/weights/", date="2025-01-01", weight_kg=70)["id"],
        "thresholds": api.create(f"{under}/thresholds/", date="2025-01-01", ftp_w=100)["id"],
        "zones": api.create(f"{under}/zones/", date="2025-01-01", hr_zones_bpm=[120, 150])["id"],
        "tokens": api.create(f"{under}/tokens/", name=SECRET)["id"],
        "invitations": api.create("invitations/", email=f"{SECRET}@example.com", role="coach")["id"],
        "members": owner.add_member("coach", [athlete]).membership.pk,
    }
    run_jobs()
    plan = api.create(f"{under}/pacing-plans/", name=SECRET, ride_id=ids["rides"], weight_kg=70)
    ids["pacing-plans"] = plan["id"]
    ids["planned-rides"] = api.create(f"{under}/planned-rides/", date=day(-1), plan_id=plan["id"], note=SECRET)["id"]
    ids["races"] = api.create(f"{under}/races/", date=day(3), name=SECRET)["id"]
    ids["notes"] = api.create(f"{under}/notes/", text=SECRET)["id"]
    ids["check-ins"] = check_in(api, athlete, ill=True)
    ids["comments"] = api.create(f"{under}/comments/", text=SECRET, ride_id=ids["rides"])["id"]
    run_jobs()
    ids["sources"] = api.read(f"rides/{ids['rides']}/")["sources"][0]["id"]
    ids["suggestions"] = api.results(f"{under}/suggestions/")[0]["id"]
    return World(owner, ids)


def leaks(reply):
    return SECRET.lower().encode() in reply.getvalue().lower()


def test_the_owner_reaches_everything_so_that_the_refusals_below_mean_something(world, settings):
    settings.NEW_TEAMS = "coaches"
    replies = [row for row in world.walk(world.owner.browser, ["get"]) if not NOT_FOR_OWNERS.match(row[1])]
    assert [
        (path, r.status_code) for _, path, _, r in replies if r.status_code not in (200, 405) and not PUBLIC.match(path)
    ] == []
    assert sum(leaks(reply) for *_, reply in replies) > 15


def test_anonymous_is_sent_to_sign_in(world):
    for method, path, _, reply in world.walk(Client()):
        assert not leaks(reply), (method, path)
        assert reply.status_code < 500 or path == "/healthz", (method, path)
        if not PUBLIC.match(path):
            assert reply.status_code == 401 or re.match("/(accounts/login|admin)/", reply["Location"]), (method, path)


@pytest.mark.parametrize(
    "stranger", ["another team", "an unassigned coach", "an unassigned analyst", "another athlete"]
)
def test_strangers_find_nothing(world, stranger):
    owner, other_athlete = world.owner, world.owner.api.add_athlete("Someone else")
    if stranger == "another team":
        person = Person.new_owner()
    else:
        person = owner.add_member(stranger.split()[-1], [other_athlete])
    clients = [person.browser, person.api]
    if stranger == "another athlete":
        clients.append(Api(owner.api.create(f"athletes/{other_athlete}/tokens/", name="watch")["token"]))
    for client in clients:
        # The admin knows no roles, so its hundreds of routes are walked for one kind of stranger.
        for method, path, is_private, reply in world.walk(client, with_admin=stranger == "another team"):
            status, is_teammate = reply.status_code, stranger != "another team"
            assert not leaks(reply), (method, path)
            if path.startswith("/admin/"):
                assert status in (302, 403), (method, path)
            elif is_private:
                wrong_method = not path.startswith("/api/") and status == 405
                assert status == 404 or wrong_method or (is_teammate and status == 403 and TEAM_BUSINESS.match(path)), (
                    method,
                    path,
                )
            elif is_teammate and TEAM_BUSINESS.match(path) and "tokens" not in path:
                assert status == 403, (method, path)


def test_an_analyst_reads_their_athletes_and_changes_nothing(world):
    analyst = world.owner.add_member("analyst", [world.ids["athletes"]])
    for client in (analyst.browser, analyst.api):
        for method, path, is_private, reply in world.walk(client):
            if not is_private or not path.startswith("/api/"):
                is_form = re.search(f"/({FORMS})/$", path) and not path.startswith("/admin/")
                assert not is_form or reply.status_code in (403, 404, 405), (method, path)
            elif TEAM_BUSINESS.match(path):
                assert reply.status_code in (403, 404), (method, path)
            elif method == "get":
                assert reply.status_code in (200, 403 if path.endswith("/retry/") else 405), path
            else:
                assert reply.status_code in ((400, 405, 415) if CALCULATORS.fullmatch(path) else (403,)), (method, path)
    assert leaks(analyst.browser.get(f"/athletes/{world.ids['athletes']}/"))
    analyst.api.call("post", "athletes/", {"name": "New"}, status=403)
    for page in ("uploads", "today", "comments", "notes", "data"):
        assert analyst.browser.post(f"/athletes/{world.ids['athletes']}/{page}/").status_code == 403
