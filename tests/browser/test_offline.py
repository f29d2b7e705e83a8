"""A collector's phone, on a bad network or none."""

import itertools
import json
import random
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from records.catalog import revision
from records.history.events import Act
from records.models import Dispute, Phone, Record, Source
from records.values import keys
from tests.browser.steps import (
    SYNC,
    answered,
    fill,
    no_signal,
    pending,
    ready,
    record,
    save,
    signal,
    stopped_clock,
    ticket,
)
from tests.helpers import books
from tests.records.values.test_quantities import CASES
from tools import chromium
from tools.proxy import Fault
from tools.site import eventually


def test_the_browser_reads_numbers_and_makes_receipts_as_the_server_does(page, settings):
    script = """async ([folder, cases, keys]) => {
        const {readQuantity} = await import(folder + "numbers.js");
        const {receipt} = await import(folder + "keys.js");
        const read = cases.map(([mark, decimals, typed]) => readQuantity(typed, decimals, mark));
        return [read.map((each) => each.problem ?? each.number), keys.map(receipt)];
    }"""
    some = [f"{random.Random(n).getrandbits(128):032x}" for n in range(50)]
    numbers, receipts = page.evaluate(script, [f"{settings.STATIC_URL}js/phone/", CASES, some])
    assert (numbers, receipts) == ([case[3] for case in CASES], [keys.receipt(key) for key in some])


def test_save_uses_the_forms_token_shows_its_receipt_and_readies_the_next(page):
    token = page.input_value("[name=token]")
    record(page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    expect(page.locator("#outcome")).to_contain_text(Record.objects.get(key=token).receipt)
    page.reload()
    record(page)
    pending(page, 0)
    assert books() == {"milk": (2, 25)}


def test_200_entries_survive_a_restart_and_a_hostile_network(visit, network, amina, tmp_path):
    page = ready(visit(amina, "/records/new/", profile=tmp_path / "profile"))
    no_signal(network)
    page.goto("/records/new/")
    expect(page.locator("#type option")).to_have_count(4)
    page.evaluate("""async () => {
        const form = document.querySelector("#record");
        for (let n = 1; n <= 200; n++) {
            [form.type.value, form.source.value, form.quantity.value] = ["milk", "00417", n];
            form.dispatchEvent(new Event("input"));
            form.requestSubmit();
            while (form.quantity.value) await new Promise((resolve) => setTimeout(resolve, 5));
        }
    }""")
    page.context.close()

    page = visit(amina, "/records/", profile=tmp_path / "profile")
    pending(page, 200)
    expect(page.get_by_text("and 20,100\xa0L not yet confirmed")).to_be_visible()
    faults = [
        Fault.PORTAL,
        Fault.BAD_GATEWAY,
        Fault.HANG,
        None,
        *[Fault.DROP_ANSWER] * 3,
        None,
        Fault.CUT_ANSWER,
    ]
    faults += [None, Fault.CUT_REQUEST, None, None, Fault.PORTAL, None, Fault.DROP_ANSWER, Fault.BAD_GATEWAY]
    turns = itertools.chain(faults, itertools.repeat(None))
    network.seen.clear()
    network.choose = lambda *request: next(turns) if request == SYNC else None

    def done():
        page.evaluate("dispatchEvent(new Event('online'))")
        shown = page.locator("[data-state=accepted]").count()
        assert shown <= Record.objects.count()
        page.wait_for_timeout(200)
        return shown == 200

    eventually(done, 120)
    assert {fault for *_, fault in network.seen} >= set(faults)
    assert (books(), Dispute.objects.count(), Phone.objects.get().arrived) == (
        {"milk": (200, 20100)},
        0,
        [[1, 200]],
    )


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.PORTAL, Fault.BAD_GATEWAY])
def test_the_form_opens_from_the_phone_and_a_stuck_entry_says_why(page, network, fault):
    no_signal(network, fault)
    page.goto("/records/new/")
    assert page.input_value("[name=token]") == ""
    page.locator("#source").press_sequentially("jose")
    page.get_by_role("button", name="José Njoroge").click()
    record(page, source=page.input_value("#source"))
    if fault is Fault.HANG:
        expect(ticket(page)).to_have_text("Saved on this device")
        network.release.set()
    expect(ticket(page)).to_have_text("Waiting to sync")
    why = {
        Fault.HANG: "cannot be reached",
        Fault.PORTAL: "showed its own page",
        Fault.BAD_GATEWAY: "had a problem",
    }
    for words in (why[fault], "Do not type it again", "Next try at"):
        expect(page.locator("#outcome")).to_contain_text(words)
    network.choose = lambda method, path: None  # The timer finds out.
    expect(ticket(page)).to_have_text("Accepted by the server", timeout=40_000)
    assert books(source__code="00418") == {"milk": (1, 12.5)}


