"""What `verify` notices besides rows that disagree, and what it shows meanwhile."""

import io

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from records.db import keyset
from records.models import Event, Record, Token
from records.site import consistency, triggers
from tests.helpers import without_triggers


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
    monkeypatch.setattr(keyset, "BATCH", 2)
    for quantity in "123":
        amina.record(quantity=quantity, collected_at="2025-03-10T07:00")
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
