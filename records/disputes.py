"""Opening disputes that hold content."""

from uuid import UUID

from accounts.models import User
from records import events, keys
from records.models import Dispute
from records.outcomes import Outcome, TooMany
from records.tokens import Arrival
from records.validation import Reading

MOST_PER_KEY = 20
MOST_OPEN_PER_USER = 1000


def hold(kind: Dispute.Kind, arrival: Arrival, reading: Reading, *, record_id: UUID | None) -> Outcome:
    """Keep this content whole, once, however often it arrives."""
    collector, fingerprint = arrival.user, reading.content.fingerprint()
    dispute = Dispute(
        id=keys.dispute_id(collector, arrival.key, fingerprint),
        kind=kind,
        collector=collector,
        key=arrival.key,
        receipt=keys.receipt(arrival.key),
        opened_at=arrival.now,
        record_id=record_id,
        submitted=reading.content.json(),
        fingerprint=fingerprint,
        type=reading.type,
        source=reading.source,
        quantity=reading.quantity,
        collected_at=reading.collected_at,
    )
    # One at a time for each collector, so that two arrivals cannot both take the last place.
    User.objects.select_for_update(no_key=True).get(pk=collector.pk)
    theirs = Dispute.objects.filter(collector=collector)
    if not theirs.filter(id=dispute.id).exists():
        on_this_key = theirs.filter(receipt=dispute.receipt, key=dispute.key)
        if on_this_key.count() >= MOST_PER_KEY or theirs.open().count() >= MOST_OPEN_PER_USER:
            raise TooMany
        dispute.save(force_insert=True)
        events.of_dispute("opened", dispute, actor=collector, now=arrival.now).save()
    return Outcome(dispute.get_absolute_url(), dispute_id=dispute.id)
