"""From a new team to an athlete's move and erasure, with no operator and no mail server."""

import re

import psycopg
import pytest
from playwright.sync_api import expect

from tests.support import files
from tests.support.athletes import results
from tests.support.browser import MARKUP, check, choose, rest
from tests.support.days import TODAY, day
from tests.support.server import wait_for
from tests.support.teams import PASSWORD

ROSTER = f"""Squad list

Rider;E-mail;FTP (W);Weight
Movable Rider;movable@example.com;255;61,5
{MARKUP};;200;70
Typo;;2550;
"""


@pytest.fixture
def server(server):
    server.env["PULSELINE_NEW_TEAMS"] = "anyone"
    return server


def api(page, method, path, **options):
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    reply = page.request.fetch(f"/api/v1/{path}", method=method, headers={"X-CSRFToken": token}, **options)
    assert reply.ok, reply.text()
    return reply.json()


def settled_results(page):
    wait_for(lambda: not any(one["pending_jobs"] for one in api(page, "GET", "athletes/")["results"]))
    return results(lambda path: api(page, "GET", path), api(page, "GET", "athletes/")["results"][0]["id"])


def create_team(page, name):
    page.goto("/")
    page.get_by_role("link", name="create a team").click()
    page.get_by_label("Name of the team").fill(name)
    page.get_by_label("Your email").fill(f"{name.lower()}@example.com")
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Create").click()
    page.get_by_role("button", name="Import").click()


def join(page, link):
    page.goto(link)
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Join").click()


def erase(page):
    page.get_by_role("link", name="Access and data").click()
    page.get_by_role("button", name="Erase everything").click()
    page.get_by_label("Type the athlete’s name").fill("Movable Rider")
    page.get_by_role("button", name="Erase", exact=True).click()
    expect(page.get_by_text("have been erased")).to_be_visible()


def all_that_is_stored(server):
    """Every byte of the data folder, SQLite's free pages and journal included, and every row of PostgreSQL."""
    stored = [path.read_bytes() for path in (server.folder / "data").rglob("*") if path.is_file()]
    if url := server.env.get("DATABASE_URL"):
        with psycopg.connect(url) as database:
            for (table,) in database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall():
                stored.append(str(database.execute(f"SELECT * FROM {table}").fetchall()).encode())
    return b"".join(stored).lower()


def test_a_team_is_set_up_and_an_athlete_moves_on_and_is_erased(server, new_page):
    owner, assistant, rider = new_page(), new_page(), new_page(viewport={"width": 390, "height": 800})
    create_team(owner, "First")
    choose(owner, "Spreadsheet or CSV", "squad.csv", ROSTER.encode())
    owner.get_by_role("button", name="Preview").click()
    expect(owner.get_by_text("2 new, 1 refused")).to_be_visible()
    check(owner)
    owner.get_by_role("button", name="Import the ticked rows").click()
    owner.get_by_role("button", name="Invite them").click()
    join(rider, owner.locator(".entry", has_text="Movable Rider").locator("code").inner_text())

    owner.get_by_role("button", name="Invite someone").click()
    owner.get_by_label("Email").fill("assistant@example.com")
    owner.get_by_label("Role").select_option("analyst")
    owner.get_by_label("Movable Rider").check()
    owner.get_by_role("button", name="Invite").click()
    check(owner)
    join(assistant, owner.locator(".entry", has_text="assistant@").locator("code").inner_text())
    expect(assistant.get_by_role("link", name="Movable Rider")).to_be_visible()
    expect(assistant.get_by_role("button", name="Add an athlete")).to_have_count(0)
    owner.get_by_role("link", name="Members", exact=True).click()
    owner.get_by_role("link", name="Edit assistant@").click()
    owner.get_by_label("Role").select_option("coach")
    owner.get_by_role("button", name="Save").click()
    check(owner)
    assistant.reload()
    expect(assistant.get_by_role("button", name="Add an athlete")).to_be_visible()
    assistant.close()

    under = re.search(r"athletes/\d+", rider.url)[0]
    test = {"name": "ramp.csv", "mimeType": "text/csv", "buffer": files.lab_test()}
    api(owner, "POST", f"{under}/lab-tests/", multipart={"file": test})
    api(rider, "POST", f"{under}/check-ins/", data={"date": day(-1), "sleep_h": 7})
    api(rider, "POST", f"{under}/comments/", data={"text": "Movable words"})
    choose(rider, "Ride files", "movable.zip", files.history(range(TODAY - 8, TODAY - 1)))
    rider.get_by_role("button", name="Upload").click()
    expect(rider.get_by_text("7 imported")).to_be_visible()
    before = settled_results(rider)
    assert all(before[name] for name in ("rides", "drift", "thresholds", "lab-tests", "check-ins", "comments"))
    rest(rider)
    rider.get_by_role("link", name="Access and data").click()
    rider.get_by_role("button", name="Revoke").click()
    with rider.expect_download() as download:
        rider.get_by_role("button", name="Export everything").click()
    export = download.value.path().read_bytes()
    check(rider)

    second = new_page()
    create_team(second, "Second")
    choose(second, "Export (zip)", download.value.suggested_filename, export)
    second.get_by_role("button", name="Add the athlete").click()
    expect(second.get_by_role("link", name=re.compile(r"\d+ imported"))).to_be_visible()
    rest(second)
    assert settled_results(second) == before

    assert b"movable" in all_that_is_stored(server)
    erase(rider)
    expect(rider.get_by_role("heading", name="Sign in")).to_be_visible()
    erase(second)
    wait_for(lambda: not list((server.folder / "data" / "files").glob("*/*")), 30)
    wait_for(lambda: b"movable" not in all_that_is_stored(server), 30)
    owner.get_by_role("link", name="Audit log").click()
    for action in ("Changed a role", "Revoked access", "Exported", "Erased"):
        expect(owner.get_by_text(action, exact=True)).to_be_visible()
    check(owner)
