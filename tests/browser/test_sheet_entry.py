from decimal import Decimal

import pytest
from playwright.sync_api import expect

from records.models import Dispute, Record
from tests.helpers import books
from tests.rounds import give_round


@pytest.fixture
def sheet(amina):
    return f"/ops/records/sheet/?round={give_round(amina).id}"


def type_down(page, *cells):
    expect(page.locator("#sheet :focus")).to_have_count(1)
    for text in cells:
        page.keyboard.type(text)
        page.keyboard.press("Enter")


def test_a_sheet_is_typed_from_the_keyboard_alone(visit, olive, sheet):
    page = visit(olive, sheet)
    type_down(page, "7.5x", "0", "Cow is dry", "417", "1200", *[""] * 8)
    expect(page.locator("#total")).to_have_text("1,200 L")
    assert not Record.objects.exists()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("2 rows were recorded")).to_be_visible()
    expect(page.get_by_label("Quantity: Mary Kamau")).to_be_focused()
    page.keyboard.press("Control+a")
    type_down(page, "7.5")
    expect(page.locator("#total")).to_have_text("1,207.5 L")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("1 row was recorded")).to_be_visible()
    expect(page.locator("#typed")).to_have_text("0 L")
    assert books() == {"milk": (3, Decimal("1207.5"))}
    assert Record.objects.get(quantity=0).note == "Cow is dry"


def test_a_reload_keeps_what_was_typed_even_for_a_stop_done_meanwhile(visit, olive, amina, sheet):
    page = visit(olive, sheet)
    type_down(page, "7.5", "0", "Away")
    amina.record(source="00418", quantity="4")
    page.reload()
    expect(page.get_by_label("Quantity: Mary Kamau")).to_have_value("7.5")
    expect(page.locator("[name='source.1']")).to_have_value("00418")
    page.get_by_role("button", name="Record these rows").click()
    expect(page.locator(".remark").get_by_text("has an entry already")).to_be_visible()
    assert books() == {"milk": (2, Decimal("11.5"))}


def test_a_stop_that_is_done_keeps_its_place_in_the_column(visit, olive, amina):
    round = give_round(amina, ["00417", "00418", "417"])
    amina.record(source="00418", quantity="4")
    page = visit(olive, f"/ops/records/sheet/?round={round.id}")
    type_down(page, "1", "4", "2")
    expect(page.locator("#total")).to_have_text("7 L")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("2 rows were recorded")).to_be_visible()
    assert dict(Record.objects.values_list("source__code", "quantity")) == {
        "00417": 1000,
        "00418": 4000,
        "417": 2000,
    }
    assert Record.objects.count() == 3


def test_a_lost_answer_doubles_nothing(visit, olive, sheet):
    page = visit(olive, sheet, service_workers="block")
    type_down(page, "7.5", "3")
    page.route("**/sheet/?*", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("No answer from the server")).to_be_visible()
    page.reload()
    expect(page.locator("#typed")).to_have_text("0 L")
    expect(page.locator("#total")).to_have_text("10.5 L")
    assert books() == {"milk": (2, Decimal("10.5"))} and not Dispute.objects.exists()


def test_without_scripts_enter_does_not_send(visit, olive, sheet):
    page = visit(olive, sheet, java_script_enabled=False)
    page.get_by_label("Quantity: Mary Kamau").fill("7.5")
    page.keyboard.press("Enter")
    page.get_by_label("Quantity: José Njoroge").fill("3")
    page.get_by_role("button", name="Record these rows").click()
    expect(page.get_by_text("2 rows were recorded")).to_be_visible()


def test_back_keeps_what_is_unsent_and_brings_back_nothing_that_was_sent(visit, history, olive, sheet):
    def leave_and_come_back():
        page.get_by_role("link", name="All rounds").click()
        page.wait_for_url("**/today/*")
        page.go_back(wait_until="commit")

    page = visit(olive, sheet, using=history)
    type_down(page, "7.5", "", "417", "2")
    leave_and_come_back()
    expect(page.locator("#typed")).to_have_text("9.5 L")
    page.get_by_role("button", name="Record these rows").click()
    expect(page.get_by_text("2 rows were recorded")).to_be_visible()
    type_down(page, "3")
    leave_and_come_back()
    expect(page.locator("#typed")).to_have_text("3 L")
    expect(page.get_by_label("Quantity: José Njoroge")).to_have_value("3")
    page.get_by_role("button", name="Record these rows").click()
    expect(page.get_by_text("1 row was recorded")).to_be_visible()
    assert books() == {"milk": (3, Decimal("12.5"))} and not Dispute.objects.exists()


def test_a_reload_keeps_the_draft_though_the_round_is_now_anothers(visit, olive, amina, brian, sheet):
    page = visit(olive, sheet)
    type_down(page, "7.5")
    give_round(brian)
    page.reload()
    expect(page.get_by_role("heading", name="A sheet from amina")).to_be_visible()
    expect(page.get_by_label("Quantity: Mary Kamau")).to_have_value("7.5")


def test_the_reason_for_a_stop_that_is_done_does_not_shift_the_column(visit, olive, amina):
    round = give_round(amina, ["00417", "00418", "417"])
    amina.record(source="00418", quantity="0", note="Away")
    page = visit(olive, f"/ops/records/sheet/?round={round.id}")
    type_down(page, "1", "0", "Away", "2")
    expect(page.get_by_label("Note: José Njoroge")).to_have_value("Away")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("2 rows were recorded")).to_be_visible()
    recorded = Record.objects.values_list("source__code", "quantity")
    assert sorted(recorded) == [("00417", 1000), ("00418", 0), ("417", 2000)]
