from playwright.sync_api import expect

from records.models import Source
from tests.helpers import uploaded
from tests.records.imports.test_sources import workbook
from tools.proxy import Fault


def test_the_encoding_is_changed_in_the_preview(visit, ada):
    page = visit(ada, uploaded(ada, "code,name,Phone\n1,Jiří Dvořák,07\n".encode("cp1250")))
    expect(page.get_by_text("“Jiøí Dvoøák” in Windows-1252")).to_be_visible()
    expect(page.get_by_label("Encoding")).to_have_value("")
    page.select_option("#encoding", "cp1250")
    expect(page.get_by_role("cell", name="Jiří Dvořák")).to_be_visible()
    page.get_by_role("button", name="Import all of it").click()
    expect(page.get_by_text("Imported: 1 new")).to_be_visible()
    assert Source.objects.get(code="1").name == "Jiří Dvořák"


def test_each_sheet_has_its_own_columns_also_after_back(visit, ada):
    file = workbook([["No", "Farmer"], [1, "A"]], [["code", "name", "No"], [2, "B", 9]])
    page = visit(ada, uploaded(ada, file) + "?sheet=s0&code=No&name=Farmer")
    page.select_option("#sheet", "s1")
    expect(page.locator("#code")).to_have_value("code")
    expect(page.get_by_role("cell", name="B", exact=True)).to_be_visible()
    page.go_back()
    expect(page.get_by_role("cell", name="A", exact=True)).to_be_visible()
    expect(page.locator("#sheet")).to_have_value("s0")
    expect(page.locator("#code")).to_have_value("No")


def test_the_old_reading_cannot_be_imported_while_the_new_one_is_on_its_way(visit, ada, network):
    page = visit(ada, uploaded(ada, "code,name\n1,Jiří\n".encode("cp1250")) + "?encoding=cp1252")
    network.choose = lambda _method, path: Fault.HOLD_ANSWER if "cp1250" in path else None
    page.select_option("#encoding", "cp1250")
    expect(page.get_by_role("button", name="Import all of it")).to_be_disabled()
    network.release.set()
    page.get_by_role("button", name="Import all of it").click()
    expect(page.get_by_text("Imported: 1 new")).to_be_visible()
    assert Source.objects.get(code="1").name == "Jiří"


def test_a_choice_counts_as_soon_as_its_preview_is_shown(visit, ada):
    page = visit(ada, uploaded(ada, "code,name\n1,Jiří Dvořák\n".encode("cp1250")))
    page.evaluate(
        "htmx.config.defaultSettleDelay = 60000"
    )  # Until then, htmx does not listen to what is new.
    for encoding, name in [("cp1252", "Jiøí Dvoøák"), ("cp1250", "Jiří Dvořák")]:
        page.select_option("#encoding", encoding)
        expect(page.get_by_role("cell", name=name)).to_be_visible()
