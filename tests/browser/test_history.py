from playwright.sync_api import expect

from accounts.models import User
from tests.browser.steps import loaded
from tests.helpers import books, history_form
from tests.ops_console.test_newcomers import TRUCKS, disabled

SHEET = (
    "Milk book\nDate;Agent;Farmer;Yield\n"
    + "03/04/2015;Zed Otieno;Hill Farm;2,5\n" * 2
    + "05/04/2015;amina;00417;7\nTotal;;;12"
)


def test_a_sheet_goes_in_by_answering_what_the_preview_asks_and_is_voided_whole(visit, ada):
    page = visit(ada, "/ops/setup/history/")
    page.set_input_files(
        "[type=file]", {"name": "book.csv", "mimeType": "text/csv", "buffer": SHEET.encode()}
    )
    page.get_by_role("button", name="Preview").click()
    loaded(page, "main select")
    for question, label, answer in [
        ("No column is headed quantity", "Column for quantity", "Yield"),
        ("Say which type", "Type, if a row names none", "milk"),
        ("03/04/2015 reads two ways", "Dates", "dmy"),
        ("Nobody has the username or name Zed", "Collectors with no account", "yes"),
        ("repeat another exactly: 1", "Rows that repeat another", "keep"),
    ]:
        expect(page.locator(".banner", has_text=question)).to_be_visible()
        expect(page.locator("main")).not_to_contain_text("(--")
        page.get_by_label(label).select_option(answer)
    expect(page.get_by_role("row", name="Apr 2015")).to_contain_text("12")
    page.get_by_role("button", name="Import all of it").click()
    expect(page.get_by_role("row", name="book.csv")).to_contain_text("Imported")
    assert books() == {"milk": (3, 12)} and not User.objects.get(name="Zed Otieno").is_active

    page.go_back()
    expect(page.get_by_text("Every row of this file is here already")).to_be_visible()
    page.goto("/ops/setup/history/")
    page.get_by_role("link", name="book.csv").click()
    page.get_by_label("Reason").fill("Last year's book")
    page.get_by_role("button", name="Void it").click()
    expect(page.locator(".heading")).to_contain_text("Void")
    assert books() == {}


def test_enabling_an_imported_collector_survives_a_refusal_and_back(visit, ada):
    ada.send(history_form(ada, TRUCKS, add_collectors="yes"))
    page = visit(ada, "/ops/setup/people/?q=truck")
    enable = page.get_by_role("button", name="Enable")
    enable.click()
    expect(page.get_by_text("Nobody was enabled")).to_be_visible()
    page.get_by_role("link", name="truck1").first.click()
    page.wait_for_url("**/people/*/")
    page.go_back()
    page.get_by_label("truck2").check()
    enable.click()
    expect(page.get_by_text("Enabled. Tick them")).to_be_visible()
    assert disabled() == ["truck1", "truck3"]
