"""What deciding an open dispute would record. Its page shows this, and the decision saves this."""

from copy import copy
from datetime import datetime

from records.guard import once
from records.ledger import amendments, readings
from records.models import Dispute, Record
from records.values import keys, times
from records.values.content import Content


def of(dispute: Dispute, *, now: datetime, mended: Content | None = None) -> Dispute:
    """An unsaved copy that holds that content. `mended` is the operator's own version of it."""
    if not (dispute.is_open and dispute.submitted):
        return dispute
    content = mended or _content(dispute)
    if dispute.kind == Dispute.Kind.REPORTED and dispute.record:
        reading = amendments.read_correction(dispute.record, content, now=now)
    elif content != dispute.content:
        reading = readings.read(content, now=now, blank_time=dispute.collected_at, retired_ok=True)
    else:
        return dispute
    proposed = copy(dispute)
    for name, value in reading.core().items():
        setattr(proposed, name, value)
    proposed.content = content
    return proposed


def _content(dispute: Dispute) -> Content:
    """What it holds, with every correction that has been made since, so that deciding undoes none."""
    if dispute.record and dispute.record_version:
        return amendments.rebased(dispute.record, dispute.record_version, dispute.content)
    if earlier := recorded_before(dispute):
        same_time = earlier.collected_at == dispute.collected_at
        time = dispute.content["collected_at"] if same_time else times.iso(earlier.collected_at)
        return amendments.content_of(earlier).but(collected_at=time)
    return dispute.content


def key_of_record(dispute: Dispute) -> str:
    """Where the key made no record it is kept, so the receipt that the collector has still finds it."""
    if dispute.kind == Dispute.Kind.CONFLICT:
        return keys.for_held(dispute.key, dispute.fingerprint)
    return dispute.key


def recorded_before(dispute: Dispute) -> Record | None:
    """The record that it became by a decision that was then reversed."""
    if not dispute.is_entry or dispute.version == 1:
        return None
    return (
        Record.objects.in_full().filter(id=keys.record_id(dispute.collector, key_of_record(dispute))).first()
    )


def shares_time(dispute: Dispute) -> bool:
    """A time left blank is only when it arrived, so within a minute or two of its record's it is that one."""
    if not dispute.record or dispute.content["collected_at"]:
        return False
    return abs(dispute.collected_at - dispute.record.collected_at) < once.LATE
