from playwright.sync_api import expect

from records.models import Source
from tests.helpers import uploaded
from tests.records.imports.test_sources import workbook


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
