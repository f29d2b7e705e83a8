"""The console on a phone."""

from tests.pay import collect, dairy
from tests.rounds import at, give_round

PHONE = {"width": 360, "height": 640}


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
    hidden = "tables => tables.map((table) => table.scrollWidth - table.clientWidth)"
    assert page.locator(".scroll").evaluate_all(hidden) == [0, 0, 0]  # Rounds, runs and stops.


def test_records_and_disputes_need_no_scrolling_sideways(visit, amina, ada):
    dairy(), collect(amina, "03-04", "9", x_fat="4.1", reference="A-17")
    amina.send(amina.request(collect(amina, "03-05", "10"), quantity="12"))
    page = visit(ada, "/ops/", viewport=PHONE)
    for tab in ("disputes", "records"):
        page.goto(f"/ops/{tab}/")
        assert page.locator("#results .scroll").evaluate("table => table.scrollWidth <= table.clientWidth")
    page.get_by_label("Select every row on this page").check()
    assert page.locator("[name=rows]:checked").count() == 2
