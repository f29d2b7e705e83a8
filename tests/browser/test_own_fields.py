"""A type's own fields and the place, on a phone and in the console."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from records.catalog import revision
from records.history.events import Act
from records.models import Dispute, Record, Type
from tests.browser.steps import fill, go_back, no_signal, pending, ready, record, save, signal, ticket
from tests.helpers import CAN, FAT, GRADE, entry, give_fields
from tools.proxy import Fault
from tools.site import eventually

PLANTS = ("plant", "Plant", "choice", {"choices": list("UVWXYZ"), "required": True})
HERE = {"latitude": 0.3136, "longitude": 32.5811, "accuracy": 12}
CATALOG = "import(modules.src.replace('page.js', 'phone/catalog.js')).then((catalog) => catalog.load())"
# Counts the watches that are running, and lets a test hide the page.
WATCHES = """
window.watches = new Set();
const { watchPosition, clearWatch } = Geolocation.prototype;
Geolocation.prototype.watchPosition = function (...given) {
    const id = watchPosition.apply(this, given);
    watches.add(id);
    return id;
};
Geolocation.prototype.clearWatch = function (id) { watches.delete(id); clearWatch.call(this, id) };
window.hide = (hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
};
"""


@pytest.fixture
def types(cast):
    give_fields("milk", FAT, GRADE, CAN)
    give_fields("gold", ("fat", "Fatness", "text"), PLANTS)
    Type.objects.filter(code="milk").update(place=True)


@pytest.fixture
def page(types, page):
    return with_catalog(page)


def with_catalog(page):
    eventually(lambda: page.evaluate(CATALOG))
    return page


def locate(page):
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation(HERE)


def change_milk(cast, *fields):
    give_fields("milk", *fields)
    revision.changed("type", "Changed the fields", Act(cast.ada.user, timezone.now()))


def extras():
    return {each.quantity // 1000: each.extra for each in Record.objects.all()}


def test_entries_saved_with_no_signal_outlive_a_restart_and_arrive_once(
    visit, network, amina, types, tmp_path
):
    page = with_catalog(ready(visit(amina, "/records/new/", profile=tmp_path)))
    locate(page)
    no_signal(network)
    page.goto("/records/new/")
    expect(page.locator("body[data-shell] #type option[value=milk]")).to_be_attached()
    fill(page, "1")
    expect(page.locator("#place")).to_contain_text("to about 12 m")
    page.get_by_label("Fat %").fill("3,90")
    page.get_by_label("B", exact=True).check()
    save(page)
    expect(page.get_by_label("Fat %")).to_have_value("")
    expect(page.get_by_label("No answer")).to_be_checked()
    page.select_option("#type", "gold")
    page.get_by_label("Fatness").fill("007")
    page.get_by_label("Plant").select_option("W")
    record(page, "2", type="gold")
    page.context.close()

    page = visit(amina, "/records/new/", profile=tmp_path)
    pending(page, 2)
    answers = iter([Fault.DROP_ANSWER])
    network.choose = lambda method, path: next(answers, None) if path == "/phone/sync" else None
    page.evaluate("dispatchEvent(new Event('online'))")
    pending(page, 0)
    assert extras() == {1: {"fat": "3.9", "grade": "B"}, 2: {"fat": "007", "plant": "W"}}
    places = [each.place for each in Record.objects.order_by("quantity")]
    assert (places, Dispute.objects.count()) == ([tuple(HERE.values()), None], 0)


def test_entries_that_wait_while_the_fields_change_are_accepted_or_held(page, network, cast):
    no_signal(network)
    for quantity, label, text in [("1", "Fat %", "3.9"), ("2", "Can", "Blue")]:
        fill(page, quantity)
        page.get_by_label(label).fill(text)
        record(page, quantity)
    fill(page, "3")
    page.get_by_label("Can").fill("Red")
    change_milk(cast, FAT, (*CAN, {"retired": True}), ("smell", "Smell", "text"))
    signal(network, page)
    pending(page, 0)
    assert (extras(), Dispute.objects.get().content.own()) == ({1: {"fat": "3.9"}}, {"x_can": "Blue"})

    # The open form follows, and what is typed in it stays until the collector takes it out.
    page.get_by_label("Smell").fill("Sweet")
    expect(page.locator("#x_grade")).to_have_count(0)
    expect(page.get_by_label("Can")).to_have_value("Red")
    save(page)
    expect(page.locator("#x_can-error")).to_have_text("Can: This is no longer asked. Leave it empty.")
    page.get_by_label("Can").fill("")
    record(page, "3")
    expect(ticket(page)).to_have_text("Accepted by the server")
    expect(page.locator("#x_can")).to_have_count(0)
    assert extras()[3] == {"smell": "Sweet"}


def test_each_type_has_its_own_values_and_a_draft_keeps_them(page):
    fill(page, "1")
    page.get_by_label("Fat %").fill("1,250")
    page.get_by_label("A", exact=True).check()
    page.select_option("#type", "gold")
    expect(page.get_by_label("Fatness")).to_have_value("")
    save(page)
    expect(page.locator("#outcome")).to_contain_text("Plant: This is needed.")
    page.select_option("#type", "milk")
    page.reload()
    expect(page.get_by_label("A", exact=True)).to_be_checked()
    page.get_by_label("No answer").check()
    save(page)
    page.get_by_role("button", name="1.25", exact=True).click()
    expect(ticket(page)).to_have_text("Accepted by the server")
    page.get_by_label("Fat %").fill("4")
    record(page, "2", type="cash")
    pending(page, 0)
    assert extras() == {1: {"fat": "1.25"}, 2: None}


def test_a_script_builds_the_controls_that_the_server_does(page, amina):
    outline = """(all) => all.map((each) => [each.tagName, each.id, each.className, each.name, each.value,
        each.checked, each.inputMode, each.htmlFor, each.textContent.replace(/\\s/g, "")])"""
    for type, more in [("milk", {}), ("gold", {"x_plant": "U"})]:
        amina.record(type=type, **more)
        page.goto("/records/new/")
        rendered = page.locator("#own :not(small)").evaluate_all(outline)
        for code in ("cash", type):
            page.select_option("#type", code)
        assert len(rendered) > 10
        assert page.locator("#own :not(small)").evaluate_all(outline) == rendered


def test_with_scripts_off_a_change_of_type_brings_its_fields(visit, amina, types):
    page = visit(amina, "/records/new/", java_script_enabled=False)
    fill(page, "1")
    save(page)
    expect(page.get_by_role("alert").first).to_contain_text("Milk has other fields")
    page.get_by_label("Fat %").fill("1,250")
    page.get_by_label("B", exact=True).check()
    save(page)
    page.get_by_role("button", name="1.25", exact=True).click()
    expect(page.locator(".receipt")).to_contain_text("Fat %")
    assert extras() == {1: {"fat": "1.25", "grade": "B"}}


@pytest.mark.parametrize(
    ("script", "state"),
    [
        ("", "refused"),
        ("Object.defineProperty(window, 'isSecureContext', {value: false})", "none"),
        ("Geolocation.prototype.watchPosition = () => 1", "seeking"),
    ],
)
def test_the_lack_of_a_place_is_told_and_stops_nothing(visit, amina, types, script, state):
    page = visit(amina, "/records/new/", permissions=[])
    page.context.grant_permissions([])
    page.evaluate(f"() => {{ {script} }}")
    fill(page)
    expect(page.locator("#place")).to_have_attribute("data-place", state)
    save(page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    assert Record.objects.get().place is None


def test_the_phone_looks_only_while_it_must_and_drops_an_old_fix(page):
    locate(page)
    page.evaluate(f"() => {{ {WATCHES} }}")
    for type, hidden, count in [
        ("milk", False, 1),
        ("cash", False, 0),
        ("milk", False, 1),
        ("milk", True, 0),
    ]:
        page.select_option("#type", type)
        expect(page.locator("[data-place=found]")).to_have_count(int(type == "milk"))
        assert page.evaluate("(hidden) => { hide(hidden); return watches.size }", hidden) == count
    page.evaluate("() => { const { now } = Date; Date.now = () => now() + 121000 }")
    record(page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    assert Record.objects.get().place is None


def test_a_site_with_none_of_it_has_the_plain_form(visit, amina):
    page = ready(visit(amina, "/records/new/"))
    record(page)
    expect(page.locator("#record label:visible")).to_have_text(["Type", "Source", "Quantity"])
    expect(page.locator("#own, #place")).to_have_count(0)
    assert not page.evaluate("performance.getEntries().some(({name}) => name.endsWith('place.js'))")


def test_a_slips_fields_follow_its_type_and_survive_back(visit, history, cast, types):
    page = visit(cast.olive, f"/ops/records/slip/{cast.amina.user.id}/", using=history)
    fill(page, "1")
    page.get_by_label("Day").fill("2025-03-30")
    page.get_by_label("Fat %").fill("3.9")
    page.get_by_label("B", exact=True).check()
    page.goto("/ops/")
    go_back(page)
    expect(page.get_by_label("Fat %")).to_have_value("3.9")
    save(page)
    expect(page.locator("#own")).to_have_count(0)
    assert extras() == {1: {"fat": "3.9", "grade": "B"}}


def test_mending_a_wrong_type_carries_its_readings(visit, cast, types):
    cast.amina.sync(entry({"type": "cash", "quantity": "1", "x_fat": "3.9"}))
    page = visit(cast.olive, f"/ops/disputes/{Dispute.objects.get().id}/")
    expect(page.locator("#x_fat")).to_have_value("3.9")
    page.select_option("#type", "milk")
    page.get_by_role("textbox", name="Can Optional").fill("Blue")
    expect(page.locator("#versions")).to_contain_text("Blue")
    page.get_by_label("Mend and record it").check()
    page.fill("#reason", "It was milk")
    page.get_by_role("button", name="Decide and go on").click()
    expect(page.locator(".banner.good")).to_contain_text("Decided")
    assert extras() == {1: {"fat": "3.9", "can": "Blue"}}
