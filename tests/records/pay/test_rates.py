from decimal import ROUND_HALF_UP, Decimal

import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from records.models import Period, Preference, Rate
from records.values import money
from records.values.money import Currency
from tests.helpers import command
from tests.pay import close, collect, dairy, paid, set_rate


@settings(derandomize=True, database=None)
@given(st.integers(0, 10**9), st.integers(-(10**10), 10**10), st.sampled_from(["UGX", "KES", "BHD"]))
def test_worth_is_rounded_half_away_from_zero(quantity, rate, code):
    currency, exact = Currency.named(code), Decimal(quantity * rate).scaleb(-9)
    expected = exact.quantize(Decimal(1).scaleb(-currency.decimals), ROUND_HALF_UP)
    assert currency.exact(currency.worth(quantity, rate)) == expected


@pytest.mark.parametrize(("rate", "worth"), [("48.25", 35223), ("-48.25", -35223)])
def test_a_half_goes_away_from_zero(rate, worth):
    assert Currency.named("KES").worth(7300, money.read_rate(rate)) == worth


@pytest.mark.parametrize(
    ("typed", "rate"),
    [("45,5", "45.5"), ("1,250.50", "1250.5"), ("−60", "-60"), ("0.4525", "0.4525"), ("45.125", "45.125")],
)
def test_a_rate_is_typed_like_a_quantity(typed, rate):
    assert money.exact_rate(money.read_rate(typed)) == Decimal(rate)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["1,250"], "reads two ways"),
        (["1e3"], "Type a number"),
        (["0.1234567"], "six decimals"),
        (["5", "--when", "fat>4"], "like fat>=4"),
        (["5", "--when", "fat=4"], "depends on a number"),
        (["5", "--when", "salt>=4"], "no field with the code salt"),
        (["5", "--when", "grade=Z"], "A, B, C"),
        (["5", "--when", "grade=B"], "second field"),
    ],
)
def test_a_wrong_rate_is_refused_by_its_cause(cast, arguments, said):
    dairy()
    with pytest.raises(CommandError, match=said):
        set_rate(*arguments)
    assert Rate.objects.count() == 3


def test_a_rate_needs_a_currency(cast):
    with pytest.raises(CommandError, match="COUNTERFOIL_CURRENCY"):
        set_rate("5")


def test_the_highest_threshold_that_fits_wins_and_a_later_date_replaces_the_whole_set(amina):
    dairy()
    set_rate("52", "--when", "fat>=10")
    set_rate("53", "--when", "fat>=10,0")  # The same band.
    set_rate("30", "--when", "grade=B", since="03-16")
    set_rate("40", since="03-16")
    for fat in ("", "3.99", "4", "9.5", "10"):
        collect(amina, "03-15T23:59", "1", x_fat=fat)
    for grade in ("", "A", "B"):
        collect(amina, "03-16T00:00", "1", x_fat="10", x_grade=grade)
    close("03-31")

    rates = sorted(Period.objects.get().lines.values_list("amount", flat=True))
    assert rates == [3000, 4000, 4000, 4550, 4550, 4825, 4825, 5300]


def test_a_closed_days_rates_stay_and_setting_the_same_again_succeeds(amina):
    dairy()
    close("03-31")
    set_rate("45.5")
    for since in ("02-01", "03-01", "03-31"):
        with pytest.raises(CommandError, match="closed"):
            set_rate("99", since=since)
    set_rate("99", since="04-01")
    assert Rate.objects.count() == 4


@pytest.mark.parametrize("band", [["--when", "fat>=4"], ["--from", "2026-05-01"]])
def test_a_record_that_no_rate_fits_stops_the_closing(amina, band):
    dairy()
    Rate.objects.all().delete()
    set_rate("50", *band)
    record = collect(amina, "03-02", "1", x_fat="3")
    with pytest.raises(CommandError, match=f"no rate fits: 1. The first is {record.receipt}"):
        close("03-31")
    set_rate("0")
    close("03-31")
    assert paid("03-31") == {"00417": "0 0 0 0"}


def test_a_late_record_that_its_closed_rates_do_not_fit_takes_the_next_that_does(amina):
    dairy()
    Rate.objects.filter(field="").delete()
    close("03-31")
    collect(amina, "03-02", "2", x_fat="3")
    collect(amina, "03-02", "5", type="cash")
    set_rate("1", type="cash", since="04-01")  # It was not paid in March.
    command("verify")
    with pytest.raises(CommandError, match="no rate fits: 1"):
        close("04-30")
    set_rate("10", since="04-20")
    close("04-30")
    set_rate("11", since="05-01")
    close("05-31")

    assert (paid("04-30"), paid("05-31")) == ({"00417": "0 20 0 20"}, {})
    command("verify")


def test_the_currency_cannot_change_once_a_period_is_closed_in_it(amina):
    dairy()
    close("03-31")
    Preference.objects.filter(name="currency").update(value="UGX")
    with pytest.raises(CommandError, match="are in KES"):
        close("04-30")