def test_a_lost_answer_is_called_unconfirmed(page, network):
    no_signal(network, Fault.DROP_ANSWER)
    with stopped_clock(page):  # So that only the button can send it again.
        record(page)
        expect(page.locator("#outcome")).to_contain_text("Next try")
        expect(ticket(page)).to_have_text("Sent, not confirmed")
        network.choose = lambda method, path: None
        page.get_by_role("button", name="Send now").click()
        expect(ticket(page)).to_have_text("Accepted by the server")
    assert books() == {"milk": (1, 12.5)}


def test_what_is_wrong_is_said_on_the_phone_and_nothing_is_saved(page, network):
    no_signal(network)
    fill(page, "1,250", source="nobody")
    page.click("summary")
    page.fill("#collected_at", "2999-01-01T10:00")
    save(page)
    expect(page.locator("#outcome li")).to_contain_text(
        ["No source has this code", "Type 1250 or 1.25", "in the future"]
    )
    pending(page, 0)
    page.fill("#collected_at", "")
    page.get_by_label("Source not listed").check()
    record(page, source="nobody")
    signal(network, page)
    expect(ticket(page)).to_have_text("Received, under review")


def test_five_taps_on_a_slow_phone_make_one_entry(page):
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 6})
    fill(page)
    page.evaluate("""async () => {
        for (const pause of [0, 10, 100, 300, 0]) {
            document.querySelector("#record > button").click();
            if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
        }
    }""")
    expect(ticket(page)).to_have_text("Accepted by the server")
    expect(page.locator("[data-state]")).to_have_count(1)
    assert books() == {"milk": (1, 12.5)}


@pytest.mark.parametrize(
    ("answer", "state", "count"), [("Another collection", "accepted", 2), ("The same collection", "held", 1)]
)
def test_two_tabs_with_one_token_keep_both_contents(page, network, answer, state, count):
    other = page.context.new_page()
    other.goto(page.url)
    ready(other)  # Before anything is typed, or it would take over that draft.
    no_signal(network)
    record(page, "1")
    fill(other, "2")
    save(other)
    other.get_by_role("button", name=answer).click()
    pending(page, 2)
    signal(network, page), signal(network, other)
    expect(ticket(other)).to_have_attribute("data-state", state)
    pending(page, 0)
    assert (books()["milk"][0], Dispute.objects.filter(quantity=2000).count()) == (count, 2 - count)


def test_a_save_during_a_sync_is_not_shown_as_synced(page, network):
    network.spoil(*SYNC, Fault.HOLD_ANSWER, *[Fault.DROP_REQUEST] * 99)
    record(page, "1")
    eventually(Record.objects.exists)
    record(page, "2")
    expect(ticket(page)).to_have_text("Saved on this device")
    network.release.set()
    expect(page.locator("[data-entries] [data-state]")).to_have_text("Accepted by the server")
    expect(page.locator("#queue")).to_contain_text("Not yet confirmed: 1")
    expect(ticket(page)).not_to_have_text("Accepted by the server")
    assert books() == {"milk": (1, 1)}


def test_full_storage_says_not_saved_and_keeps_the_values(page):
    page.evaluate(
        "() => { IDBObjectStore.prototype.add = () => { throw new DOMException('', 'QuotaExceededError') } }"
    )
    fill(page)
    save(page)
    expect(page.locator("#outcome")).to_contain_text("Not saved")
    expect(page.locator("#quantity")).to_have_value("12.5")
    page.get_by_role("button", name="straight to the server").click()
    expect(page.locator(".receipt")).to_contain_text("Accepted by the server")
    assert books() == {"milk": (1, 12.5)}


