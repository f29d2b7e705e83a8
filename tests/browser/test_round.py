"""Working a round on a small phone."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from records.catalog import search
from records.models import Record, Source, Type
from tests.browser.steps import (
    answered,
    fill,
    go_back,
    no_signal,
    pending,
    ready,
    record,
    sign_in,
    signal,
    stopped_clock,
)
from tests.helpers import FAT, books, give_fields
from tests.rounds import give_round, stop_states

PHONE = {"width": 360, "height": 640}
THREE = ("00417", "00418", "417")
FEES = [(code, "500") for code in THREE]
COUNT_TOUCHES = """for (const name of ["pointerdown", "keydown"])
    addEventListener(name, () => { window.touches = (window.touches ?? 0) + 1 }, true)"""


@pytest.fixture
def phone(visit, amina):
    def open_round(**options):
        page = visit(amina, "/records/new/", viewport=PHONE, **options)
        expect(page.locator("#progress")).to_be_visible()
        return ready(page)

    return open_round


def save_button(page):
    return page.locator("#record > button")


def at(page, name, progress):
    expect(page.locator("#stop bdi")).to_have_text(name)
    expect(page.locator("#progress")).to_have_text(progress)


def tap_save(page):
    """Where it is on the screen, with no scrolling and no waiting for it."""
    box = save_button(page).bounding_box()
    assert 0 <= box["y"] <= page.viewport_size["height"] - box["height"]
    page.mouse.click(box["x"] + 40, box["y"] + box["height"] / 2)


def tap_save_five_times(page, apart):
    with stopped_clock(page) as clock:
        for _ in range(5):
            tap_save(page)
            page.wait_for_timeout(apart)  # For the save to get on.
            clock.run_for(apart)


def weigh(page, quantity="7.5"):
    page.keyboard.type(quantity)
    tap_save(page)


def states(page):
    return page.locator("#stops .state")


def touches(page):
    return page.evaluate("() => { const count = window.touches; window.touches = 0; return count }")


def give_fifty_stops(person):
    codes = [f"F{n}" for n in range(50)]
    Source.objects.bulk_create(search.index(Source(code=code, name=f"Farm {code}")) for code in codes)
    give_round(person, [(code, "7") for code in codes])
    return codes


def test_a_save_does_not_restyle_the_whole_list_whose_styles_load_once(phone, browser, amina):
    give_fifty_stops(amina)
    page = phone()
    expect(page.locator("link[href$='round.css']")).to_have_count(1)
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    weigh(page)
    expect(states(page).first).to_have_text("Done")
    answered(page)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = [each["args"].get("elementCount", 0) for each in events if each["name"] == "UpdateLayoutTree"]
    assert 0 < max(restyled) < page.locator(".stops *").count() / 2


def test_fifty_stops_with_no_signal_and_a_restart_count_once_each(visit, network, amina, tmp_path):
    codes = give_fifty_stops(amina)

    def start():
        page = visit(amina, "/records/new/", profile=tmp_path / "profile")
        page.set_viewport_size(PHONE)
        page.evaluate(COUNT_TOUCHES)
        return page

    page = ready(start())
    at(page, "Farm F0", "0 of 50")
    no_signal(network)
    for n in range(50):
        at(page, f"Farm F{n}", f"{n} of 50")
        if n == 25:
            page.context.close()
            page = start()
            at(page, "Farm F25", "25 of 50")
        if n % 20 == 9:
            page.get_by_role("button", name="Nothing today", exact=True).click()
            page.get_by_role("button", name="Nobody there", exact=True).click()
        else:
            weigh(page)
        assert touches(page) == (2 if n % 20 == 9 else 4)
    expect(page.locator("#progress")).to_have_text("50 of 50")
    expect(page.locator("[data-stop=unsent]")).to_have_count(50)
    assert not Record.objects.exists()

    signal(network, page)
    expect(page.locator("#stops [data-stop=done]")).to_have_count(47)
    assert sorted(Record.objects.values_list("source__code", flat=True)) == sorted(codes)
    assert books() == {"milk": (50, 47 * 7.5)}
    assert set(Record.objects.filter(quantity=0).values_list("note", flat=True)) == {"Nobody there"}
    assert {state for _, state in stop_states()["Morning"]} == {"done", "nothing"}


def test_a_round_that_is_changed_meanwhile_keeps_the_place_and_what_is_typed(phone, network, amina):
    give_round(amina, THREE)
    page = phone()
    no_signal(network)
    weigh(page)
    at(page, "José Njoroge", "1 of 3")
    page.keyboard.type("1")
    search.index(Source(code="9", name="Newcomer")).save()
    give_round(amina, ("417", "00418", "9", "00417"))
    signal(network, page)
    at(page, "José Njoroge", "1 of 4")
    weigh(page, "2")
    at(page, "Newcomer", "2 of 4")

    page.keyboard.type("3")
    give_round(amina, THREE)
    signal(network, page)
    expect(page.locator(".chosen")).to_have_text("Newcomer (9)")
    expect(page.locator("#progress")).to_have_text("2 of 3")
    save_button(page).click()
    at(page, "Hill Farm", "2 of 3")
    pending(page, 0)
    assert dict(Record.objects.values_list("source__code", "quantity")) == {
        "00417": 7500,
        "00418": 12000,
        "9": 3000,
    }


def test_a_fee_is_one_touch_and_five_quick_taps_are_one_collection(phone, amina):
    give_round(amina, FEES, type="cash")
    page = phone()
    expect(save_button(page)).to_have_text("Save 500\xa0KES")
    tap_save_five_times(page, apart=400)
    at(page, "José Njoroge", "1 of 3")
    expect(save_button(page)).to_be_enabled()
    tap_save(page)
    at(page, "Hill Farm", "2 of 3")
    pending(page, 0)
    assert books() == {"cash": (2, 1000)}


def test_save_never_takes_the_usual_amount_of_what_is_measured(phone, amina):
    give_round(amina, [(code, "7.125") for code in THREE], type="gold")
    page = phone()
    tap_save(page)
    expect(page.locator("#outcome")).to_contain_text("Not saved")
    page.get_by_role("button", name="Usual: 7.125").click()
    tap_save_five_times(page, apart=100)
    at(page, "José Njoroge", "1 of 3")
    pending(page, 0)
    assert books() == {"gold": (1, 7.125)}


def test_nothing_today_asks_for_nothing_and_save_stays_above_the_keyboard(phone, amina):
    give_fields("milk", (*FAT[:3], {"decimals": 2, "required": True}), ("can", "Can", "text"))
    Type.objects.update(photo="required", low=5000)
    give_round(amina, THREE)
    page = phone()
    expect(page.locator(".camera")).to_be_visible()
    expect(save_button(page)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Nothing today").click()
    page.set_viewport_size(PHONE | {"height": 330})
    page.get_by_role("button", name="Refused").click()
    at(page, "José Njoroge", "1 of 3")
    for part in (save_button(page), page.locator("#stop"), page.locator("#quantity")):
        expect(part).to_be_in_viewport(ratio=0.95)
    pending(page, 0)
    assert Record.objects.values_list("quantity", "note").get() == (0, "Refused")


def test_out_of_order_off_the_round_and_back(phone, amina):
    give_round(amina, THREE[:2])
    page = phone()
    page.locator("#stops").get_by_role("button", name="José").click()
    weigh(page)
    at(page, "Mary Kamau", "1 of 2")
    page.get_by_role("button", name="Another source").click()
    record(page, "9", source="417", type="cash")
    at(page, "Mary Kamau", "1 of 2")
    page.keyboard.type("4")
    page.get_by_role("link", name="My list").click()
    page.wait_for_url("**/records/")
    go_back(page)
    at(page, "Mary Kamau", "1 of 2")
    expect(page.locator("#quantity")).to_have_value("4")
    save_button(page).click()
    expect(page.get_by_text("Every stop is accounted for")).to_be_visible()
    pending(page, 0)
    assert books() == {"milk": (2, 11.5), "cash": (1, 9)}


def test_a_second_tab_moves_on_and_a_second_collection_is_asked_about(phone, amina):
    give_round(amina, FEES, type="cash")
    page = phone()
    other = page.context.new_page()
    other.goto("/records/new/")
    at(other, "Mary Kamau", "0 of 3")
    tap_save(page)
    at(other, "José Njoroge", "1 of 3")
    expect(save_button(other)).to_be_enabled()
    other.locator("#stops").get_by_role("button", name="Mary").click()
    expect(other.locator("#already")).to_have_text("Already done today: 500\xa0KES")
    other.get_by_role("button", name="Usual").click()
    save_button(other).click()
    other.locator("dialog").get_by_role("button", name="Cancel").click()
    assert books() == {"cash": (1, 500)}


def test_a_stop_follows_others_a_correction_and_a_void(phone, network, amina, brian, olive):
    give_round(amina, THREE)
    page = phone()
    weigh(page)
    expect(states(page)).to_have_text(["Done", "To do", "To do"])
    theirs = brian.record(source="00418", quantity="3")
    olive.send(olive.correction(Record.objects.get(collector=amina.user), source="417"))
    signal(network, page)
    expect(states(page)).to_have_text(["To do", "Done", "Done"])
    expect(page.locator("#already")).to_have_text("Already done today: 3\xa0L")
    olive.send(olive.selection("void", theirs, Record.objects.get(collector=amina.user)))
    signal(network, page)
    expect(states(page)).to_have_text(["To do"] * 3)


def test_a_save_on_a_round_is_one_request(phone, network, amina):
    give_round(amina, THREE)
    page = phone()
    answered(page)
    network.seen.clear()
    weigh(page)
    answered(page, Record.objects.exists)
    assert [(method, path) for method, path, _ in network.seen if "/phone/" in path] == [
        ("POST", "/phone/sync")
    ]


def test_the_next_person_on_the_phone_sees_nothing_of_the_round(phone, network, amina):
    give_round(amina, THREE)
    page = phone()
    page.get_by_role("link", name="Sign out").click()
    sign_in(page, "brian")
    answered(ready(page))
    no_signal(network)
    page.goto("/records/new/")
    record(page)
    expect(page.locator("#stops, #round")).to_have_count(0)


def test_days_later_with_no_signal_the_round_goes_by_the_sites_clock(phone, network, amina):
    give_round(amina, THREE[:1], window=(6 * 60, 9 * 60))
    give_round(amina, THREE[1:], name="Night", window=(22 * 60, 26 * 60))
    page = phone(timezone_id="Pacific/Honolulu")
    no_signal(network)
    midnight = timezone.localtime().replace(hour=0, minute=0) + timedelta(days=3)
    for hour, name, progress, outside in [(1, "José Njoroge", "0 of 2", 0), (5, "Mary Kamau", "0 of 1", 1)]:
        page.clock.set_system_time(midnight + timedelta(hours=hour))
        page.reload()
        at(page, name, progress)
        expect(page.locator("#outside:visible")).to_have_count(outside)
    weigh(page)
    expect(page.locator("#already")).to_contain_text("7.5\xa0L, not yet confirmed")
    expect(states(page)).to_have_text(["To do"])
    expect(save_button(page)).to_be_enabled()
    page.get_by_role("button", name="Night").click()
    at(page, "José Njoroge", "0 of 2")


def test_with_no_round_a_source_that_is_done_says_so_and_is_not_suggested_first(page, brian):
    brian.record(source="00418", quantity="3")
    record(page, "7.5")
    page.focus("#source")
    expect(page.locator(".picks b")).to_have_text(["00418", "417", "00417"])
    for source, amount in [("00417", "7.5"), ("00418", "3")]:
        fill(page, "", source=source)
        expect(page.locator("#already")).to_contain_text(f"Already done today: {amount}\xa0L")
    page.select_option("#type", "cash")
    expect(page.locator("#already")).to_be_hidden()
    assert not page.evaluate("performance.getEntries().some(({name}) => /round\\.(js|css)/.test(name))")


def test_a_single_type_takes_no_row(visit, amina):
    Type.objects.exclude(code="milk").update(active=False)
    page = ready(visit(amina, "/records/new/"))
    expect(page.locator("#record label:visible")).to_have_text(["Source", "Quantity"])
    expect(page.locator("#quantity")).to_have_attribute("placeholder", "Milk (L)")


def test_money_is_an_amount_also_with_no_signal(page, network):
    label = page.locator("label[for=quantity]")
    for _ in ("from the server", "from the phone"):
        for type, name in [("cash", "Amount"), ("milk", "Quantity"), ("cash", "Amount")]:
            page.select_option("#type", type)
            expect(label).to_have_text(name)
        no_signal(network)
        page.goto("/records/new/")


def test_without_scripts_saving_leads_to_the_next_stop(visit, amina):
    give_round(amina, THREE)
    page = visit(amina, "/records/new/", java_script_enabled=False, viewport=PHONE)
    page.get_by_role("link", name="José Njoroge").click()
    for name in ("Hill Farm", "Mary Kamau"):
        page.fill("#quantity", "7.5")
        page.press("#quantity", "Enter")
        expect(page.locator(".stop-name")).to_have_text(name)
    expect(page.locator(".stops .state")).to_have_text(["To do", "Done", "Done"])
    assert books() == {"milk": (2, 15)}


def test_without_scripts_a_typed_source_can_be_asked_about_and_enter_still_saves(visit, amina, brian):
    brian.record(quantity="3")
    page = visit(amina, "/records/new/", java_script_enabled=False, viewport=PHONE)
    fill(page, "")
    page.get_by_role("button", name="Is this source done today?").click()
    expect(page.get_by_role("alert").first).to_contain_text("Already done today: 3\xa0L")
    page.fill("#quantity", "4")
    page.press("#quantity", "Enter")
    expect(page.locator(".receipt")).to_be_visible()
    assert books() == {"milk": (2, 7)}


def test_one_stops_usual_amount_does_not_go_along_to_another(phone, amina):
    give_round(amina, [("00417", "7"), ("00418", "20")])
    page = phone()
    page.get_by_role("button", name="Usual: 7").click()
    page.locator("#stops").get_by_role("button", name="José").click()
    expect(page.locator("#quantity")).to_have_value("")
    page.keyboard.type("7")
    page.locator("#stops").get_by_role("button", name="Mary").click()
    expect(page.locator("#quantity")).to_have_value("7")


def test_a_page_left_open_goes_on_to_the_evenings_round_and_the_next_days(phone, network, amina):
    give_round(amina, THREE[:2], window=(6 * 60, 9 * 60))
    give_round(amina, THREE[2:], name="Evening", window=(16 * 60, 19 * 60))
    page = phone()
    no_signal(network)
    midnight = timezone.localtime().replace(hour=0, minute=0) + timedelta(days=2)

    def wake_at(hour):
        page.clock.set_system_time(midnight + timedelta(hours=hour))
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    wake_at(7)
    expect(save_button(page)).to_be_enabled()
    page.locator("#stops").get_by_role("button", name="José").click()
    weigh(page)
    at(page, "Mary Kamau", "1 of 2")
    wake_at(10)  # Running late.
    expect(page.locator("#outside")).to_be_visible()
    at(page, "Mary Kamau", "1 of 2")
    wake_at(17)
    at(page, "Hill Farm", "0 of 1")
    wake_at(24 + 1)
    at(page, "Mary Kamau", "0 of 2")


def test_an_error_stays_with_its_stop_and_a_reason_is_typed_in_sight(phone, amina):
    give_round(amina, THREE)
    page = phone()
    tap_save(page)
    expect(page.locator("#outcome")).to_contain_text("Not saved")
    page.locator("#stops").get_by_role("button", name="José").click()
    expect(page.locator("#outcome .banner, #record .wrong")).to_have_count(0)
    page.get_by_role("button", name="Nothing today", exact=True).click()
    page.get_by_role("button", name="Another reason").click()
    note = page.locator("#note").bounding_box()
    assert 0 < note["y"] <= save_button(page).bounding_box()["y"] - note["height"]


def test_a_stop_whose_entry_is_held_says_so_and_is_passed_over(phone, network, amina):
    give_round(amina, THREE)
    page = phone()
    no_signal(network)
    weigh(page)
    at(page, "José Njoroge", "1 of 3")
    give_fields("milk", (*FAT[:3], {"decimals": 2, "required": True}))
    signal(network, page)
    expect(states(page)).to_have_text(["Under review", "To do", "To do"])
    page.reload()
    at(page, "José Njoroge", "1 of 3")
