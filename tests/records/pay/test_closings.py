from datetime import timedelta
from functools import partial

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connection
from django.db.models import F
from django.utils import timezone

from records.guard.answers import First, InFlight, Stale
from records.history import feed
from records.jobs import jobs
from records.models import Event, Payment, Period, PeriodLine, Preference, Rate, Source
from records.pay import closings, lines
from records.site import consistency
from tests.helpers import at_once, command, entry, without_triggers
from tests.pay import close, closing, collect, dairy, listed, paid, set_rate
from tests.records.jobs.test_jobs import merge
from tests.records.ledger.test_bulk_decisions import finish


@pytest.fixture(autouse=True)
def priced(cast):
    dairy()
    yield
    assert list(consistency.problems()) == []


def correct(cast, record, **values):
    assert cast.olive.send(cast.olive.correction(record, **values)).status_code == 303


def act(cast, action, record):
    assert cast.olive.send(cast.olive.selection(action, record)).status_code == 303


def causes(through):
    its = PeriodLine.objects.filter(period__through=f"2026-{through}").exclude(cause="")
    return sorted(its.values_list("cause", "reason", "amount"))


@pytest.mark.parametrize("numbered", [True, False])
def test_each_later_change_is_one_adjustment_and_the_closed_list_stays(cast, numbered):
    fewer, voided, back, moved, noted = (collect(cast.amina, "03-02", "2") for _ in range(5))
    act(cast, "void", back)
    numbered and feed.number()
    close("03-31")
    march = listed("03-31")
    collect(cast.amina, "03-31T23:59", "1")
    collect(cast.amina, "02-28T23:59", "9")
    correct(cast, fewer, quantity="1.5", x_fat="4")
    correct(cast, moved, source="417")
    correct(cast, noted, note="in the rain")
    act(cast, "void", voided), act(cast, "reinstate", back)
    Source.objects.update(account="changed", name="Renamed")
    numbered and feed.number()
    assert len(list(lines.pending())) == 6 and list(consistency.problems()) == []
    close("04-30"), close("05-31")

    assert listed("03-31") == march and paid("03-31") == {"00417": "364 0 0 364"}
    assert paid("04-30") == {"00417": "0 -64.12 0 0", "417": "0 91 0 91"}
    assert paid("05-31") == {"00417": "0 0 -64.12 0"}
    assert causes("04-30") == [
        ("corrected", "misread", -9100),
        ("corrected", "misread", -1862),
        ("corrected", "misread", 9100),
        ("late", "", 4550),
        ("reinstated", "checked", 9100),
        ("voided", "checked", -9100),
    ]


def test_a_record_moved_between_months_is_paid_once_at_its_own_days_rate(cast):
    set_rate("50", since="04-01")
    to_april, to_may, to_february = (
        collect(cast.amina, "03-02", "1", code) for code in ("00417", "00418", "417")
    )
    close("03-31")
    for record, day in ((to_april, "04-02"), (to_may, "05-02"), (to_february, "02-02")):
        correct(cast, record, collected_at=f"2026-{day}T06:00")
    feed.number()
    close("04-30"), close("05-31")

    assert paid("04-30") == {"00417": "0 4.5 0 4.5", "00418": "0 -45.5 0 0", "417": "0 -45.5 0 0"}
    assert paid("05-31") == {"00418": "50 0 -45.5 4.5", "417": "0 0 -45.5 0"}


def test_a_merge_pays_for_nothing_again_and_takes_the_debt_along(cast):
    record = collect(cast.amina, "03-02", "2")
    close("03-31")
    collect(cast.amina, "04-02", "1", type="gold")
    close("04-30")
    merge(cast.ada, "00417", "417")
    collect(cast.amina, "05-02", "4", "417")
    close("05-31")
    correct(cast, record, quantity="3")
    close("06-30")

    assert (paid("05-31"), paid("06-30")) == ({"417": "182 0 -60 122"}, {"417": "0 45.5 0 45.5"})


def test_a_change_of_zone_leaves_no_gap_and_moves_no_closed_record_to_another_rate(cast, settings):
    set_rate("50", since="03-16")
    for when in ("03-16T01:00", "03-31T23:30", "04-01T00:30"):
        collect(cast.amina, when, "1")
    close("03-31")
    settings.TIME_ZONE = "Etc/GMT+1"
    close("04-30")

    assert (paid("03-31"), paid("04-30")) == ({"00417": "100 0 0 100"}, {"00417": "50 0 0 50"})


def test_periods_follow_one_another_and_end_before_today():
    def refusal(*arguments):
        with pytest.raises(CommandError) as refused:
            command("close_period", *arguments)
        return str(refused.value)

    assert "--since" in refusal("--through", "2026-03-31")
    assert "before the first" in refusal("--through", "2026-03-31", "--since", "2026-04-01")
    assert "is now closed" in close("03-31") and "was already closed" in close("03-31")
    assert "begins on Apr 1" in refusal("--through", "2026-03-20")
    assert "begins on Apr 1" in refusal("--through", "2026-04-30", "--since", "2026-04-02")
    assert "before today" in refusal("--through", timezone.localdate())
    command("close_period", "--through", timezone.localdate() - timedelta(days=1))
    assert Event.objects.filter(type="period.closed").count() == 2
    with pytest.raises(CommandError, match="No closed period ends on 2026-03-30"):
        listed("03-30")


def test_closing_over_what_could_change_the_figures_takes_a_reason(cast):
    collect(cast.amina, "03-02", "1")
    cast.amina.sync(entry({"quantity": "x", "collected_at": "2026-03-05T06:00"}))
    cast.amina.sync(entry({"quantity": "x", "collected_at": "2026-04-05T06:00"}))
    with pytest.raises(CommandError, match=r"Open disputes: 1\. .*no account: 1\..*--reason"):
        command("close_period", "--through", "2026-03-31", "--since", "2026-03-01")
    assert not Period.objects.exists()


