"""What a submission comes to. Nothing here reads or writes the database."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from accounts.models import User
from records.catalog.lookup import Known
from records.db import rows as db_rows
from records.guard.answers import Invalid, Outcome
from records.guard.spend import Plan
from records.guard.tokens import Claim
from records.history import events
from records.history.events import Act
from records.ledger import disputes, ranges, readings, slips
from records.ledger.readings import Reading
from records.models import Dispute, Event, Import, Record, Type, circumstances
from records.values import keys
from records.values.content import UNLISTED, Content
from records.values.fields import Values
from records.values.places import Place
from records.values.problems import Problem


@dataclass(frozen=True, eq=False)
class Submission(Claim):
    content: Content
    # Set if it was queued. Nobody is there to mend it then, so what is not valid is held.
    saved_at: datetime | None = None
    # Reasons to hold it even if it is valid.
    doubts: list[Problem] = field(default_factory=list)
    # What the channel found wrong, by field.
    objections: dict[str, str] = field(default_factory=dict)
    # From a channel that can ask about an implausible quantity: what was confirmed, if anything.
    sure: str | None = None
    # These travel outside the fingerprint.
    place: Place | None = None
    photo_taken: bool = False
    imported: Import | None = None

    def circumstances(self) -> dict[str, Any]:
        # With no typed time, the record's own is when it was saved. A clock in doubt says nothing.
        saved_at = self.saved_at if self.content["collected_at"] and not self.doubts else None
        return circumstances.columns(
            self.place,
            photo_taken=self.photo_taken,
            saved_at=saved_at,
            imported_id=self.imported.id if self.imported else None,
        )

    @property
    def act(self) -> Act:
        """An import is not the collector's doing."""
        return Act(self.imported.made_by if self.imported else self.arrival.actor, self.arrival.now)


def first(submission: Submission, known: Known, holder: Record | None = None) -> Plan:
    """For an unspent key, or Invalid. `holder` is the live record that has its slip number."""
    arrival, reading = submission.arrival, _read(submission, known)
    causes = [*reading.errors.values(), *submission.doubts]
    only_unlisted = [*reading.errors, *submission.objections] == [UNLISTED]
    if (submission.saved_at and causes) or only_unlisted:
        return _hold(submission, Dispute.Kind.INVALID, reading, causes=causes)
    reading.errors.pop(UNLISTED, None)
    if errors := reading.errors | submission.objections:
        raise Invalid(errors)
    values = reading.values()
    ranges.ask([(values["type"], values["quantity"])], submission.sure)
    if holder and slips.is_same(holder, values):
        return _retyped(submission, holder, values["note"])
    if holder:
        return _hold(submission, Dispute.Kind.REFERENCE, reading, record_id=holder.id)
    more = submission.circumstances() | {"entered_by": arrival.on_behalf_by}
    rows = new_record(values, submission.act, collector=arrival.user, key=arrival.key, **more)
    return Plan(submission, outcome_of(rows[0]), rows)


def conflict(submission: Submission, known: Known, record_id: UUID | None) -> Plan:
    """For a key that was spent on other content, which made this record."""
    reading = _read(submission, known)
    return _hold(submission, Dispute.Kind.CONFLICT, reading, causes=submission.doubts, record_id=record_id)


def new_record(values: Values, act: Act, *, collector: User, key: str, **more: Any) -> tuple[Record, Event]:
    """The only place where a record is made. It is stored with its event, or not at all."""
    record = db_rows.new(
        Record,
        id=keys.record_id(collector, key),
        key=key,
        receipt=keys.receipt(key),
        collector=collector,
        received_at=act.now,
        **values,
        **more,
    )
    if record.imported_id or record.type.handover == Type.Handover.NONE:
        record.handover = Record.Handover.NONE
    routine = act.actor == collector or bool(record.imported_id and not act.dispute)
    return record, events.of_new_record(record, act, routine=routine)


def outcome_of(record: Record) -> Outcome:
    return Outcome(record.get_absolute_url(), record.id)


def _read(submission: Submission, known: Known) -> Reading:
    now = submission.arrival.now
    past = bool(submission.imported)
    return readings.read(
        submission.content, now=now, blank_time=submission.saved_at, retired_ok=past, known=known
    )


def _hold(
    submission: Submission,
    kind: Dispute.Kind,
    reading: Reading,
    *,
    causes: Sequence[Problem] = (),
    record_id: UUID | None = None,
) -> Plan:
    more = disputes.because(causes) | submission.circumstances()
    dispute = disputes.holding(reading, kind, record_id=record_id, **more)
    rows = disputes.opened(dispute, submission.arrival, submission.act)
    return Plan(submission, disputes.outcome_of(dispute), rows)


def _retyped(submission: Submission, record: Record, note: str) -> Plan:
    """It changes nothing, but a new note on it must not be lost."""
    act = replace(submission.act, reason=note)
    noted = [events.of_record("noted", record, act, version=None)] if note and note != record.note else []
    return Plan(submission, outcome_of(record), noted)
