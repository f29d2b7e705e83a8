"""The form as a plain POST, with no queue: what a browser does by itself when the network is bad."""

import threading

import pytest
from playwright.sync_api import expect

from records.models import Attempt, Dispute, Record
from tests.browser.steps import fill, go_back, save
from tests.helpers import books
from tools.proxy import Fault
from tools.site import eventually

ONE = {"milk": (1, 12.5)}


@pytest.fixture
def page(visit, amina, history):
    page = visit(amina, "/records/new/", using=history, queue=False)
    fill(page)
    return page


def lose_the_answer(page, network):
    network.spoil("POST", "/records/", *[Fault.DROP_ANSWER] * 9)  # Chromium may send again by itself.
    save(page)
    page.wait_for_url("chrome-error://**")
    network.spoil("POST", "/records/")
    assert books() == ONE


def test_a_double_click_records_once(page, network):
    arrived = threading.Event()

    def choose(method, path):
        if path == "/healthz":  # The second click waits for this, and so for the first to arrive.
            arrived.wait(15)
        elif method == "POST" and not arrived.is_set():
            arrived.set()
            return Fault.HOLD_ANSWER

    network.choose = choose
    page.evaluate("""async () => {
        const button = document.querySelector("#record > button");
        button.click();
        fetch("/healthz").then(() => button.click());
    }""")
    expect(page.get_by_text("Accepted by the server")).to_be_visible()
    assert [path for method, path, _ in network.seen if method == "POST"] == ["/records/"] * 2
    assert books() == ONE


def test_reloading_keeps_the_token_and_reloading_a_lost_answer_records_once(page, network):
    token = page.input_value("[name=token]")
    page.reload()
    assert page.input_value("[name=token]") == token
    fill(page)
    lose_the_answer(page, network)
    page.reload()
    expect(page.get_by_text(Record.objects.get().receipt)).to_be_visible()
    page.reload()
    assert (books(), {attempt.answer for attempt in Attempt.objects.all()}) == (ONE, {"repeat"})


def test_back_after_a_lost_answer_records_once(page, network):
    page.focus("#source")  # A search keeps the page out of the cache, so Back asks the server.
    expect(page.locator(".picks button").first).to_be_visible()
    page.focus("#quantity")
    lose_the_answer(page, network)
    go_back(page)
    expect(page.get_by_role("heading", name="already sent")).to_be_visible()
    expect(page.get_by_text(Record.objects.get().receipt)).to_be_visible()
    assert books() == ONE and not Dispute.objects.exists()


def test_back_from_the_receipt_and_saving_again_records_once(visit, amina, history):
    page = visit(amina, "/records/new/", using=history, queue=False)
    # Not typed, because a source search keeps the page out of the cache. If restored, it saves again.
    page.evaluate("""() => {
        const form = document.querySelector("#record");
        [form.type.value, form.source.value, form.quantity.value] = ["milk", "00417", "12.5"];
        addEventListener("pageshow", (event) => event.persisted && setTimeout(() => form.requestSubmit()));
    }""")
    save(page)
    expect(page.get_by_text("Accepted by the server")).to_be_visible()
    go_back(page)
    if history.cached:
        assert eventually(Attempt.objects.first, 15).answer == "repeat"
    else:
        expect(page.get_by_role("heading", name="already sent")).to_be_visible()
    assert books() == ONE


def test_a_source_is_found_by_name_as_you_type(visit, amina):
    page = visit(amina, "/records/new/", queue=False)
    page.locator("#source").press_sequentially("jose")
    expect(page.locator(".picks button")).to_have_count(1)
    page.get_by_role("button", name="José Njoroge").click()
    expect(page.locator("#source")).to_have_value("00418")
    expect(page.locator("#quantity")).to_be_focused()
