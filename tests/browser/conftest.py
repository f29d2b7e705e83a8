from contextlib import suppress

import pytest
from django.contrib.staticfiles.handlers import StaticFilesHandler
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.steps import ready
from tools import chromium
from tools.proxy import Proxy

PATIENCE = 15_000
expect.set_options(timeout=PATIENCE)
COUNT_REQUESTS = """{
    const send = fetch;
    window.requestsOpen = 0;
    window.fetch = (...given) => { requestsOpen++; return send(...given).finally(() => requestsOpen--) };
}"""


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    with playwright.chromium.launch(**chromium.options()) as browser:
        yield browser


@pytest.fixture(scope="module", params=["cache on", "cache off"])
def history(request, playwright):
    options = chromium.options(back_forward_cache=request.param == "cache on")
    with playwright.chromium.launch(**options) as browser:
        browser.cached = request.param == "cache on"
        yield browser


@pytest.fixture
def network(live_server, cast, monkeypatch):
    """The way to the server. It is sound until a test spoils it."""
    # The live server would send scripts as they are written, and not as a phone gets them.
    monkeypatch.setattr(StaticFilesHandler, "_should_handle", lambda self, path: False)
    with Proxy(live_server.thread.port) as proxy:
        yield proxy


@pytest.fixture
def visit(browser, network):
    """Opens a page as someone, in a browser profile of its own. A script error fails the test."""
    contexts, errors = [], []

    def open_page(person, path, using=browser, url=network.url, queue=True, profile=None, **options):
        if profile:
            context = using.browser_type.launch_persistent_context(
                profile, base_url=url, **chromium.options()
            )
        else:
            context = using.new_context(base_url=url, **options)
        context.add_init_script(COUNT_REQUESTS)
        if not queue:
            context.add_init_script("delete window.indexedDB")
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
        )
        if person:
            session = person.client.cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        with suppress(Error):  # Some were closed by their test.
            context.close()
    assert errors == []


@pytest.fixture
def page(visit, amina):
    """Amina's form, ready to open with no signal."""
    return ready(visit(amina, "/records/new/"))
