"""A cashier, an auditor and an agent, each on a small phone."""

from records.models import Source, Type
from tests.browser.steps import no_signal, pending, ready
from tests.records.reports.test_exceptions import BEFORE, CODES, hurried, typed
from tests.rounds import give_round

PHONE = {"width": 360, "height": 640}
OFF_TO_THE_SIDE = "tables => tables.filter(table => table.scrollWidth > table.clientWidth).length"


def test_no_amount_reason_or_link_is_off_to_the_side(visit, amina, olive):
    Type.objects.filter(code="cash").update(handover="owed", high=1_000_000)
    give_round(amina, [("00417", "50")], type="cash", now=BEFORE)
    hurried(amina, *({"source": code, "type": "cash", "quantity": "12500"} for code in CODES))
    record = amina.record(type="cash", quantity="50", collected_at=typed(days=47))
    page = visit(olive, "/ops/exceptions/", viewport=PHONE)
    assert page.locator(".scroll").count() == 2 and page.locator("th.own").count() == 5
    for address in ("exceptions/", "handovers/", f"handovers/{amina.user.id}/{record.type_id}/"):
        page.goto(f"/ops/{address}")
        assert (
            page.get_by_role("link", name="Count and sign").or_(page.get_by_text(record.receipt)).is_visible()
        )
        assert page.locator(".scroll").evaluate_all(OFF_TO_THE_SIDE) == 0, address


def test_a_stops_amount_and_state_leave_its_name_whole(visit, amina, network):
    Source.objects.filter(code="00417").update(name="Byaruhanga")
    give_round(amina, [("00417", "12500"), ("00418", "12500")], type="cash")
    page = visit(amina, "/records/new/", viewport=PHONE)
    page.locator("#progress").wait_for()
    ready(page)
    no_signal(network)
    page.locator("#record > button").click()
    pending(page, 1)
    name = '.stops [data-source="00417"]:has(strong) bdi'
    page.locator(name).wait_for()
    # In one step, because the row is drawn anew whenever its state changes.
    assert page.evaluate("name => document.querySelector(name).getClientRects().length", name) == 1
