"""Recording a collection, whichever channel it came by."""

from datetime import datetime

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Upper
from django.utils import timezone

from accounts.models import User
from records import disputes, events, keys, validation
from records.content import Content
from records.models import Dispute, Record, Token
from records.once import once
from records.outcomes import Answer, Conflict, Outcome
from records.tokens import Arrival
from records.validation import Values


def submit(arrival: Arrival, content: Content) -> Answer:
    def record_it() -> Outcome:
        reading = validation.read(content, now=arrival.now)
        values = reading.values()
        try:
            record = create(values, collector=arrival.user, key=arrival.key, now=arrival.now)
        except ReferenceTaken as taken:
            record = taken.holder
            if not _same_slip(record, values):
                return disputes.hold(Dispute.Kind.REFERENCE, arrival, reading, record_id=record.id)
            _keep_note(record, values.note, arrival)
        return Outcome(record.get_absolute_url(), record_id=record.id)

    def hold_it(token: Token) -> Answer:
        reading = validation.read(content, now=arrival.now)
        return Conflict(disputes.hold(Dispute.Kind.CONFLICT, arrival, reading, record_id=token.record_id))

    return once(arrival, content.fingerprint(), record_it, hold_it)


class ReferenceTaken(Exception):
    def __init__(self, holder: Record) -> None:
        self.holder = holder


def create(values: Values, *, collector: User, key: str, now: datetime) -> Record:
    """The only place where a record is made."""
    record = Record(
        id=keys.record_id(collector, key),
        key=key,
        receipt=keys.receipt(key),
        collector=collector,
        received_at=now,
        **vars(values),
    )
    try:
        with transaction.atomic(savepoint=bool(record.reference)):
            record.save(force_insert=True)
    except IntegrityError:
        if record.reference and (holder := reference_holder(record)):
            raise ReferenceTaken(holder) from None
        raise
    events.of_record("created", record, actor=collector, now=now).save()
    return record


def reference_holder(record: Record) -> Record | None:
    """The other live record that has this one's slip number."""
    return (
        Record.objects.live()
        .exclude(reference="")
        .exclude(id=record.id)
        .alias(slip=Upper("reference"))
        .filter(collector=record.collector, type=record.type, slip=Upper(Value(record.reference)))
        .first()
    )


def _same_slip(record: Record, values: Values) -> bool:
    same_day = timezone.localdate(record.collected_at) == timezone.localdate(values.collected_at)
    return same_day and (record.source_id, record.quantity) == (values.source.id, values.quantity)


def _keep_note(record: Record, note: str, arrival: Arrival) -> None:
    """A retyped slip changes nothing, but a new note on it must not be lost."""
    if note and note != record.note:
        event = events.of_record("noted", record, actor=arrival.user, now=arrival.now, reason=note)
        event.version = None
        event.save()
