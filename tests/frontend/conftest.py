import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import launch


@pytest.fixture
def new_page(server):
    """Fails the test on a console error, which a breach of the security policy is, or a request to another server."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on PATH.")
    server.start()
    problems = []
    expect.set_options(timeout=90_000)

    def opened(**options):
        page = browser.new_page(base_url=server.url, timezone_id="Europe/Oslo", **options)
        page.on("pageerror", problems.append)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.route(
            lambda url: not url.startswith(server.url),
            lambda route: (problems.append(route.request.url), route.abort()),
        )
        return page

    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield opened
    assert problems == []


@pytest.fixture
def page(new_page):
    return new_page()
