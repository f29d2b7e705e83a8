"""Who may sign, and what the database itself refuses."""

import uuid
from importlib import import_module

import pytest
from django.db import IntegrityError, connection

from accounts.models import User
from records.models import Event, Handover
from tests.helpers import books
from tests.records.reports.pages import read
from tests.records.reports.test_sheets import last_signed, to_sign

MARK = "Done by its own collector, as the site's only operator."


def test_only_a_sites_only_operator_signs_for_their_own_and_the_history_says_so(amina, olive):
    record = olive.record()
    assert "Ask another operator" in read(olive, to_sign(olive))
    assert olive.send(olive.handover(olive, "12.5")).status_code == 422

    User.objects.filter(username__in=["oscar", "ada"]).update(is_active=False)
    assert "you may sign for your own" in read(olive, to_sign(olive))
    olive.send(olive.handover(olive, "12.5"))
    assert books(status="approved") == {"milk": (1, 12.5)}
    marked = [event.type for event in Event.objects.order_by("id") if event.data.get("only_operator")]
    assert marked == ["record.approved", "handover.signed"]
    for address in (last_signed(), "/ops/activity/", f"/ops/records/{record.id}/"):
        assert MARK in read(olive, address), address

    amina.record()
    olive.send(olive.handover(amina, "12.5"))
    assert Handover.objects.count() == 2 and MARK not in read(olive, last_signed())


def test_the_database_refuses_an_unmarked_signing_of_ones_own(amina, olive):
    amina.record()
    olive.send(olive.handover(amina, "12.5"))
    own = Handover.objects.get()
    own.id, own.signed_by = uuid.uuid4(), amina.user
    with pytest.raises(IntegrityError, match="handover_signed_by_another"):
        own.save(force_insert=True)


def test_every_trigger_is_there_after_all_the_migrations(db):
    """On SQLite, a migration that rebuilds a table drops them."""
    listing = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
    }
    with connection.cursor() as cursor:
        cursor.execute(listing[connection.vendor])
        found = {name for (name,) in cursor.fetchall()}
    assert set(import_module("records.migrations.0002_append_only").FORBIDDEN) - found == set()