def test_back_to_a_form_from_the_cache_keeps_the_key_in_its_address(page, network, amina):
    amina.submit(page.input_value("[name=token]"), now=timezone.now() - timedelta(minutes=5))
    network.choose = lambda method, path: None if method == "POST" else Fault.DROP_REQUEST
    page.reload()
    record(page)
    expect(page.locator("#outcome")).to_contain_text("Nothing new was recorded")
    assert books() == {"milk": (1, 12.5)}


def test_a_phone_that_is_full_still_sends_what_it_has(page, network):
    no_signal(network)
    record(page)
    page.evaluate("() => { IDBObjectStore.prototype.put = () => { throw new Error('full') } }")
    signal(network, page)
    expect(page.locator("#outcome")).to_contain_text("This phone is full")
    eventually(Record.objects.exists)
    assert books() == {"milk": (1, 12.5)}


def test_a_source_retired_meanwhile_is_held_and_the_decision_comes_back(page, network, olive):
    no_signal(network)
    record(page)
    Source.objects.filter(code="00417").update(active=False)
    revision.changed("source", "Retired", Act(None, timezone.now()))
    network.seen.clear()
    signal(network, page)
    expect(ticket(page)).to_have_text("Received, under review")
    for n in range(6):  # So that it is not among the latest, which are always asked after.
        record(page, str(n + 1), source="417")
    pending(page, 0)
    signal(network, page)  # A full round, after which lean saves count among the latest.
    answered(page)
    olive.decide(Dispute.objects.get(), "record", source="00418", reason="Mary's son now")
    page.goto("/phone/day")
    expect(page.locator("li", has_text="Corrected by the office")).to_contain_text("Mary's son now")
    assert [path.partition("?")[0] for _, path, _ in network.seen].count("/phone/catalog") == 1
    assert books(source__code="00418") == {"milk": (1, 12.5)}


def test_a_clock_that_says_1970_holds_the_entry(page):
    page.clock.set_fixed_time(86_400)
    record(page)
    expect(ticket(page)).to_have_text("Received, under review")
    assert (books(), "clock was wrong" in Dispute.objects.get().cause) == ({}, True)


def test_a_disabled_account_saves_a_rescue_file_for_the_office(page, amina, olive):
    amina.user.is_active = False
    amina.user.save()
    record(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save a rescue file").click()
    data = Path(download.value.path()).read_bytes()
    olive.upload("/ops/phones/rescue/", "rescue.json", data)
    assert (Dispute.objects.get().key, Dispute.objects.get().quantity) == (
        json.loads(data)["entries"][0]["key"],
        12500,
    )


def test_background_sync_sends_with_no_page_open(page, network):
    no_signal(network)
    record(page)
    devtools, found = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda event: found.extend(event["registrations"]))
    devtools.send("ServiceWorker.enable")
    page.goto("about:blank")
    eventually(lambda: page.wait_for_timeout(50) or found)
    network.choose = lambda method, path: None
    event = {
        "origin": network.url,
        "registrationId": found[0]["registrationId"],
        "tag": "send",
        "lastChance": False,
    }
    devtools.send("ServiceWorker.dispatchSyncEvent", event)
    eventually(Record.objects.exists, 20)
    assert books() == {"milk": (1, 12.5)}


def test_on_plain_http_the_queue_works_and_does_not_claim_to_reopen(
    visit, network, amina, playwright, settings
):
    settings.ALLOWED_HOSTS = ["farm.test"]
    with playwright.chromium.launch(
        **chromium.options(), args=["--host-resolver-rules=MAP farm.test 127.0.0.1"]
    ) as browser:
        page = visit(amina, "/records/new/", using=browser, url=network.url.replace("127.0.0.1", "farm.test"))
        expect(page.locator("[data-offline=unavailable]")).to_contain_text("Will not reopen")
        no_signal(network)
        record(page, "1"), record(page, "2")
        signal(network, page)
        pending(page, 0)
    assert books() == {"milk": (2, 3)}
