"""The records list's filters and map, as they follow what is typed and pressed."""

from playwright.sync_api import expect

from tests.helpers import CAN, FAT, GRADE, give_fields
from tests.records.reports.test_maps import save_at


def test_a_types_filters_come_and_go_with_it_and_a_mark_keeps_them(visit, amina, olive):
    give_fields("milk", FAT, GRADE, CAN)
    for longitude, fat in ((35, "3"), (35, "4.5"), (35, "4.6"), (35.01, "5")):
        save_at(amina, -15.8, longitude, extra={"fat": fat})
    amina.record(type="cash", quantity="5")
    page = visit(olive, "/ops/records/")
    rows, least = page.locator("[name=rows]"), page.get_by_label("Fat % from")

    page.get_by_label("Type").select_option("milk")
    least.press_sequentially("4")
    expect(rows).to_have_count(3)
    page.keyboard.type(".6")  # The answer did not take the focus away.
    expect(rows).to_have_count(2)
    least.fill("4")
    expect(rows).to_have_count(3)

    page.locator(".map a").first.click()
    expect(rows).to_have_count(2)
    page.wait_for_load_state()
    least.fill("1")
    expect(rows).to_have_count(3)
    page.get_by_role("link", name="Show the rest too").click()
    expect(rows).to_have_count(4)
    page.wait_for_load_state()

    page.get_by_label("Type").select_option("cash")
    expect(rows).to_have_count(1)
    expect(least).to_have_count(0)
    page.go_back()
    expect(rows).to_have_count(4)
    expect(least).to_have_value("1")
