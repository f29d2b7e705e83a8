"""The requests that a save makes, and what the office believes afterwards."""

import pytest
from playwright.sync_api import expect

from records.models import Phone, Record
from tests.browser.steps import SYNC, answered, no_signal, pending, ready, record, signal, ticket
from tests.helpers import books
from tools.proxy import Fault
from tools.site import eventually

LEAN = {"owner", "clock", "entries"}
MINUTE = 60_000


@pytest.fixture
def sent(page):
    """The bodies of the page's requests to sync, after the one that it makes on loading."""
    bodies = []
    page.on("request", lambda r: r.url.endswith(SYNC[1]) and bodies.append(r.post_data_json))
    page.clock.install()
    page.reload()
    answered(ready(page), lambda: bodies)
    assert sizes(bodies) == ["full"]
    bodies.clear()
    return bodies


def sizes(bodies):
    return ["lean" if set(body) == LEAN else "full" if body["phone"] else "?" for body in bodies]


def confirm(page, quantity):
    record(page, quantity)
    expect(ticket(page)).to_have_text("Accepted by the server")
    answered(page)


def office():
    phone = Phone.objects.get()
    return phone.unsent, phone.arrived, phone.gaps


def test_each_save_is_one_lean_request_and_the_next_report_tells_of_them(page, sent):
    before = Phone.objects.get().last_contact
    for n in range(1, 8):
        confirm(page, str(n))
    assert sizes(sent) == ["lean"] * 7
    assert [[each["number"] for each in body["entries"]] for body in sent] == [[n] for n in range(1, 8)]
    assert (books(), office()) == ({"milk": (7, 28)}, (0, [], []))

    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    answered(page, lambda: len(sent) > 7)
    [report] = sent[7:]
    assert (report["arrived"], report["unsent"], office()) == ([[1, 7]], 0, (0, [[1, 7]], []))
    assert report["since"] == int(before.timestamp() * 1000)


def test_saves_do_not_put_off_the_report_every_five_minutes(page, sent):
    for n in range(2):
        page.clock.fast_forward(2 * MINUTE)
        confirm(page, str(n + 1))
    assert sizes(sent) == ["lean", "lean"]
    page.clock.fast_forward(MINUTE)
    answered(page, lambda: len(sent) > 2)
    confirm(page, "3")
    assert sizes(sent) == ["lean", "lean", "full", "lean"]


def test_a_phone_that_slept_past_its_timer_reports_with_its_next_save(page, sent):
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 6 * 60)
    confirm(page, "1")
    assert (sizes(sent), office()) == (["full"], (0, [[1, 1]], []))


def test_after_a_failure_rounds_are_full_until_the_office_knows_that_nothing_is_unsent(page, sent, network):
    confirm(page, "1")
    no_signal(network, Fault.BAD_GATEWAY)
    record(page, "2")
    expect(page.locator("#outcome")).to_contain_text("Next try")
    record(page, "3")
    signal(network, page)
    pending(page, 0)
    answered(page)
    assert sizes(sent) == ["lean", "lean"] + ["full"] * (len(sent) - 2)
    assert (max(body.get("unsent", 0) for body in sent), office()) == (2, (0, [[1, 3]], []))
    sent.clear()
    confirm(page, "4")
    assert (sizes(sent), books()) == (["lean"], {"milk": (4, 10)})


def test_a_save_that_leaves_another_unsent_is_full(page, sent, network):
    network.spoil(*SYNC, Fault.HOLD_ANSWER)
    record(page, "1")
    eventually(Record.objects.exists)
    record(page, "2"), record(page, "3")
    network.release.set()
    pending(page, 0)
    answered(page)
    assert (sizes(sent), office()) == (["lean", "full"], (0, [[1, 3]], []))


def test_what_the_office_changed_between_lean_saves_still_comes_back(page, sent, olive):
    confirm(page, "1")
    olive.send(olive.correction(Record.objects.get(), quantity="9"))
    confirm(page, "2")
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("[data-entries] [data-state]")).to_have_text("Corrected by the office")
    assert sizes(sent)[:3] == ["lean", "lean", "full"]
