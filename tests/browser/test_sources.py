"""Choosing a source, on the phone and with scripts off."""

from playwright.sync_api import expect

from records.catalog import search
from records.models import Record, Source
from tests.browser.steps import fill, ready, ticket
from tests.helpers import form_in


def test_the_phone_takes_a_merged_code_in_any_case_and_a_whole_name(visit, amina, ada):
    old = search.index(Source(code="OLD7", name="Given up"))
    old.save()
    ada.send(form_in(ada.get(f"/ops/setup/sources/{old.id}/?into=417"), "into"))
    page = ready(visit(amina, "/records/new/"))
    for count, typed in enumerate(["OLD7", "old7", "hill farm"], 1):
        fill(page, str(count), source=typed)
        expect(page.locator(".chosen")).to_have_text("Hill Farm (417)")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator("#outcome")).to_contain_text(f"{count}\xa0L")
        expect(ticket(page)).to_have_text("Accepted by the server")
    assert [record.source.code for record in Record.objects.all()] == ["417"] * 3


def test_with_scripts_off_a_suggestion_can_be_ticked(visit, amina):
    page = visit(amina, "/records/new/", java_script_enabled=False)
    fill(page, "5", source="limuru")
    page.press("#quantity", "Enter")
    expect(page.locator(".picks")).to_be_hidden()
    page.get_by_role("radio", name="José Njoroge").check()
    page.press("#quantity", "Enter")
    expect(page.get_by_text("Accepted by the server").first).to_be_visible()
    assert Record.objects.get().source.code == "00418"


def test_a_correction_gets_the_code_of_the_name_that_was_typed(visit, amina, olive):
    page = visit(olive, f"/ops/records/{amina.record().id}/correct/")
    page.focus("#source")
    expect(page.locator(".picks [data-named='00417']")).to_be_visible()
    # Moving on before the list has caught up must not bring the earlier source back.
    page.evaluate("() => { source.value = 'hill'; quantity.focus(); }")
    expect(page.locator("#source")).to_have_value("hill")
    page.fill("#source", "jose njoroge")
    expect(page.locator(".picks [data-named='jose njoroge']")).to_be_visible()
    page.focus("#quantity")
    expect(page.locator("#source")).to_have_value("00418")
