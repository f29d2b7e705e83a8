import re

import pytest
from playwright.sync_api import expect

from records.models import Source
from tests.browser.test_paper import LONG, on_paper
from tests.helpers import CAN, FAT, GRADE, give_fields
from tests.ops_console.test_rounds import farms, stops
from tests.rounds import give_round


@pytest.mark.parametrize("scripts", [True, False])
def test_a_round_is_made_and_reordered(visit, olive, scripts):
    page = visit(olive, "/ops/rounds/new/", java_script_enabled=scripts)
    page.fill("#name", "Morning")
    page.select_option("#collector", "amina")
    page.select_option("#type", "milk")
    for name in ("Mary", "Hill", "José"):
        page.fill("#q", name)
        if not scripts:
            page.get_by_role("button", name="Find").click()
        page.get_by_role("checkbox", name=name).check()
    page.get_by_role("button", name="Add and save").click()
    page.get_by_label("Position: José").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Position: Mary")).to_have_value("2")
    assert stops() == ["00418", "00417", "417"]


def test_usual_amounts_are_typed_down_the_column(visit, olive, amina):
    page = visit(olive, f"/ops/rounds/{give_round(amina).id}/")
    page.get_by_label("Usual: Mary").focus()
    page.keyboard.type("7.5\n12\n")
    expect(page.get_by_text("Saved. It holds from")).to_be_visible()
    assert stops() == ["00417 7.5", "00418 12"]


def test_fifty_stops_print_on_one_page(visit, olive, amina, tmp_path):
    farms(50)
    give_fields("milk", FAT, GRADE, CAN)
    Source.objects.filter(code="F007").update(name=LONG[:70])
    round = give_round(amina, [(f"F{n:03}", "12.5") for n in range(50)])
    page = visit(olive, f"/ops/rounds/{round.id}/paper/")
    assert on_paper(page, tmp_path / "round.pdf") == 1
    expect(page.locator("tbody tr")).to_have_count(50)


def test_a_second_tab_keeps_its_typing_and_back_undoes_nothing(visit, olive, amina):
    address = f"/ops/rounds/{give_round(amina).id}/"
    one, other = visit(olive, address), visit(olive, address)
    one.get_by_label("Usual: José").fill("3")
    one.keyboard.press("Enter")
    expect(one.get_by_text("Saved. It holds from")).to_be_visible()
    other.get_by_label("Usual: Mary").fill("8")
    other.keyboard.press("Control+Enter")
    expect(other.get_by_text("changed after you opened")).to_be_visible()
    other.get_by_role("button", name="Save", exact=True).click()
    expect(other.get_by_text("Saved. It holds from")).to_be_visible()
    one.get_by_role("link", name="Copy").click()
    one.wait_for_url("**/new/*")
    one.go_back()
    one.get_by_role("button", name="Save", exact=True).click()
    expect(one.get_by_text(re.compile("Saved. It holds|changed after you opened"))).to_be_visible()
    assert stops() == ["00417 8", "00418 3"]
