"""The database holds each invariant by itself, whatever the code does."""

import uuid

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError
from django.db.models import F

from records.history import feed
from records.models import Dispute, Event, Record, Token, Type
from tests.helpers import command, without_triggers


def copy(row, **changes):
    row.pk = uuid.uuid4() if isinstance(row.pk, uuid.UUID) else None
    vars(row).update(changes)
    row.save(force_insert=True)


def delete_all(model):
    model.objects.all()._raw_delete("default")


BREACHES = {
    "a second token for a key": lambda: copy(Token.objects.first()),
    "a spent token with no answer": lambda: Token.objects.update(target=""),
    "an open token with an outcome": lambda: Token.objects.update(state="open"),
    "a negative quantity": lambda: Record.objects.update(quantity=-1),
    "a quantity past the limit": lambda: Record.objects.update(quantity=10**15),
    "an unknown status": lambda: Record.objects.update(status="lost"),
    "a slip counted twice": lambda: copy(Record.objects.get(), reference="A7"),
    "content held twice": lambda: copy(Dispute.objects.get()),
    "a version made twice": lambda: copy(Event.objects.get(version=1)),
    "a fourth decimal": lambda: Type.objects.update(decimals=4),
    "an edited event": lambda: Event.objects.update(reason="never mind"),
    "a renumbered event": lambda: (feed.number(), Event.objects.update(number=F("number") + 9)),
    "an anonymous decision": lambda: Dispute.objects.update(state="decided", decision="discard"),
    "a deleted event": lambda: delete_all(Event),
}


@pytest.fixture
def disputed(amina):
    amina.submit("k", reference="a7")
    amina.submit("k", quantity="1")


@pytest.mark.parametrize("breach", BREACHES)
def test_the_database_refuses(disputed, breach):
    with pytest.raises(IntegrityError):
        BREACHES[breach]()


def test_a_record_is_never_deleted(disputed):
    with pytest.raises(IntegrityError, match="record_never_deleted"):
        delete_all(Record)


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda: Record.objects.update(quantity=1), "differs from its last event in quantity"),
        (lambda: Record.objects.update(version=2), "one event for each version"),
        (lambda: Record.objects.update(receipt="AAAA-AAAA"), "does not derive from its key"),
        (lambda: Token.objects.all().delete(), "no token spent on it"),
        (lambda: Token.objects.update(target="/records/1/"), "a record that it does not have"),
        (lambda: Event.objects.filter(version=None).delete(), "no event for its opening"),
        (lambda: Dispute.objects.update(version=2), "does not agree with its events"),
        (lambda: Dispute.objects.update(result_version=1), "its record does not show it"),
        (lambda: Record.objects.update(handover="signed"), "does not agree with its handovers"),
        (lambda: Dispute.objects.update(submitted="{}"), "does not match its fingerprint"),
    ],
)
def test_verify_names_what_disagrees(disputed, capsys, damage, named):
    assert command("verify") == "Everything agrees.\n"
    with without_triggers():
        damage()
    with pytest.raises(CommandError):
        call_command("verify")
    assert named in capsys.readouterr().out


def test_the_migrations_match_the_models(db):
    assert "No changes" in command("makemigrations", "--check", "--dry-run")
