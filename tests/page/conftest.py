import json
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from lineage_backend.server.demo.week import demo_events
from tests.support.programs import listening

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if not program:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser, request):
    """A test fails if a script throws, or does what the security policy forbids."""
    device = {"viewport": {"width": 1500, "height": 900}} | getattr(request, "param", {})
    with browser.new_context(
        **device, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(_PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda message: "Content Security" in message.text and faults.append(message)
        )
        yield page
    assert faults == []


@pytest.fixture
def demo(graph):
    graph.send_batch(json.loads(event.text) for event in demo_events())


@pytest.fixture(scope="module")
def url(app):
    with listening(app) as found:
        yield found


@pytest.fixture
def visit(page, url, graph):
    return lambda **query: page.goto(f"{url}/?{urlencode(query)}")
