"""What `verify` notices besides rows that disagree, and what it shows meanwhile."""

import io
import os
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F

from records.history import feed
from records.models import Event, Payment, Period, PeriodLine, Record, Token
from records.site import consistency, record_checks, triggers
from tests.helpers import without_triggers
from tests.pay import close, collect, dairy


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_it_expects_just_the_triggers_that_the_migrations_make(db):
    assert triggers.in_force() == triggers.EXPECTED


def test_it_names_a_trigger_that_is_gone(cast, capsys):
    name = "record_never_deleted"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            off, on = (f"ALTER TABLE records_record {how} TRIGGER {name}" for how in ("DISABLE", "ENABLE"))
        else:
            off = f"DROP TRIGGER {name}"
            [on] = cursor.execute("SELECT sql FROM sqlite_master WHERE name = %s", [name]).fetchone()
        cursor.execute(off)
        try:
            with pytest.raises(CommandError, match="Problems found: 1"):
                call_command("verify")
        finally:
            cursor.execute(on)
    assert name in capsys.readouterr().out


def test_progress_shows_only_on_a_terminal(amina, monkeypatch):
    monkeypatch.setattr(consistency, "PART", 2)
    for quantity in "123":
        amina.record(quantity=quantity, collected_at=f"2025-03-1{quantity}T07:00")
    terminal, file, out = Terminal(), io.StringIO(), io.StringIO()
    for stderr in (terminal, file):
        call_command("verify", stdout=out, stderr=stderr)
    assert "Checked 2 of 3 records" in terminal.getvalue() and "Checked 3 of 3 records" in terminal.getvalue()
    assert (file.getvalue(), out.getvalue()) == ("", "Everything agrees.\n" * 2)


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda: Event.objects.filter(version=1).delete(), "one event for each version"),
        (lambda: Event.objects.filter(version=2).delete(), "one event for each version"),
        (lambda: Record.objects.update(version=2), "one event for each version"),
        (lambda: Record.objects.update(note="x", status="void"), "last event in note, status"),
        (lambda: Token.objects.update(record=None), "a record that it does not have"),
    ],
)
def test_it_follows_a_record_with_a_history(amina, olive, damage, named):
    record = amina.record()
    for quantity in "12":
        olive.send(olive.correction(record, quantity=quantity))
    assert list(consistency.problems()) == []
    with without_triggers():
        damage()
    assert any(named in problem for problem in consistency.problems())


@pytest.fixture
def two_periods(cast):
    """With a debt brought forward, an adjustment made and one pending, and a dispute."""
    dairy()
    paid = [collect(cast.amina, day, "2") for day in ("03-02", "03-03", "04-02")]
    collect(cast.amina, "03-04", "1", "417", type="gold")
    cast.amina.dispute({"collected_at": "2026-05-04T06:00", "quantity": "1"})
    for record, through in zip(paid, ("03-31", "04-30"), strict=False):
        feed.number(), close(through)
        cast.olive.send(cast.olive.correction(record, quantity="3"))
    assert list(consistency.problems()) == []
    return paid


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda: Period.objects.update(starts_at=F("starts_at") + timedelta(hours=1)), "does not follow"),
        (lambda: Payment.objects.update(earned=F("earned") + 1), "not the sums of its lines"),
        (lambda: PeriodLine.objects.exclude(cause="").update(amount=1), "not the sums of its lines"),
        (lambda: Payment.objects.update(brought_forward=0), "does not bring forward"),
        (lambda: Period.objects.update(to_pay=1), "payments that do not add up"),
        (lambda: PeriodLine.objects.filter(amount__lt=0).update(quantity=5), "source 417 do not add up"),
        (lambda: Record.objects.filter(version=1).update(status="void"), "source 00417 do not add up"),
        (lambda: Event.objects.filter(version=1).update(at=F("at") + timedelta(hours=1)), "in received_at"),
        (lambda: Token.objects.all().delete(), "has no spent token"),
        (
            lambda: Token.objects.filter(state="spent").update(target="/disputes/1/"),
            "a dispute that it does not have",
        ),
    ],
)
def test_it_names_what_disagrees_in_periods_and_answers(two_periods, damage, named):
    with without_triggers():
        damage()
    assert any(named in problem for problem in consistency.problems())


def test_a_correction_made_while_it_runs_is_no_problem(cast, two_periods):
    def meanwhile(line):
        if line.endswith("records"):
            cast.olive.send(cast.olive.correction(two_periods[2], quantity="9"))

    assert list(consistency.problems(meanwhile)) == []
    assert Record.objects.get(id=two_periods[2].id).quantity == 9000


@pytest.mark.parametrize("rows", [1, 2])
def test_other_processes_check_each_row_of_a_large_site_once(cast, two_periods, monkeypatch, rows):
    collect(cast.brian, "03-03", "7")  # At the same time as another.
    monkeypatch.setattr(consistency, "PART", rows)
    monkeypatch.setattr(consistency, "LANES_BEYOND", 0)
    assert list(consistency.problems()) == []
    monkeypatch.setattr(record_checks, "problems", lambda rows: [(row.id, os.getpid()) for row in rows])
    ids, processes = zip(*consistency.problems(), strict=True)
    assert sorted(ids) == sorted(Record.objects.values_list("id", flat=True)) and os.getpid() not in processes
