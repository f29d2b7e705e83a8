"""What is saved is what was on the screen, nothing typed is lost, and Save always answers."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from records.catalog import revision
from records.history.events import Act
from records.models import Dispute, Record, Type
from tests.browser.steps import (
    fill,
    go_back,
    no_signal,
    pending,
    ready,
    record,
    save,
    sign_in,
    signal,
    ticket,
)
from tests.helpers import books


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("nav [aria-current]")).to_have_text(name)


def shows(page, **values):
    for name, value in values.items():
        expect(page.locator(f"#{name}")).to_have_value(value)


def test_back_with_no_signal_saves_cash_as_cash(visit, network, amina, history):
    page = ready(visit(amina, "/records/new/", using=history))
    no_signal(network)
    page.goto("/records/new/")
    record(page)
    fill(page, "150", type="cash")
    follow(page, "My list")
    go_back(page)
    shows(page, quantity="150", source="00417", type="cash")
    save(page)
    pending(page, 2)
    signal(network, page)
    pending(page, 0)
    assert books() == {"milk": (1, 12.5), "cash": (1, 150)}


@pytest.mark.parametrize("online", [True, False])
def test_a_draft_keeps_its_key_until_it_is_saved_and_then_is_gone(page, network, online):
    key = page.input_value("[name=token]")
    typed = {"type": "cash", "source": "00418", "quantity": "150", "note": "two\nlines"}
    fill(page, "150", source="jose", type="cash")
    page.click("summary")
    page.fill("#note", typed["note"])
    page.focus("#source")
    page.fill("#source", "jos")
    page.get_by_role("button", name="José Njoroge").click()
    if not online:
        no_signal(network)
    page.reload()
    shows(page, **typed)
    follow(page, "My list")
    follow(page, "Record")
    shows(page, **typed)
    for seen in ("#note", ".chosen", ".draft"):
        expect(page.locator(seen)).to_be_visible()
    save(page)
    signal(network, page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    page.goto("/records/new/")
    shows(ready(page), quantity="", source="")
    assert (Record.objects.get().key, books()) == (key, {"cash": (1, 150)})


def test_a_draft_is_its_owners_alone_and_can_be_cleared(page):
    fill(page, "77")
    follow(page, "My list")
    for username, quantity in [("brian", ""), ("amina", "77")]:
        pending(page, 0)
        page.get_by_role("link", name="Sign out").click()
        sign_in(page, username)
        shows(ready(page), quantity=quantity)
    page.get_by_role("button", name="Clear the form").click()
    page.goto("/records/new/")
    shows(ready(page), quantity="")


def test_a_draft_finished_in_another_tab_leaves_this_one(page):
    fill(page, "")
    other = page.context.new_page()
    other.goto("/records/new/")
    shows(other, source="00417")
    other.fill("#quantity", "5")
    save(other)
    shows(page, source="")
    expect(ticket(page)).to_have_text("Accepted by the server")
    assert (books(), Dispute.objects.count()) == ({"milk": (1, 5)}, 0)


def test_a_draft_that_outlived_its_save_does_not_come_back(page):
    page.evaluate("() => { Storage.prototype.removeItem = () => {} }")  # As if the phone died just then.
    record(page)
    page.goto("/records/new/")
    page.wait_for_function("() => !Object.keys(localStorage).some((name) => name.startsWith('draft'))")
    shows(page, quantity="")


def test_a_new_catalog_never_chooses_a_type_for_what_is_typed(page, network):
    no_signal(network)
    page.goto("/records/new/")
    fill(page, "150", type="cash")
    Type.objects.exclude(code="milk").update(active=False)
    revision.changed("type", "Retired", Act(None, timezone.now()))
    signal(network, page)
    expect(page.locator("option[value=cash]")).to_have_count(0)
    save(page)
    expect(page.locator("#outcome")).to_contain_text("Choose what was collected")
    shows(page, type="", quantity="150")


@pytest.mark.parametrize("way", ["queue", "no queue", "no scripts"])
def test_a_date_with_no_time_is_pointed_out_though_folded_away(visit, amina, way):
    page = visit(amina, "/records/new/", queue=way == "queue", java_script_enabled=way != "no scripts")
    fill(page)
    page.click("summary")
    page.locator("#collected_at").press_sequentially("01022025")
    page.click("summary")
    save(page)
    if way == "queue":
        expect(page.locator("#collected_at-error")).to_have_text(
            "Give both the date and the time, or clear both."
        )
        expect(page.locator("#collected_at")).to_be_visible()
    else:
        expect(page.locator("#collected_at")).to_be_focused()
    assert books() == {}


def test_save_on_a_form_long_since_emptied_answers(page):
    page.clock.install()
    record(page)
    page.clock.fast_forward(5000)
    save(page)
    expect(page.locator("#outcome")).to_contain_text("Not saved")


def test_stuck_storage_is_said_and_an_old_browser_can_send_directly(page):
    page.evaluate("""async () => {
        delete HTMLFormElement.prototype.requestSubmit;
        const opening = indexedDB.open("counterfoil", 1);
        await new Promise((resolve) => { opening.onsuccess = resolve });
        const facts = opening.result.transaction(["entries", "facts"], "readwrite").objectStore("facts");
        const until = Date.now() + 30_000;
        const hold = () => { if (Date.now() < until) facts.get("any").onsuccess = hold };
        hold();
    }""")
    fill(page)
    save(page)
    expect(page.locator("#record > .busy")).to_be_visible()
    page.get_by_role("button", name="straight to the server").click()
    expect(page.locator(".receipt")).to_contain_text("Accepted by the server")
    page.goto("/records/new/")
    shows(ready(page), quantity="")
    assert books() == {"milk": (1, 12.5)}


@pytest.mark.parametrize(
    ("type", "offered", "stored"), [("gold", ["1255 g", "1.255 g"], 1255), ("milk", ["1255 L"], 1255_000)]
)
def test_a_number_that_reads_two_ways_offers_what_its_type_allows(page, type, offered, stored):
    fill(page, "1,255", type=type)
    save(page)
    expect(page.locator(".readings button")).to_have_text(offered)
    page.locator(".readings button").last.click()
    expect(ticket(page)).to_have_text("Accepted by the server")
    expect(page.locator(".readings")).to_have_count(0)
    assert Record.objects.get().quantity == stored
