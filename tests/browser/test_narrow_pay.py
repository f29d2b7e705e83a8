"""Rounds and pay on a phone."""

from records.models import Period
from tests.browser.test_narrow_console import PHONE
from tests.pay import close, collect, dairy
from tests.rounds import give_round

HIDDEN = "tables => Math.max(...tables.map((table) => table.scrollWidth - table.clientWidth))"


def test_rounds_periods_and_payments_need_no_scrolling_sideways(visit, amina, ada):
    dairy(), give_round(amina), collect(amina, "03-04", "25", type="gold")
    record = collect(amina, "03-05", "1250", "00418")
    close("03-31")
    ada.send(ada.correction(record, quantity="125", reason="The point was left out"))
    close("04-30")
    period = f"/ops/pay/{Period.objects.last().id}/"
    page, hidden = visit(ada, "/ops/", viewport=PHONE), {}
    for path in ("/ops/rounds/", "/ops/pay/", "/ops/pay/open/", period, f"{period}adjustments/"):
        page.goto(path)
        hidden[path] = page.locator(".scroll").evaluate_all(HIDDEN)
    assert hidden == dict.fromkeys(hidden, 0)
