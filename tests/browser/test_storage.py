"""The phone's storage, when it is stuck or may be erased."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.steps import fill, no_signal, pending, ready, record, save, signal, stopped_clock, ticket
from tests.helpers import books

# Takes the stores as the page's own scripts do, and keeps them busy until `window.done` is set.
HOLD = """async () => {
    const address = new URL("phone/database.js", document.getElementById("modules").src);
    const {transact, result} = await import(address);
    await new Promise((holding) => {
        window.held = transact("readwrite", async (_, facts) => {
            facts.put(((await result(facts.get("runs"))) ?? 0) + 1, "runs");
            holding();
            while (!window.done) await result(facts.get("runs"));
            return result(facts.get("runs"));
        });
    });
}"""
# The same from outside those scripts, so that nothing ends it.
JAM = """() => new Promise((holding) => {
    indexedDB.open("counterfoil").onsuccess = ({target: {result: database}}) => {
        const facts = database.transaction(["entries", "facts"], "readwrite").objectStore("facts");
        const again = () => { holding(); if (!window.done) facts.get("").onsuccess = again; };
        facts.get("").onsuccess = again;
    };
})"""
WARNING = "This browser may erase unsent entries."


def test_a_page_that_is_left_lets_go_of_storage_and_finishes_its_work_if_it_returns(page):
    left = page.context.new_page()
    left.goto("/records/")
    with stopped_clock(left):  # A frozen page's timers do not run.
        left.evaluate(HOLD)
        left.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))")
        record(page)
        expect(ticket(page)).to_have_text("Accepted by the server")
    left.evaluate("window.done = true; dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    assert left.evaluate("window.held") == 1
    assert books() == {"milk": (1, 12.5)}


def test_save_answers_while_storage_is_stuck_and_saving_again_counts_once(page):
    other = page.context.new_page()
    other.goto("/healthz")
    fill(page)
    other.evaluate(JAM)
    save(page)
    expect(page.locator("#outcome")).to_contain_text("Not saved")
    expect(page.locator("#quantity")).to_have_value("12.5")
    other.evaluate("window.done = true")
    save(page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    assert books() == {"milk": (1, 12.5)}


def test_save_answers_when_storage_never_opens(visit, amina):
    page = visit(amina, "about:blank")
    page.add_init_script("indexedDB.open = () => ({})")
    page.goto("/records/new/")
    fill(page)
    save(page)
    expect(page.locator("#outcome")).to_contain_text("Not saved", timeout=30_000)
    expect(page.locator("#quantity")).to_have_value("12.5")


def waiting_entry(visit, network, person, storage):
    page = visit(person, "about:blank")
    page.add_init_script(storage)
    page.goto("/records/new/")
    expect(ready(page).get_by_text(WARNING)).to_be_hidden()
    no_signal(network)
    record(page)
    expect(page.get_by_role("button", name="Save a rescue file")).to_be_visible()
    return page


@pytest.mark.parametrize(
    "storage",
    [
        "navigator.storage.persist = async () => false",
        "navigator.storage.persist = () => new Promise(() => {})",
        "delete Navigator.prototype.storage",
    ],
    ids=["refused", "unanswered", "unknown"],
)
def test_entries_that_wait_in_storage_that_may_be_erased_get_a_warning(visit, network, amina, storage):
    page = waiting_entry(visit, network, amina, storage)
    expect(page.get_by_text(WARNING)).to_be_visible()
    expect(page.locator("[data-erasable]")).to_contain_text("home screen")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save a rescue file").click()
    assert len(json.loads(Path(download.value.path()).read_text())["entries"]) == 1
    signal(network, page)
    pending(page, 0)
    expect(page.get_by_text(WARNING)).to_be_hidden()


def test_installing_is_offered_and_the_warning_goes_once_storage_is_persistent(visit, network, amina):
    page = waiting_entry(visit, network, amina, "navigator.storage.persist = async () => !!window.installed")
    page.evaluate("""dispatchEvent(Object.assign(new Event("beforeinstallprompt"), {
        prompt() { window.installed = true; dispatchEvent(new Event("appinstalled")); },
    }))""")
    page.get_by_role("button", name="Add to the home screen").click()
    expect(page.get_by_text(WARNING)).to_be_hidden()
    pending(page, 1)


def test_persistence_is_asked_for_even_with_no_service_worker(visit, amina):
    page = visit(amina, "about:blank")
    page.add_init_script("""
        delete Navigator.prototype.serviceWorker;
        navigator.storage.persist = async () => !!(document.body.dataset.asked = "yes");""")
    page.goto("/records/new/")
    expect(page.locator("body")).to_have_attribute("data-asked", "yes")
