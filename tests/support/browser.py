"""Real Chromium, as people use it."""

import shutil

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.teams import PASSWORD

MARKUP = '<img src=x onerror="window.injected=1"> Rider'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def choose(page, label, name, content):
    page.get_by_label(label, exact=True).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def sign_in(server, page):
    server.create_team("coach@example.com")
    page.goto("/")
    page.get_by_label("Email").fill("coach@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Roster")).to_be_visible()


def rest(page):
    """Wait until the page polls no more: htmx logs an error for a poll that is cut off by leaving."""
    expect(page.locator("[hx-trigger*=every], .htmx-request")).to_have_count(0)


def check(page):
    """The page fits its screen, keeps text as text, and has no serious fault of accessibility, in light and in dark."""
    rest(page)
    expect(page.locator("[data-figure]:not(.js-plotly-plot)")).to_have_count(0)
    assert page.evaluate("[document.documentElement.scrollWidth - innerWidth, window.injected]") == [0, None]
    page.add_style_tag(content="* { transition: none !important }")
    for scheme, options in (("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page, options=options | {"resultTypes": ["violations"]}).response["violations"]
        serious = {one["id"]: one["nodes"][0]["html"] for one in violations if one["impact"] in ("serious", "critical")}
        assert not serious, f"{page.url}, {scheme}: {serious}"
