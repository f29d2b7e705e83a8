"""A collector asks the office to correct or withdraw a record. Only an operator may do either:
otherwise cash could be skimmed after the receipt was shown."""

from datetime import datetime
from uuid import UUID

from django.db import IntegrityError
from django.utils.translation import gettext as _

from records.catalog import lookup
from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history.events import Act
from records.ledger import amendments, disputes, ranges, readings
from records.models import Dispute, Record
from records.values import fields
from records.values.content import Content, fingerprint

_ASKED = ["submitted", "fingerprint", "cause", "record_version", *fields.CORE]


def open_about(record: Record) -> Dispute | None:
    return record.disputes.open().filter(kind=Dispute.Kind.REPORTED).first()


def report(
    arrival: Arrival,
    record: Record,
    *,
    version: int,
    wanted: Content | None,
    reason: str,
    sure: str | None = None,
    replaces: tuple[UUID, int] | None = None,
) -> Answer:
    """With nothing `wanted`, it is to withdraw the record. It `replaces` an open request, at a version."""

    def effect() -> Outcome:
        earlier = _take(arrival, *replaces) if replaces else None
        if earlier and earlier.record != record:
            raise Stale
        request = _request(record, version, wanted, reason, now=arrival.now, sure=sure)
        if not earlier:
            return _open(request, arrival)
        asked = {name: getattr(request, name) for name in _ASKED}
        disputes.change("mended", earlier, Act(arrival.actor, arrival.now, reason), **asked)
        return disputes.outcome_of(earlier)

    wanted = wanted and lookup.settled([wanted])[0]
    sent = {"wanted": wanted and wanted.fingerprint(), "reason": reason}
    return once(arrival, fingerprint("report", str(record.id), sent), effect)


def take_back(arrival: Arrival, id: UUID, *, version: int) -> Answer:
    def effect() -> Outcome:
        request = _take(arrival, id, version)
        disputes.close(request, Dispute.Decision.TAKEN_BACK, Act(arrival.actor, arrival.now))
        return disputes.outcome_of(request)

    return once(arrival, fingerprint("take back", str(id), {"version": version}), effect)


def _take(arrival: Arrival, id: UUID, version: int) -> Dispute:
    request = disputes.take(id, version, Dispute.State.OPEN)
    if request.kind != Dispute.Kind.REPORTED or request.collector != arrival.user:
        raise Stale
    return request


def _request(
    record: Record, version: int, wanted: Content | None, reason: str, *, now: datetime, sure: str | None
) -> Dispute:
    readings.require_reason(reason)
    if not record.live:
        raise Invalid({"": _("This record is void already.")})
    if not wanted:
        return disputes.about(record, Dispute.Kind.REPORTED, cause=reason)
    reading = amendments.read_correction(record, wanted, now=now)
    if reading.values() == fields.of(record):
        raise Invalid({"": _("Change what is wrong, then send the request.")})
    amount = reading.found["type"], reading.found["quantity"]
    if amount != record.amount:
        ranges.ask([amount], sure)
    return disputes.holding(
        reading, Dispute.Kind.REPORTED, cause=reason, record=record, record_version=version
    )


def _open(request: Dispute, arrival: Arrival) -> Outcome:
    dispute, event = disputes.opened(request, arrival, Act(arrival.actor, arrival.now))
    is_new = disputes.Room([dispute]).admit(dispute)
    try:
        for row in (dispute, event) if is_new else ():
            row.save(force_insert=True)
    except IntegrityError:
        raise Invalid({"": _("The office already has a request about this record.")}) from None
    return disputes.outcome_of(dispute)