def test_a_site_with_no_rates_closes_quantities_alone(cast):

    Rate.objects.all().delete(), Preference.objects.all().delete()
    record = collect(cast.amina, "03-02", "2")
    close("03-31")
    correct(cast, record, quantity="1.5")
    close("04-30")

    frozen = PeriodLine.objects.order_by("id").values_list("quantity", "rate", "amount", "cause")
    assert list(frozen) == [(2000, None, 0, ""), (-500, None, 0, "corrected")]


def test_it_closes_only_on_the_figures_that_were_seen(cast):
    record = collect(cast.amina, "03-02", "2")
    for change in (
        partial(collect, cast.amina, "03-03", "1"),
        partial(set_rate, "46"),
        partial(Source.objects.update, account="another"),
        partial(correct, cast, record, quantity="3"),
    ):
        seen = closing("03-31")
        change()
        assert isinstance(seen(cast.olive.arrival()), Stale)
    seen = closing("03-31")
    act(cast, "approve", record), collect(cast.amina, "04-03", "1")
    assert isinstance(seen(cast.olive.arrival()), First)
    assert paid("03-31") == {"00417": "184 0 0 184"}


def patiently(action, person):
    arrival = person.arrival()
    return next(answer for _ in range(50) if not isinstance(answer := action(arrival), InFlight))


def test_of_closings_at_once_one_stands(cast):
    collect(cast.amina, "03-02", "2")
    rivals = [closing("03-31"), closing("03-31"), closing("03-20"), closing("03-31", since="03-02")]
    answers = at_once(*(partial(patiently, each, cast.olive) for each in rivals))

    assert sum(isinstance(answer, First) for answer in answers) == 1
    assert (Period.objects.count(), PeriodLine.objects.count(), Payment.objects.get().to_pay) == (1, 1, 9100)


def closed_while(cast, *changes):
    """The changes commit on another connection, after the closing has begun to read."""
    close_march, waiting = closing("03-31"), list(changes)

    def interrupt(execute, sql, *rest):
        while 'FROM "records_rate"' in sql and waiting:
            at_once(waiting.pop(0))
        return execute(sql, *rest)

    with connection.execute_wrapper(interrupt):
        return close_march(cast.olive.arrival())


def test_what_changes_while_a_closing_reads_is_adjusted_in_the_next(cast):
    record = collect(cast.amina, "03-02", "2")
    changes = partial(correct, cast, record, quantity="3"), partial(collect, cast.amina, "03-03", "10")
    assert isinstance(closed_while(cast, *changes, feed.number), First)
    close("04-30")

    assert (paid("03-31"), paid("04-30")) == ({"00417": "91 0 0 91"}, {"00417": "0 500.5 0 500.5"})


def test_a_rate_that_is_set_while_a_closing_reads_calls_it_off(cast):
    collect(cast.amina, "03-02", "2")
    assert isinstance(closed_while(cast, partial(set_rate, "50")), Stale) and not Period.objects.exists()


def test_closings_corrections_and_arrivals_at_once_pay_for_each_litre_once(cast):
    record = collect(cast.amina, "03-02", "2")
    for n, through in enumerate(["03-31", "04-30", "05-31"]):
        form = cast.oscar.correction(record, quantity=str(4 + 2 * n))
        at_once(
            partial(close, through, *(["--since", "2026-03-01"] if not n else [])),
            partial(close, through, *(["--since", "2026-03-01"] if not n else [])),
            partial(cast.oscar.send, form),
            partial(collect, cast.amina, "03-03", "2"),
        )
    close("06-30")

    assert sum(Payment.objects.values_list("to_pay", flat=True)) == (8 + 3 * 2) * 4550


def test_a_period_that_is_half_written_is_finished_before_it_is_listed_or_followed(cast, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    monkeypatch.setitem(vars(closings.WRITE), "size", 1)
    record = collect(cast.amina, "03-02", "2")
    closing("03-31")(cast.olive.arrival())
    correct(cast, record, quantity="3")
    assert not Event.objects.filter(type="period.closed").exists() and list(lines.pending()) == []
    assert paid("03-31") == {"00417": "91 0 0 91"}
    closing("04-30")(cast.olive.arrival())
    finish()

    assert paid("04-30") == {"00417": "0 45.5 0 45.5"}
    assert Event.objects.filter(type="period.closed").latest("id").data["to_pay"] == "45.50"


def test_the_database_refuses_to_change_a_closed_period_and_verify_sees_it_done(cast):
    collect(cast.amina, "03-02", "2")
    feed.number()
    close("03-31")
    for model, column in (
        (PeriodLine, "amount"),
        (PeriodLine, "quantity"),
        (Payment, "to_pay"),
        (Period, "to_pay"),
    ):
        with pytest.raises(IntegrityError):
            model.objects.update(**{column: 1})
        for step in (1, -1):
            with without_triggers():
                model.objects.update(**{column: F(column) + step})
            assert bool(list(consistency.problems())) == (step == 1)


def test_a_change_of_zone_that_swallows_a_day_pays_for_nothing_twice(cast, settings):
    settings.TIME_ZONE = "Etc/GMT+12"
    collect(cast.amina, "03-31T23:30", "2")
    close("03-31")
    settings.TIME_ZONE = "Etc/GMT-14"
    close("04-01"), close("04-30")

    assert list(Payment.objects.values_list("to_pay", flat=True)) == [9100]
