"""A record's page says what closed periods have made of it."""

from tests.ops_console.test_overview import said
from tests.pay import close, collect, dairy

MARCH, APRIL = "Mar 1, 2026 – Mar 31, 2026", "Apr 1, 2026 – Apr 30, 2026"


def page(person, record):
    return said(person, f"/ops/records/{record.id}/")


def test_it_names_the_closed_period_and_each_amount_that_was_counted(amina, olive):
    dairy()
    counted, later = collect(amina, "03-31T23:59", "10"), collect(amina, "04-01T00:00", "5")
    assert "Closed periods" not in page(olive, counted)
    close("03-31")
    assert "Closed periods" not in page(olive, later)
    late = collect(amina, "03-15", "40")
    assert f"dated in a closed period: {MARCH}. No closed period has counted it." in page(olive, late)
    olive.send(olive.correction(counted, quantity="8"))
    close("04-30")
    assert f"{APRIL} · Mary Kamau · +40 L · 1,820.00 KES · Arrived after" in page(olive, late)
    text = page(olive, counted)
    assert f"{MARCH} · Mary Kamau · +10 L · 455.00 KES {APRIL}" in text
    assert "2 L · -91.00 KES · Corrected" in text


def test_a_period_of_quantities_alone_shows_no_amount(amina, olive):
    record = collect(amina, "03-02", "10")
    close("03-31")
    assert f"{MARCH} · Mary Kamau · +10 L Receipt" in page(olive, record)
