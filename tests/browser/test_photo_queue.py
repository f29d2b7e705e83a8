"""Photos on their way from a phone."""

import itertools
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from records.models import Dispute, Event, Photo, Record, Source, Type
from records.photos import limits
from tests.browser.photo_steps import (
    album,
    choose,
    form_with_camera,
    from_a_camera,
    is_upload,
    photo_state,
    photos_waiting,
    preview,
    record_with,
    take,
)
from tests.browser.steps import SYNC, fill, no_signal, pending, ready, record, save, signal, ticket
from tests.helpers import FAT, books, give_fields
from tools.proxy import Fault
from tools.site import eventually

# A phone with room for so many pictures. With none to spare, an entry does not fit either.
ROOM = """([most, entriesToo]) => {
    const {put, add, delete: remove} = IDBObjectStore.prototype;
    const full = () => { throw new DOMException("", "QuotaExceededError") };
    let free = most;
    Object.assign(IDBObjectStore.prototype, {
        put(value, name) {
            if (name?.[0] === "picture") free > 0 && !value.raw ? free-- : full();
            return put.call(this, value, name);
        },
        add(value) { return entriesToo && !free ? full() : add.call(this, value) },
        delete(name) { if (name[0] === "picture") free++; return remove.call(this, name) },
    });
}"""
# The database and an entry as release 45e2690 left them, in a tab that never lets go.
OLD_TAB = """(owner) => new Promise((stored) => {
    const request = indexedDB.open("counterfoil", 1);
    request.onupgradeneeded = () => {
        const entries = request.result.createObjectStore("entries", {keyPath: ["owner", "number"]});
        entries.createIndex("key", ["owner", "key"]);
        entries.createIndex("pending", ["owner", "pending"]);
        entries.add({
            owner, key: "0123456789abcdef0123456789abcdef", saved_at: Date.now(), format: 1, number: 1,
            clock_went_back: false, pending: 1, state: "waiting", why: "no-answer",
            content: {type: "milk", source: "00417", quantity: "9", reference: "", collected_at: "", note: "",
                      unlisted: ""},
            summary: {type: "Milk", unit: "L", source: "Mary", quantity: "9"},
        });
        request.result.createObjectStore("facts").put(1, `last number of ${owner}`);
    };
    request.onsuccess = () => { window.held = request.result; stored() };
})"""


@pytest.fixture
def page(visit, amina):
    return form_with_camera(visit, amina)


def spoil_uploads(network, fault):
    network.choose = lambda *request: fault if is_upload(*request) else None


def test_fields_places_and_photos_outlast_a_restart_and_a_hostile_network(visit, network, amina, tmp_path):
    give_fields("milk", FAT)
    Type.objects.filter(code="milk").update(place=True)
    page = form_with_camera(visit, amina, "required", profile=tmp_path)
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": 0.3136, "longitude": 32.5811, "accuracy": 12})
    no_signal(network)
    page.goto("/records/new/")
    expected = {1: "red", 2: "lime", 3: "blue", 4: "yellow"}
    for n, colour in expected.items():
        page.select_option("#type", "milk")
        page.fill("[name=x_fat]", f"3.{n}")
        expect(page.locator("#place")).to_contain_text("12")
        record_with(page, str(n), colour)
    expect(photo_state(page)).to_have_text("Photo waiting")
    expect(page.locator("#outcome")).to_contain_text("Fat %: 3.4")
    page.context.close()

    page = visit(amina, "/records/", profile=tmp_path)
    pending(page, 4)
    photos_waiting(page, 4)
    faults = [Fault.CUT_REQUEST, Fault.DROP_ANSWER, Fault.PORTAL, Fault.CUT_ANSWER, Fault.BAD_GATEWAY]
    uploads, syncs = itertools.chain(faults, faults), iter([None, Fault.CUT_REQUEST, None, Fault.DROP_ANSWER])
    network.choose = lambda *request: next(
        uploads if is_upload(*request) else syncs if request == SYNC else iter([]), None
    )

    def done():
        page.evaluate("dispatchEvent(new Event('online'))")
        sent = page.locator("[data-photo=kept]").count()
        assert sent <= Photo.objects.count()
        page.wait_for_timeout(300)
        return sent == 4

    eventually(done, 120)
    assert (next(uploads, None), next(syncs, None)) == (None, None)
    assert (album(), books(), Dispute.objects.count()) == (expected, {"milk": (4, 10)}, 0)
    assert Event.objects.filter(type="record.photo_added").count() == 4
    for each in Record.objects.all():
        assert (each.extra, each.place) == ({"fat": f"3.{each.quantity // 1000}"}, (0.3136, 32.5811, 12))


def test_a_hanging_photo_and_a_refused_one_hold_up_nothing(page, network, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 50_000)
    faults = iter([Fault.HANG])
    network.choose = lambda *request: next(faults, None) if is_upload(*request) else None
    record_with(page, "1", "red")
    expect(ticket(page)).to_have_text("Accepted by the server")
    expect(photo_state(page)).to_have_text("Photo waiting")
    choose(page, from_a_camera())
    record(page, "2")
    expect(photo_state(page)).to_have_text("Photo refused")
    expect(page.locator("#outcome")).to_contain_text("It is too large")
    record_with(page, "3", "blue")
    expect(photo_state(page)).to_have_text("Photo sent")
    assert album() == {1: None, 2: None, 3: "blue"}
    network.release.set()
    photos_waiting(page, 0)
    assert album() == {1: "red", 2: None, 3: "blue"}
    page.goto("/records/?wait")
    expect(page.locator("[data-listed] [data-photo]")).to_have_text(
        ["Photo sent", "Photo refused", "Photo sent"]
    )


