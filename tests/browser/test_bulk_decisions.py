import pytest
from playwright.sync_api import expect

from records.jobs import jobs
from records.models import Dispute
from tests.helpers import books
from tests.records.ledger.test_bulk_decisions import finish, identical


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts on", "scripts off"])
def test_ticked_rows_are_decided_and_the_filter_is_kept(visit, cast, scripts):
    for _ in range(3):
        cast.amina.dispute()
    page = visit(cast.olive, "/ops/disputes/?kind=conflict", java_script_enabled=scripts)
    for row in range(2):
        page.locator("[name=rows]").nth(row).check()
    page.get_by_role("button", name="Selected rows").click()
    page.get_by_label("Record them as they were sent").check()
    page.get_by_role("button", name="Show the effect").click()
    expect(page.locator("#effect")).to_contain_text("+30")
    page.fill("#reason", "Rang the farm")
    page.get_by_role("button", name="Decide 2 disputes").click()
    expect(page.get_by_text("Decided: 2 of the 2")).to_be_visible()
    page.get_by_role("link", name="Back to the disputes").click()
    expect(page.locator("[name=rows]")).to_have_count(1)
    assert page.url.endswith("/ops/disputes/?kind=conflict") and books() == {"milk": (5, 67.5)}


def test_a_whole_filter_as_typed_is_decided_and_the_page_follows_the_work(visit, cast, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    identical(cast.amina, 15), identical(cast.amina, 2, source="417")
    page = visit(cast.olive, "/ops/disputes/")
    page.get_by_label("Source code").fill("00417")
    page.get_by_role("button", name="All that are open here: 14").click()
    page.get_by_label("Keep the earliest").check()
    page.get_by_role("button", name="Show the effect").click()
    page.fill("#reason", "The scale sent it again")
    page.keyboard.press("Enter")
    expect(page.get_by_text("What it has done so far")).to_be_visible()
    finish()
    expect(page.get_by_text("Decided: 14 of the 14")).to_be_visible()
    assert (Dispute.objects.open().count(), books()) == (1, {"milk": (3, 37.5)})
