"""Browsers that lack something, played by a Chromium from which it is taken away."""

import re

import pytest
from django.utils import translation
from playwright.sync_api import expect

from tests.browser.steps import fill, no_signal, pending, ready, record, save, signal
from tests.browser.test_console import AXE
from tests.helpers import books
from tools.site import eventually

TOO_OLD = (
    "This browser is too old to keep entries on the phone, so Save needs a signal. Update it, or use another."
)
NO_BACKGROUND_SYNC = "delete window.SyncManager"
# As Firefox before 147 did: it read every worker as a classic script.
NO_MODULE_WORKERS = """{
    const register = ServiceWorkerContainer.prototype.register;
    ServiceWorkerContainer.prototype.register = function (address) { return register.call(this, address); };
}"""
NO_DIALOG = """
    for (const name of ["show", "showModal", "close", "open", "returnValue"])
        delete HTMLDialogElement.prototype[name];
    delete window.HTMLDialogElement;
"""
WORKER = "navigator.serviceWorker.controller?.scriptURL ?? ''"


def form_without(visit, person, taken_away):
    page = visit(person, "about:blank")
    page.add_init_script(taken_away)
    page.goto("/records/new/")
    return page


def reopen_and_save_with_no_signal(page, network, quantity):
    no_signal(network)
    page.goto("/records/new/")
    expect(page.locator("body[data-shell]")).to_be_visible()
    record(page, quantity)


@pytest.mark.parametrize("taken_away", ["", NO_BACKGROUND_SYNC], ids=["old Chromium", "others"])
def test_the_form_opens_offline_without_module_workers(visit, network, amina, taken_away):
    page = ready(form_without(visit, amina, NO_MODULE_WORKERS + taken_away))
    reopen_and_save_with_no_signal(page, network, "7")
    pending(page, 1)
    signal(network, page)
    pending(page, 0)
    assert books() == {"milk": (1, 7)}


def test_a_module_worker_gives_way_to_a_classic_one_and_the_entries_stay(page, network):
    assert page.evaluate(WORKER).endswith("/sw.js")
    no_signal(network)
    record(page, "1")
    page.add_init_script(NO_BACKGROUND_SYNC)
    page.goto("about:blank")
    network.choose = lambda method, path: None
    page.goto("/records/new/")
    eventually(lambda: page.evaluate(WORKER).endswith("/sw.js?classic"))
    reopen_and_save_with_no_signal(ready(page), network, "2")
    signal(network, page)
    pending(page, 0)
    assert books() == {"milk": (2, 3)}


def test_signing_out_offline_asks_without_dialog(visit, network, amina):
    page = ready(form_without(visit, amina, NO_DIALOG))
    no_signal(network)
    record(page)
    page.get_by_role("link", name="Sign out").click()
    page.get_by_role("dialog").get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/accounts/login/")
    assert "signed_out" in [cookie["name"] for cookie in page.context.cookies()]


@pytest.mark.axe
def test_a_question_covers_the_page_and_keeps_the_keyboard_until_it_is_answered(page, network):
    no_signal(network)
    record(page)
    link, answers = page.locator("[data-sign-out]"), page.get_by_role("dialog").get_by_role("button")
    link.press("Enter")
    expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.elementFromPoint(5, 5).className") == "veil"
    for key, focused in (("Shift", answers.first), ("Shift+Tab", answers.last), ("Tab", answers.first)):
        page.keyboard.press(key)
        expect(focused).to_be_focused()
    page.evaluate(AXE.read_text())
    assert page.evaluate("axe.run('.veil').then(({violations}) => violations.map(({id}) => id))") == []
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(link).to_be_focused()
    record(page, "2")


def save_plainly(page):
    fill(page)
    save(page)
    page.wait_for_url(re.compile(r"/records/[0-9a-f-]{36}/"))
    assert books() == {"milk": (1, 12.5)}


@pytest.mark.parametrize(
    "feature", ["window.indexedDB", "window.BigInt", "Element.prototype.replaceChildren"]
)
def test_a_browser_that_lacks_what_the_queue_calls_says_so_and_saves_plainly(visit, amina, feature):
    page = form_without(visit, amina, f"delete {feature}")
    expect(page.get_by_text(TOO_OLD)).to_be_visible()
    save_plainly(page)


def spoiled(browser, network, person, address, change):
    """The form, with one of its files changed. Not by `visit`, for which a script error is a failure."""
    context = browser.new_context(base_url=network.url)
    session = person.client.cookies["sessionid"].value
    context.add_cookies([{"name": "sessionid", "value": session, "url": network.url}])
    context.route(address, change)
    page = context.new_page()
    page.goto(person.get("/records/new/").request["PATH_INFO"])
    return page


def without_modules(route):
    answer = route.fetch()
    route.fulfill(
        response=answer, body=answer.text().replace('<script type="module"', '<script type="unknown"')
    )


def with_newer_syntax(route):
    route.fulfill(content_type="text/javascript", body="a ?!= b")


@pytest.mark.parametrize(
    ("address", "change", "notice"),
    [
        ("**/records/new/*/", without_modules, TOO_OLD),
        ("**/phone/queue.js", with_newer_syntax, TOO_OLD),
        ("**/phone/queue.js", lambda route: route.abort(), "Part of this page did not arrive"),
        ("**/phone/words/**", lambda route: route.abort(), "Part of this page did not arrive"),
    ],
    ids=["no modules", "old syntax", "a lost script", "lost words"],
)
def test_a_page_whose_scripts_cannot_run_says_why_and_saves_plainly(
    browser, network, amina, address, change, notice
):
    page = spoiled(browser, network, amina, address, change)
    with page.context:
        expect(page.locator("#plain p:visible")).to_contain_text([notice])
        expect(page.locator("#plain p:visible")).to_have_count(1)
        save_plainly(page)


def test_the_notice_is_in_the_readers_language(visit, amina):
    page = visit(amina, "/records/new/", queue=False, locale="fr")
    with translation.override("fr"):
        expect(page.locator("html[lang=fr] #plain p:visible")).to_have_text(translation.gettext(TOO_OLD))


def test_a_browser_that_has_everything_sees_no_notice(page):
    expect(page.locator("#plain")).to_be_hidden()