def test_only_an_answer_that_echoes_the_key_confirms_a_photo(visit, amina):
    page = form_with_camera(visit, amina)
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = (address, sent) => sent?.method === "PUT"
            ? Promise.resolve(Response.json({photo: "kept", key: "another"})) : real(address, sent);
    }""")
    record_with(page, "1", "red")
    expect(page.locator("#outcome")).to_contain_text("The network showed its own page")
    expect(photo_state(page)).to_have_text("Photo waiting")


def test_a_full_phone_drops_sent_photos_first_and_then_saves_without(visit, network, amina):
    page = form_with_camera(visit, amina, "required")
    page.evaluate(ROOM, [1, False])
    record_with(page, "1", "red")
    expect(photo_state(page)).to_have_text("Photo sent")
    no_signal(network)
    record_with(page, "2", "lime")
    choose(page, from_a_camera())
    expect(page.locator("#photo-error")).to_contain_text("This phone is full")
    expect(preview(page)).to_have_count(0)
    record(page, "3")
    expect(photo_state(page)).to_have_text("Photo not kept")
    signal(network, page)
    pending(page, 0)
    photos_waiting(page, 0)
    assert album() == {1: "red", 2: "lime", 3: None}
    assert not Record.objects.get(quantity=3000).photo_taken


def test_a_phone_that_waiting_photos_have_filled_goes_on_taking_entries(visit, network, amina, tmp_path):
    Type.objects.filter(code="milk").update(photo="optional")
    page = visit(amina, "/healthz", profile=tmp_path)
    quota = {"origin": network.url, "quotaSize": 2_000_000}
    page.context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)
    page.goto("/records/new/")
    ready(page)
    no_signal(network)
    for taken in range(1, 9):
        fill(page, str(taken))
        choose(page, from_a_camera())
        save(page)
        expect(page.locator("#quantity")).to_have_value("")
        if photo_state(page).inner_text() == "Photo not kept":
            break
    photos_waiting(page, taken - 1)
    assert taken > 1
    record(page, "100")
    eventually(lambda: page.evaluate("navigator.storage.estimate()")["usage"] < 1_200_000)
    signal(network, page)
    pending(page, 0)
    photos_waiting(page, 0)
    assert (Record.objects.count(), Photo.objects.count()) == (taken + 1, taken - 1)


def test_an_entry_that_does_not_fit_takes_the_room_of_its_own_photo(page):
    page.evaluate(ROOM, [1, True])
    record_with(page, "1", "red")
    expect(ticket(page)).to_have_text("Accepted by the server")
    expect(photo_state(page)).to_have_text("Photo not kept")
    assert album() == {1: None}


def test_a_held_entry_s_photo_is_there_for_the_record_that_it_becomes(page, olive):
    fill(page, "1")
    take(page, "red")
    Source.objects.filter(code="00417").update(active=False)
    save(page)
    expect(photo_state(page)).to_have_text("Photo sent")
    expect(ticket(page)).to_have_text("Received, under review")
    olive.decide(Dispute.objects.get(), "record", source="00418", reason="Mary's son now")
    assert album() == {1: "red"}


def test_the_service_worker_sends_a_photo_with_no_page_open(page, network):
    spoil_uploads(network, Fault.DROP_REQUEST)
    record_with(page, "1", "red")
    pending(page, 0)
    devtools, found = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda event: found.extend(event["registrations"]))
    devtools.send("ServiceWorker.enable")
    page.goto("about:blank")
    eventually(lambda: page.wait_for_timeout(50) or found)
    spoil_uploads(network, None)
    event = {"origin": network.url, "registrationId": found[0]["registrationId"], "lastChance": False}
    devtools.send("ServiceWorker.dispatchSyncEvent", event | {"tag": "send"})
    eventually(Photo.objects.exists, 30)
    assert album() == {1: "red"}


def test_a_rescue_file_brings_the_photos_that_wait(page, network, olive):
    spoil_uploads(network, Fault.DROP_REQUEST)
    record_with(page, "1", "red")
    pending(page, 0)
    no_signal(network)
    record_with(page, "2", "blue")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save a rescue file").click()
    file = Path(download.value.path()).read_bytes()
    assert list(json.loads(file)["photos"]) == ["1", "2"]
    olive.upload("/ops/phones/rescue/", "rescue.json", file)
    olive.decide(Dispute.objects.get(), "record", reason="From the file")
    assert album() == {1: "red", 2: "blue"}
    signal(network, page)
    expect(photo_state(page)).to_have_text("Photo sent")


def test_an_entry_of_an_earlier_release_arrives_while_its_tab_is_still_open(visit, amina):
    Type.objects.filter(code="milk").update(photo="required")
    old = visit(amina, "/healthz")
    old.evaluate(OLD_TAB, str(amina.user.uuid))
    page = old.context.new_page()
    page.goto("/records/new/")
    record_with(page, "1", "red")
    expect(photo_state(page)).to_have_text("Photo sent")
    assert album() == {9: None, 1: "red"}
