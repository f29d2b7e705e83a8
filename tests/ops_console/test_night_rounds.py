"""A round that closes after midnight belongs to the day before, on every page."""

from decimal import Decimal

import pytest
from django.utils import timezone

from records.models import Loan, Type
from tests.helpers import books, entry, flag_lookalikes, form_in
from tests.ops_console.test_rounds import opened, said
from tests.ops_console.test_sheet_entry import address
from tests.rounds import at, give_round
from tests.sheets import filled


@pytest.fixture
def night(amina):
    return give_round(amina, name="Night", window=(22 * 60, 28 * 60), now=at("12:00", 9))


@pytest.fixture
def set_clock(monkeypatch):
    def set_to(clock):
        now = at(clock)
        monkeypatch.setattr(timezone, "now", lambda: now)

    return set_to


def visit_at(person, clock, days_ago):
    person.sync(entry({"collected_at": at(clock, days_ago).isoformat()}))


def test_it_is_lent_and_taken_back_until_it_closes(night, olive, set_clock):
    yesterday = at("12:00", 1).date()
    set_clock("01:00")
    olive.send(opened(olive, night, "lend/") | {"stand_in": "brian"})
    assert Loan.objects.get().day == yesterday
    assert "Take back" in olive.get(f"/ops/rounds/{night.id}/lend/").text
    olive.send(opened(olive, night, "lend/") | {"take_back": yesterday})
    assert not Loan.objects.exists()
    late = opened(olive, night, "lend/") | {"stand_in": "brian"}
    set_clock("04:00")
    assert "today or a later day" in said(olive.send(late)) and not Loan.objects.exists()


def test_today_leads_to_it_while_it_is_open(night, olive, set_clock):
    set_clock("01:00")
    assert "Still open from last night: Night" in said(olive.get("/ops/today/"))
    set_clock("04:00")
    assert "Still open" not in said(olive.get("/ops/today/"))


def test_a_handover_can_stop_where_it_closed(night, olive, amina, set_clock):
    visit_at(amina, "23:00", 2)
    set_clock("05:00")
    page = olive.get(f"/ops/handovers/{amina.user.id}/{Type.objects.get(code='milk').id}/")
    assert [when.closes for when in page.context["rounds"]] == [at("04:00")]
    assert form_in(page, "counted") and "Night · 04:00" in said(page)


def test_a_visit_just_after_it_closed_is_that_nights_and_not_the_next(night, olive, amina):
    visit_at(amina, "04:10", 2)
    page = olive.send(filled(olive.get(address(night, 3)), {"00417": "12.5"}))
    assert "has an entry already" in page.text and books() == {"milk": (1, Decimal("12.5"))}
    that, following = (olive.get(f"/ops/today/?day={at('12:00', ago).date()}") for ago in (3, 2))
    assert "Collected at 04:10" in that.text and "Collected at 04:10" not in following.text
    assert [run.source.code for run in that.context["runs"]] == ["00418"]


def test_such_a_visit_is_flagged_if_it_arrives_after_the_sheet(night, olive, amina):
    for days_ago in (3, 2):
        olive.send(filled(olive.get(address(night, days_ago)), {"00417": "7"}))
    visit_at(amina, "04:10", 2)
    assert flag_lookalikes().get().twin.collected_at == at("22:00", 3)
