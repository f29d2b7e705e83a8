"""The console on a phone."""

from datetime import UTC, datetime

from records.models import Phone
from tests.pay import collect, dairy
from tests.rounds import at, give_round

PHONE = {"width": 360, "height": 640}
HIDDEN = "tables => tables.map((table) => table.scrollWidth - table.clientWidth)"


def test_the_navigation_keeps_its_rows_and_a_total_is_in_sight(visit, amina, ada):
    dairy(), give_round(amina), amina.record(type="cash", quantity="12500")
    page = visit(ada, "/ops/", viewport=PHONE)
    header = page.locator(".top").bounding_box()
    for tab in ("exceptions", "handovers", "totals"):
        page.goto(f"/ops/{tab}/")
        assert page.locator(".top").bounding_box() == header
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#results .scroll").evaluate("table => table.scrollWidth <= table.clientWidth")


def test_today_needs_no_scrolling_sideways(visit, amina, ada):
    give_round(amina, now=at("05:00", 5))
    page = visit(ada, f"/ops/today/?day={at('12:00', 1).date()}", viewport=PHONE)
    assert page.locator(".scroll").evaluate_all(HIDDEN) == [0, 0, 0]  # Rounds, runs and stops.


def test_records_and_disputes_need_no_scrolling_sideways(visit, amina, ada):
    dairy(), collect(amina, "03-04", "9", x_fat="4.1", reference="A-17")
    amina.send(amina.request(collect(amina, "03-05", "10"), quantity="12"))
    page = visit(ada, "/ops/", viewport=PHONE)
    for tab in ("disputes", "records"):
        page.goto(f"/ops/{tab}/")
        assert page.locator("#results .scroll").evaluate("table => table.scrollWidth <= table.clientWidth")
    page.get_by_label("Select every row on this page").check()
    assert page.locator("[name=rows]:checked").count() == 2


def test_the_other_lists_need_no_scrolling_sideways(visit, amina, olive):
    first = amina.record(type="cash", quantity="12500", reference="A-17")
    amina.send(amina.request(first, quantity="12000"))
    olive.send(olive.correction(first, quantity="12400"))
    olive.send(olive.handover(amina, "12000", type="cash", reason="Gave change twice"))
    amina.sync()
    Phone.objects.update(last_contact=datetime(2025, 12, 28, tzinfo=UTC))
    desk = visit(olive, "/ops/", viewport=PHONE)
    dispute = first.disputes.get().id
    for address in (
        *("handovers/", "phones/", "tokens/", "activity/", "writes/", f"totals/source/{first.source_id}/"),
        *(f"records/selected/?action=void&rows={first.id}.1", f"disputes/{dispute}/"),
    ):
        desk.goto(f"/ops/{address}")
        hidden = desk.locator(".scroll:visible").evaluate_all(HIDDEN)
        assert hidden and not any(hidden), address
