from datetime import date, datetime

import pytest
from django.utils import timezone

from records.reports import months
from records.reports.months import Month
from tests.pay import collect


def trends(month, now):
    now = timezone.make_aware(datetime.fromisoformat(f"2026-{now}"))
    return {each.type.code: each for each in months.trends(Month(date(2026, month, 1)), now=now)}


def test_a_month_under_way_is_compared_with_the_same_days_and_hours(amina, olive):
    for day, quantity in [("02-28T23:59", "900"), ("03-01T00:00", "10"), ("03-02T06:00", "10")]:
        collect(amina, day, quantity)
    for day, quantity in [("03-02T17:00", "7"), ("03-31T23:59", "100"), ("04-01", "12"), ("04-02", "13")]:
        collect(amina, day, quantity)
    collect(amina, "04-02", "500", type="cash")
    found = trends(4, "04-02T09:00")
    milk, cash = found["milk"], found["cash"]
    assert (milk.days, milk.by_then, milk.change) == ([12_000, 13_000], 20_000, 25)
    assert (milk.days_before[0], milk.days_before[30], milk.quantity_before) == (10_000, 100_000, 127_000)
    assert (cash.quantity, cash.change) == (500_000, None)
    assert trends(4, "04-02T18:00")["milk"].change == -7


@pytest.mark.parametrize("now", ["03-30T07:00", "06-01T07:00"])
def test_a_longer_month_gains_nothing_from_its_extra_days(amina, now):
    for day, quantity in [("01-05", "1"), ("02-28T20:00", "10"), ("03-28", "11"), ("03-29", "50")]:
        collect(amina, day, quantity)
    milk = trends(3, now)["milk"]
    assert (milk.quantity, milk.last_compared, milk.change) == (61_000, 28, 10)


def test_days_from_before_the_sites_first_record_are_not_compared(amina):
    for day, quantity in [("03-20", "10"), ("04-01", "90"), ("04-20", "12")]:
        collect(amina, day, quantity)
    assert trends(4, "05-01T09:00")["milk"].change == 20
    assert trends(4, "04-10T09:00")["milk"].change is None
