"""What a restore lost is never paid again unnoticed."""

import io
import json
import uuid
from datetime import date, datetime

import pytest
from django.core.management import CommandError, call_command

from records.models import Carryover, LostPeriod, Period, Rate, Restoration
from records.pay import losses
from tests.helpers import command
from tests.pay import close, collect, dairy, paid
from tests.records.jobs.test_jobs import merge
from tests.records.ledger.test_balances import words


@pytest.fixture(autouse=True)
def priced(cast):
    dairy()


def moment(day):
    return datetime.fromisoformat(f"2026-{day}T12:00+00:00")


def lose(listed, through="03-31", closed="04-02"):
    days = date(2026, 3, 1), date.fromisoformat(f"2026-{through}")
    LostPeriod(uuid.uuid4(), *days, moment(closed), json.dumps(listed)).save()


def warnings(through):
    said = io.StringIO()
    call_command("export_pay", "--through", f"2026-{through}", stdout=io.StringIO(), stderr=said)
    return said.getvalue().replace("\N{NO-BREAK SPACE}", " ")


def test_a_blind_restore_warns_of_a_longer_period_but_not_of_those_that_begin_after_it():
    restore = Restoration.objects.create(lost_from=moment("03-30"), lost_until=moment("04-05"))
    Carryover.objects.create(restoration=restore, highest_version=1, whole=False, access_in_doubt=False)
    with pytest.raises(CommandError, match="may have lost a closing"):
        command("close_period", "--since", "2026-03-01", "--through", "2026-04-30")
    close("04-30")
    command("close_period", "--through", "2026-05-31")

    assert "may have lost a closing" in warnings("04-30") and warnings("05-31") == ""


@pytest.mark.parametrize("merged", [False, True])
def test_a_lost_record_that_comes_back_after_its_period_is_closed_again_is_warned_of(cast, merged):
    lose({"00417": 9100})
    close("03-31")
    assert "00417 had 91.00 KES on the lost list, and has 0.00 KES" in warnings("03-31")
    collect(cast.amina, "03-02", "2"), collect(cast.amina, "03-02", "1", "00418")
    merged and merge(cast.ada, "00417", "417")
    named = f"Sources (1): {'417' if merged else '00417'}."

    assert named in words(cast.olive.get("/ops/pay/open/"))
    close("04-30")
    assert named in warnings("04-30")
    collect(cast.amina, "04-02", "1")
    close("05-31")
    assert warnings("05-31") == ""


def test_of_two_lost_lists_the_amounts_that_the_bank_had_first_count(amina):
    lose({"00417": 9100})
    lose({"00417": 4550, "417": 100}, closed="04-09")
    collect(amina, "03-02", "1")
    close("03-31")

    period = Period.objects.get()
    assert losses.differences(period) == [("00417", 9100, 4550), ("417", 100, 0)]


def test_lost_days_that_are_partly_closed_do_not_stop_every_later_closing(amina):
    close("03-15")
    lose({"00417": 9100})
    collect(amina, "03-20", "2")
    close("03-31")

    assert paid("03-31") == {"00417": "91 0 0 91"} and "other payment ids" in warnings("03-31")


def test_the_preview_starts_at_the_lost_days_and_shows_their_money_though_the_rates_are_lost_too(olive):
    Rate.objects.all().delete()
    lose({"00417": 9100}, through="03-20")
    page = words(olive.get("/ops/pay/open/"))

    assert "Mar 1, 2026 – Mar 20, 2026" in page and "91.00 KES" in page


def test_a_lost_periods_address_leads_to_one_warning_however_often_it_was_lost(olive):
    lose({}), lose({}, closed="04-09")
    page = olive.get(f"/ops/pay/{LostPeriod.objects.first().id}/")

    assert page.redirect_chain[-1][0] == "/ops/pay/" and words(page).count("a restore lost that") == 1
