from playwright.sync_api import expect

from records.models import Dispute
from tests.browser.steps import ready
from tests.browser.test_round import PHONE
from tests.helpers import entry


def test_a_held_entry_gives_a_receipt_that_says_so(visit, amina, olive):
    amina.sync(entry({"source": "Mama Njeri", "unlisted": "yes", "quantity": "4"}))
    held = Dispute.objects.get()
    assert "an admin must add the source" in olive.get(f"/ops/disputes/{held.id}/").text
    page = ready(visit(amina, held.get_absolute_url(), viewport=PHONE))
    page.get_by_role("button", name="Give the source a receipt").click()
    for text in ("Mama Njeri", "4 L", held.receipt, "under review"):
        expect(page.locator(".slip .receipt")).to_contain_text(text, ignore_case=True)

    olive.decide(held, "record", source="417")
    assert "data-slip" not in amina.get(held.get_absolute_url()).text  # Its record gives it now.
