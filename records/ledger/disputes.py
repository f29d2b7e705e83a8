"""Opening disputes that hold content."""

from typing import Any
from uuid import UUID

from accounts.models import User
from records.guard.answers import Outcome, TooMany
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.ledger.readings import Reading
from records.models import Dispute, Record
from records.values import fields, keys
from records.values.text import storable

MOST_PER_KEY = 20
MOST_OPEN_PER_USER = 1000


def hold(
    kind: Dispute.Kind,
    arrival: Arrival,
    reading: Reading,
    *,
    record_id: UUID | None = None,
    cause: str = "",
    record_version: int | None = None,
) -> Outcome:
    """Keep this content whole, once, however often it arrives."""
    dispute = Dispute(
        kind=kind,
        record_id=record_id,
        record_version=record_version,
        cause=storable(cause),
        submitted=reading.content.json(),
        fingerprint=reading.content.fingerprint(),
        **reading.core(),
    )
    return open(dispute, arrival)


def about(record: Record, kind: Dispute.Kind, **more: Any) -> Dispute:
    """An unsaved dispute that holds nothing, and lists as its record does."""
    listed = {name: getattr(record, name) for name in fields.CORE}
    return Dispute(kind=kind, record=record, **listed, **more)


def open(dispute: Dispute, arrival: Arrival) -> Outcome:
    dispute.id = keys.dispute_id(arrival.user, arrival.key, dispute.fingerprint)
    dispute.collector, dispute.key, dispute.receipt = arrival.user, arrival.key, keys.receipt(arrival.key)
    dispute.opened_at, dispute.opened_by = arrival.now, arrival.actor
    # One at a time for each collector, so that two arrivals cannot both take the last place.
    User.objects.select_for_update(no_key=True).get(pk=arrival.user.pk)
    theirs = Dispute.objects.holding().filter(collector=arrival.user)
    if not theirs.filter(id=dispute.id).exists():
        on_this_key = theirs.filter(receipt=dispute.receipt, key=dispute.key)
        if on_this_key.count() >= MOST_PER_KEY or theirs.open().count() >= MOST_OPEN_PER_USER:
            raise TooMany
        dispute.save(force_insert=True)
        events.of_dispute("opened", dispute, Act(arrival.actor, arrival.now)).save()
    return Outcome(dispute.get_absolute_url(), dispute_id=dispute.id)
