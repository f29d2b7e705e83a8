from playwright.sync_api import expect

from records.models import Dispute, Type
from tests.helpers import books
from tests.records.ledger.test_decisions import correction, unlisted, wanting


def test_the_preview_follows_what_is_typed_and_picked_and_that_is_what_is_saved(visit, cast):
    Type.objects.filter(code="milk").update(high=200_000)
    page = visit(cast.olive, f"/ops/disputes/{unlisted(cast).id}/")
    page.fill("#source", "hill")
    page.locator(".picks button", has_text="Hill Farm").click()
    expect(page.locator("#versions")).to_contain_text("Hill Farm")
    page.fill("#quantity", "250")
    expect(page.locator("#effect-record")).to_contain_text("Milk +250")
    expect(page.locator("#quantity")).to_be_focused()
    page.get_by_label("Mend and record it").check()
    page.fill("#reason", "It is Hill Farm")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Is 250 L right?")).to_be_visible()
    page.get_by_role("button", name="Decide and go on").click()
    page.get_by_role("status").get_by_role("link", name="Needs mending").click()
    expect(page.get_by_role("button", name="Reverse the decision")).to_be_visible()
    assert books(source__code="417") == {"milk": (1, 250)}


def test_applying_twice_around_anothers_correction_saves_what_the_page_showed(visit, cast):
    request = wanting(cast, source="417")
    page = visit(cast.olive, f"/ops/disputes/{request.id}/")
    cast.oscar.send(cast.oscar.correction(request.record, quantity="10"))
    page.get_by_label("Apply the correction").check()
    page.fill("#reason", "Agreed")
    page.keyboard.press("Enter")
    expect(page.get_by_text("this changed while you were looking")).to_be_visible()
    page.get_by_role("button", name="Decide and go on").click()
    expect(page.get_by_text("Decided.")).to_be_visible()
    assert books(source__code="417") == {"milk": (1, 10)}


def test_a_collector_changes_a_request_and_then_takes_it_back(visit, cast):
    page = visit(cast.amina, correction(cast).record.get_absolute_url())
    page.get_by_role("link", name="Change or take back my request").click()
    page.get_by_role("link", name="Change my request").click()
    page.fill("#quantity", "16")
    page.get_by_role("button", name="Ask to correct it").click()
    expect(page.locator("mark")).to_have_text("16 L")
    page.get_by_role("button", name="Take my request back").click()
    expect(page.get_by_text("Request taken back")).to_be_visible()
    assert (Dispute.objects.get().decision, books()) == ("taken-back", {"milk": (1, 12.5)})


def test_after_back_what_was_typed_under_a_fold_is_shown_and_previewed(visit, cast):
    request = wanting(cast, quantity="90")
    page = visit(cast.olive, f"/ops/disputes/{request.id}/")
    page.get_by_text("Mend it first").click()
    page.fill("#quantity", "19")
    page.goto("/ops/records/")
    page.go_back()
    expect(page.locator("#quantity")).to_be_visible()
    expect(page.locator("#quantity")).to_have_value("19")
    expect(page.locator("#versions mark")).to_have_text("19 L")
