from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support import files
from tests.support.browser import MARKUP, check, choose, rest, sign_in

pytestmark = pytest.mark.tour


def drop(page, *paths):
    """As the operating system does, so that folders arrive as folders."""
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": event, "x": 300, "y": 200, "data": data})


def test_a_dropped_folder_leads_to_a_new_threshold_and_the_ride_of_a_best(server, page, tmp_path):
    sign_in(server, page)
    athlete = server.api("POST", "athletes/", json={"name": "Rider", "ftp_w": 200})["id"]
    (folder := tmp_path / "export" / "activities").mkdir(parents=True)
    for number in range(120):
        (folder / f"{number}.fit").write_bytes(files.fit_ride(range(number * 999, number * 999 + 9)))
    (folder / "test.csv").write_bytes(files.steady((1200, 300, None), start=datetime.now(UTC) - timedelta(days=2)))
    (folder.parent / "activities.csv").write_text(f"1,x,{MARKUP},Ride,activities/test.csv")
    (tmp_path / "empty.fit").touch()
    page.goto(f"/athletes/{athlete}/uploads/")
    drop(page, folder.parent, tmp_path / "empty.fit")
    for result in ("90 imported", "31 imported", "The file is empty."):
        expect(page.get_by_text(result)).to_be_visible()
    # A batch can arrive while the list is being refreshed for the one before.
    page.evaluate("for (const batch of [1, 2]) htmx.trigger('#uploads', 'sent')")

    server.settle()
    rest(page)
    page.goto(f"/athletes/{athlete}/training/")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("Threshold 285\xa0W")).to_be_visible()
    server.settle()
    rest(page)
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    check(page)
    page.locator("[data-figure*=power-curve] .lines .js-line").first.click(force=True)
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()


def lab_work(server, page):
    """From a test's page: move a threshold, print, take the zones, and add a lactate test."""
    server.settle()
    rest(page)
    expect(page.locator(".js-plotly-plot")).to_have_count(11)
    check(page)
    first = page.get_by_role("row", name="VT1 detected").get_by_role("cell").nth(1)
    detected_w, chart = int(first.inner_text().split()[0]), page.locator("[data-moves]")
    chart.scroll_into_view_if_needed()
    line = chart.locator(".shapelayer path").first.bounding_box()
    x, y = line["x"] + line["width"] / 2, line["y"] + line["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 80, y, steps=4)
    page.mouse.up()
    placed_w = int(page.get_by_role("row", name="VT1 placed").get_by_role("cell").nth(1).inner_text().split()[0])
    assert detected_w - 60 < placed_w < detected_w - 15
    server.settle()
    rest(page)
    page.get_by_role("button", name="Print").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(9)
    check(page)
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 2
    page.get_by_role("button", name="Back to the test").click()
    page.get_by_role("button", name="Use these zones").click()
    expect(page.get_by_text(f"under {placed_w}").first).to_be_visible()
    page.get_by_role("link", name="Delete").last.click()
    page.get_by_role("button", name="Delete").click()

    page.goto(page.url.replace("profile", "lab"))
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    check(page)
    page.get_by_role("button", name="Add a lactate test").click()
    page.get_by_label("Steps").fill(files.LACTATE_STEPS)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="4 mmol/l (OBLA)")).to_contain_text("260\xa0W")
    check(page)
    expect(page.locator(".js-plotly-plot")).to_have_count(1)


def test_a_new_coach_gets_from_sign_in_to_all_four_results(server, page):
    sign_in(server, page)
    page.get_by_role("button", name="Add an athlete").click()
    page.get_by_label("Name").fill(MARKUP)
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Oslo")
    page.get_by_role("button", name="Save").click()

    check(page)
    page.get_by_role("link", name="Lab", exact=True).click()
    page.get_by_role("button", name="Add a lab test").click()
    choose(page, "File", "ramp.csv", files.lab_test().replace(b"vo2_ml_min", b"happi"))
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("No VO2")
    check(page)
    page.get_by_role("row", name="happi").get_by_role("combobox").select_option("VO2")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("heading", name="Ventilatory thresholds")).to_be_visible()
    lab_work(server, page)
    page.get_by_role("link", name=MARKUP).click()
    page.get_by_role("button", name="Upload rides").click()
    choose(page, "Files", "<b>history.zip", files.history(range(8)))
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("8 imported")).to_be_visible()
    check(page)
    page.get_by_role("link", name="See the results").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("#progress")).to_be_empty()
    check(page)

    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("#rides tbody a").first.click()
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    check(page)
    page.get_by_role("link", name="Add").click()
    page.get_by_label("Perceived effort").fill("8")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("8 of 10")).to_be_visible()

    rest(page)
    ride = page.url
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    page.get_by_label("Minute of the ride").fill("12")
    expect(page.get_by_text("minutes from minute 12")).to_be_visible()
    expect(page.locator("#moment").get_by_text("Z3")).to_be_visible()
    check(page)

    page.goto(ride)
    page.get_by_role("link", name="Plan this course").click()
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_label("Rider (kg)").fill("70")
    page.get_by_label("Stay in a heart-rate zone").select_option("3")
    page.get_by_role("button", name="Make the plan").click()
    expect(page.get_by_text("in zone 3")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    page.get_by_label("Watts", exact=True).first.fill("333")
    page.get_by_role("button", name="Save and calculate").click()
    expect(page.locator("input[value='333']")).to_be_visible()
    check(page)
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    page.get_by_role("button", name="Race card").click()
    expect(page.get_by_role("cell", name="333", exact=True)).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    check(page)
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1

    page.goto(ride)
    page.get_by_role("link", name="earlier days").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    check(page)
    page.get_by_role("link", name="Zones and calculator").click()
    page.get_by_label("Power (W)").fill("190")
    page.get_by_label("Duration").fill("1:30")
    page.get_by_role("button", name="Calculate").click()
    expect(page.get_by_role("status")).to_contain_text("1\xa0h\xa030")
    check(page)
    calculator = page.url
    page.goto("/api/v1/docs/")
    expect(page.get_by_text("acknowledgement").first).to_be_visible()

    # The live page never rests, so it comes last.
    page.goto(calculator)
    page.get_by_role("link", name="Live").click()
    expect(page.get_by_text("No ride is in progress")).to_be_visible()
    live = page.url.removeprefix(f"{server.url}/").replace("live", "live-drift")
    for minutes, traces in ((5, 2), (30, 5)):
        server.api("POST", live, json={"ride": files.so_far(minutes)})
        expect(page.locator("#live-chart .scatterlayer .trace")).to_have_count(traces)
    expect(page.get_by_text("Rise within the ride")).to_be_visible()
