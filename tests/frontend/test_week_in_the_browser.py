"""A coach on a laptop and an athlete on a phone, through one week's round."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import files
from tests.support.browser import MARKUP, check, choose, rest, sign_in
from tests.support.days import TODAY, day
from tests.support.teams import PASSWORD

pytestmark = pytest.mark.tour


def schedule_a_workout_and_a_race(coach, athlete):
    coach.goto(f"/athletes/{athlete}/pacing/")
    coach.get_by_role("button", name="Build a workout").click()
    coach.get_by_label("Name").fill("Steady hour")
    coach.get_by_role("button", name="Make the plan").click()
    coach.get_by_role("button", name="Put on a day").click()
    coach.get_by_label("Note").fill(MARKUP)
    check(coach)
    coach.get_by_role("button", name="Save").click()
    expect(coach.locator("#now")).to_contain_text("Steady hour")
    coach.get_by_role("button", name="Add a race").click()
    coach.get_by_label("Name").fill(MARKUP)
    coach.get_by_label("Date").fill(day(3))
    coach.get_by_role("button", name="Save").click()
    check(coach)

    coach.get_by_role("button", name="Plan loads").click()
    form = coach.locator(".entry .number strong")
    before = form.inner_text()
    for ahead in (1, 2):
        coach.locator(f"[name='{day(ahead)}']").fill("0")
    coach.keyboard.press("Enter")
    expect(form).not_to_have_text(before)
    rested = form.inner_text()
    check(coach)
    coach.get_by_role("link", name="Races").click()
    expect(coach.get_by_role("row", name="3 of 3").locator("strong")).to_have_text(rested)
    check(coach)


def check_in_and_upload(server, phone, athlete):
    invitation = {"email": "rider@example.com", "role": "athlete", "athlete_ids": [athlete]}
    phone.goto(server.api("POST", "invitations/", json=invitation)["link"])
    phone.get_by_label("Choose a password").fill(PASSWORD)
    phone.get_by_role("button", name="Join").tap()
    expect(phone.get_by_text("Steady hour")).to_be_visible()
    check(phone)
    phone.get_by_label("Sleep").fill("7.5")
    phone.get_by_label("Injured").tap()
    phone.get_by_role("button", name="Save the check-in").tap()
    expect(phone.locator("summary", has_text="Checked in")).to_contain_text("7.5\xa0h")
    with phone.expect_download() as download:
        phone.get_by_role("button", name="Workout file").tap()
    assert b'Duration="3600"' in download.value.path().read_bytes()

    choose(phone, "Ride files", "today.csv", files.ride(TODAY, 60, has_route=True))
    phone.get_by_role("button", name="Upload").tap()
    expect(phone.get_by_role("link", name="today.csv")).to_be_visible()
    rest(phone)
    rating = phone.locator("#latest details[open]")
    rating.get_by_label("7", exact=True).tap()
    rating.get_by_label("Good").tap()
    rating.get_by_label("Comment").fill(f"My knee hurt. {MARKUP}")
    check(phone)
    rating.get_by_role("button", name="Save").tap()
    expect(phone.get_by_text("Effort 7 of 10. Felt good.")).to_be_visible()
    expect(phone.get_by_text("done", exact=True)).to_be_visible()


def select_an_interval(coach):
    panel = coach.locator("[data-selects] .nsewdrag").first
    panel.scroll_into_view_if_needed()
    box = panel.bounding_box()
    y = box["y"] + box["height"] / 2
    coach.mouse.move(box["x"] + box["width"] / 4, y)
    expect(coach.locator(".route .cursor")).to_be_visible()
    coach.mouse.down()
    coach.mouse.move(box["x"] + box["width"] / 2, y, steps=4)
    coach.mouse.up()
    # A quarter of the hour
    expect(coach.locator("#interval dd").first).to_contain_text(re.compile(r"^(14:[45]|15:[01])\d"))
    expect(coach.locator(".route .chosen")).to_be_visible()
    coach.get_by_role("button", name="Whole ride").press("Enter")
    expect(coach.locator("#interval dd").first).to_contain_text("1:00:00")
    expect(coach.locator(".route .chosen")).to_be_hidden()


def test_a_workout_is_scheduled_ridden_reviewed_and_answered(server, page, new_page):
    coach, phone = page, new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    sign_in(server, coach)
    assert "script-src" not in (policy := coach.request.get("/").headers["content-security-policy"])
    assert "default-src 'self';" in f"{policy};"
    expect(coach.get_by_role("link", name="Add your first athlete")).to_be_visible()
    check(coach)
    athlete = server.api("POST", "athletes/", json={"name": MARKUP, "ftp_w": 260, "group": MARKUP})["id"]
    history = files.history(range(TODAY - 7, TODAY))
    server.api("POST", f"athletes/{athlete}/uploads/", files={"file": history})
    server.settle()
    schedule_a_workout_and_a_race(coach, athlete)
    check_in_and_upload(server, phone, athlete)

    server.settle()
    coach.goto("/")
    expect(coach.get_by_text("1 of 1 needs attention")).to_be_visible()
    check(coach)
    coach.get_by_role("link", name="Reply").click()
    expect(coach.get_by_role("heading", name="Planned against done: Steady hour")).to_be_visible()
    check(coach)
    select_an_interval(coach)
    coach.get_by_label("Comment").fill("Where exactly?")
    coach.get_by_role("button", name="Send").dblclick()
    expect(coach.locator("div.comment", has_text="Where exactly?")).to_have_count(1)
    answered = coach.url
    coach.get_by_label("Comment").fill("Take tomorrow off.")
    coach.get_by_role("button", name="Reviewed, next").click()
    expect(coach).not_to_have_url(answered)
    coach.get_by_role("link", name="Roster").click()
    expect(coach.get_by_role("button", name="Review 7 rides")).to_be_visible()
    expect(coach.get_by_text("My knee hurt")).to_have_count(0)
    coach.get_by_role("button", name="Acknowledge").press("Enter")
    expect(coach.get_by_text("0 of 1 need attention")).to_be_visible()
    check(coach)
    for name in ("Notices 2 unread", "Settings"):
        coach.get_by_role("link", name=name).click()
        check(coach)
    expect(coach.get_by_text("unread")).to_have_count(0)

    phone.reload()
    expect(phone.get_by_text("Take tomorrow off.")).to_be_visible()
    expect(phone.get_by_role("link", name="Notices 2 unread")).to_be_visible()
    for name in ("Calendar", "Comments", "Profile"):
        phone.get_by_role("link", name=name, exact=True).tap()
        check(phone)
