import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "The page's tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, sidecar):
    """Opens the page. A script error, a policy breach or a foreign request fails the test."""
    context = browser.new_context()
    faults = []

    def open_page(server=sidecar, width=1360, **parameters):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
        page.goto(f"{server.url}/_clustercar/ui?{urlencode(parameters)}")
        return page

    yield open_page
    context.close()
    assert faults == []
