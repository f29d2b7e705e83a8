"""Recording a collection, whichever channel it came by."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Upper
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog import lookup
from records.guard.answers import Answer, Conflict, Implausible, Invalid, Outcome
from records.guard.once import Rows, once
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.ledger import disputes, readings
from records.models import Dispute, Event, Record, Token
from records.values import keys, quantities
from records.values.content import Content
from records.values.fields import Values


@dataclass(frozen=True)
class Queued:
    """Content that nobody is there to mend."""

    saved_at: datetime
    doubts: list[str]  # Reasons to hold it even if it is valid.
    known: lookup.Known


def submit(
    arrival: Arrival,
    content: Content,
    queued: Queued | None = None,
    objections: dict[str, str] | None = None,
    sure: str | None = None,
) -> Answer:
    """`objections` are what the channel found wrong. Like the rest, they count only if the key is unspent.

    A channel that can ask about an implausible quantity passes `sure`: what was confirmed, if anything.
    """

    act = Act(arrival.actor, arrival.now)

    def read() -> readings.Reading:
        if queued:
            return readings.read(content, now=arrival.now, blank_time=queued.saved_at, known=queued.known)
        return readings.read(content, now=arrival.now)

    def as_rows() -> Rows | None:
        """The usual case, where nothing is wrong, in doubt or to be asked."""
        if objections or (queued and queued.doubts) or (reading := read()).errors:
            return None
        if not (values := reading.values())["type"].is_plausible(values["quantity"]):
            return None
        record, event = _new(
            values, act, collector=arrival.user, key=arrival.key, entered_by=arrival.on_behalf_by
        )
        return Outcome(record.get_absolute_url(), record.id), [record, event]

    def record_it() -> Outcome:
        reading = read()
        reading.errors |= objections or {}
        causes = [*reading.errors.values(), *(queued.doubts if queued else [])]
        if (queued and causes) or list(reading.errors) == ["unlisted"]:
            return disputes.hold(Dispute.Kind.INVALID, arrival, reading, cause="\n".join(causes))
        reading.errors.pop("unlisted", None)
        values = reading.values()
        if sure is not None:
            _ask_if_implausible(values, sure)
        try:
            record = create(
                values, act, collector=arrival.user, key=arrival.key, entered_by=arrival.on_behalf_by
            )
        except ReferenceTaken as taken:
            record = taken.holder
            if not _same_slip(record, values):
                return disputes.hold(Dispute.Kind.REFERENCE, arrival, reading, record_id=record.id)
            _keep_note(record, values["note"], arrival)
        return Outcome(record.get_absolute_url(), record_id=record.id)

    def hold_it(token: Token) -> Answer:
        first = token.record_id or (token.dispute.result_id if token.dispute else None)
        cause = "\n".join(queued.doubts if queued else [])
        return Conflict(disputes.hold(Dispute.Kind.CONFLICT, arrival, read(), record_id=first, cause=cause))

    return once(arrival, content.fingerprint(), record_it, hold_it, as_rows)


def _ask_if_implausible(values: Values, sure: str) -> None:
    confirmation = f"{values['quantity']} {values['type'].code}"
    if sure != confirmation and not values["type"].is_plausible(values["quantity"]):
        amount = f"{quantities.shown(values['quantity'])} {values['type'].unit}"
        raise Implausible(_("Is %(amount)s right?") % {"amount": amount}, confirmation)


class ReferenceTaken(Invalid):
    def __init__(self, holder: Record) -> None:
        text = _("This slip number is on the record %(receipt)s. Change it or leave it empty.")
        super().__init__({"reference": text % {"receipt": holder.receipt}})
        self.holder = holder


def create(values: Values, act: Act, *, collector: User, key: str, entered_by: User | None = None) -> Record:
    record, event = _new(values, act, collector=collector, key=key, entered_by=entered_by)
    with claiming_reference(record):
        record.save(force_insert=True)
    event.save()
    return record


def _new(
    values: Values, act: Act, *, collector: User, key: str, entered_by: User | None
) -> tuple[Record, Event]:
    """The only place where a record is made. It is stored with its event, or not at all."""
    record = Record(
        id=keys.record_id(collector, key),
        key=key,
        receipt=keys.receipt(key),
        collector=collector,
        received_at=act.now,
        entered_by=entered_by,
        **values,
    )
    return record, events.of_record("created", record, act, routine=act.actor == collector)


@contextmanager
def claiming_reference(record: Record) -> Iterator[None]:
    """Around a write of this record. The constraint, not a look beforehand, says who has the slip number."""
    try:
        with transaction.atomic(savepoint=bool(record.reference)):
            yield
    except IntegrityError:
        if record.reference and (holder := _reference_holder(record)):
            raise ReferenceTaken(holder) from None
        raise


def _reference_holder(record: Record) -> Record | None:
    return (
        Record.objects.live()
        .exclude(reference="")
        .exclude(id=record.id)
        .alias(slip=Upper("reference"))
        .filter(collector=record.collector, type=record.type, slip=Upper(Value(record.reference)))
        .first()
    )


def _same_slip(record: Record, values: Values) -> bool:
    same_day = timezone.localdate(record.collected_at) == timezone.localdate(values["collected_at"])
    return same_day and (record.source_id, record.quantity) == (values["source"].id, values["quantity"])


def _keep_note(record: Record, note: str, arrival: Arrival) -> None:
    """A retyped slip changes nothing, but a new note on it must not be lost."""
    if note and note != record.note:
        events.of_record("noted", record, Act(arrival.actor, arrival.now, note), version=None).save()
