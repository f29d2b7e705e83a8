"""Changing records. Each change names the version that the person saw, and makes the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db.models import Case, Value, When
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.ledger import lookalikes, ranges, readings, reassigned, slips, two_people
from records.models import Carryover, Event, Record, Source, Type
from records.values import fields, times
from records.values.content import Content, fingerprint
from records.values.fields import Values
from records.values.problems import Problem


class Action(StrEnum):
    APPROVE = "approve"
    CORRECT = "correct"
    VOID = "void"
    REINSTATE = "reinstate"

    def applies_to(self, record: Record) -> bool:
        if self is Action.APPROVE:
            return record.status == Record.Status.ACCEPTED
        return record.live != (self is Action.REINSTATE)


@dataclass(frozen=True)
class OneOf:
    """The versions that a program will accept in a record. None stands for any."""

    versions: frozenset[int] | None

    def __contains__(self, version: int) -> bool:
        return self.versions is None or version in self.versions

    def __str__(self) -> str:
        """It goes into a fingerprint, where one version reads as that number alone."""
        return "*" if self.versions is None else ",".join(map(str, sorted(self.versions)))


def act_on(
    arrival: Arrival,
    action: Action,
    seen: Mapping[UUID, int | OneOf],
    *,
    reason: str,
    edits: Mapping[str, str],
    objections: dict[str, str] | None = None,
    sure: str | None = None,
    ticked: bool = False,
) -> Answer:
    """Do this to exactly these records, all or none. A correction changes only the `edits` given.

    Records that were `ticked` in a list have no fields on screen but those edits.
    """

    def effect() -> Outcome:
        if objections:
            raise Invalid(objections)
        if reason or action is not Action.APPROVE:
            readings.require_reason(reason)
        records = [record for record in lock(seen) if action.applies_to(record)]
        versions = [record.version for record in records]
        amounts = {record: record.amount for record in records}
        for record in records:
            # Changing either of a flagged pair settles the look-alike, which is about both.
            twins = two_people.flagged_with(record) if action in (Action.CORRECT, Action.VOID) else []
            act = two_people.allow(Act(arrival.actor, arrival.now, reason), record.collector_id, *twins)
            try:
                _do(action, record, edits, act)
            except Invalid as refusal:
                if ticked and not refusal.errors.keys() & edits.keys():
                    raise _naming(record, refusal) from None
                raise
        if versions == [record.version for record in records]:
            raise Invalid({"": _("That would change nothing.")})
        ranges.ask([record.amount for record in records if record.amount != amounts[record]], sure)
        lookalikes.follow(seen, now=arrival.now)
        if len(seen) > 1:
            return Outcome()
        return Outcome(record_id=records[0].id, version=records[0].version)

    normal = Content.of(edits).normal_form()
    target = " ".join(sorted(f"{id}.{version}" for id, version in seen.items()))
    sent = {"reason": reason, "fields": {name: normal.get(name, "") for name in edits}}
    return once(arrival, fingerprint(action, target, sent), effect)


def _do(action: Action, record: Record, edits: Mapping[str, str], act: Act) -> None:
    if action is Action.CORRECT:
        content = content_of(record).but(**edits)
        correct(record, read_correction(record, content, now=act.now).values(), act)
    else:
        {Action.APPROVE: approve, Action.VOID: void, Action.REINSTATE: reinstate}[action](record, act)


def _naming(record: Record, refusal: Invalid) -> Invalid:
    if isinstance(refusal, slips.Taken):
        return refusal.with_no_field()
    text = _("The record %(receipt)s must be corrected on its own page: %(problem)s")
    return Invalid({"": text % {"receipt": record.receipt, "problem": refusal}})


def lock(seen: Mapping[UUID, int | OneOf]) -> list[Record]:
    """These records, if each is still at the version seen."""
    records = Record.objects.filter(id__in=seen).locked()
    if len(records) < len(seen) or not all(_is_at(record, seen[record.id]) for record in records):
        raise Stale
    return records


def _is_at(record: Record, version: int | OneOf) -> bool:
    return record.version in version if isinstance(version, OneOf) else record.version == version


def content_of(record: Record) -> Content:
    """The record as a form shows it."""
    return Content.of(fields.editable(fields.of(record)))


def rebased(record: Record, version: int, edited: Content) -> Content:
    """The record as it is now, with the edits made to an earlier version: so they undo nobody's."""
    if not (event := record.events.filter(version=version).first()):
        return edited
    shown = Content.of(fields.editable(values_then(event)))
    return content_of(record).but(**edited.edits_of(shown))


def read_correction(record: Record, content: Content, *, now: datetime) -> readings.Reading:
    if content["collected_at"] == times.editable(record.collected_at):
        # Left alone, so not parsed again: it would lose its seconds, or its side of a clock change.
        content = content.but(collected_at="")
    had = content_of(record).own()
    reading = readings.read(content, now=now, blank_time=record.collected_at, retired_ok=True)
    for name, problem in list(reading.errors.items()):
        if problem.code == "field-unknown" and content[name] == had.get(name):
            # It is of the type that the record is leaving, and stays in its history.
            del reading.errors[name]
    for field in record.type.fields if content["type"] == record.type.code else ():
        if field.required and field.name in had and not content[field.name]:
            reading.errors[field.name] = Problem("required").about(field.label)
    return reading


def values_then(event: Event) -> Values:
    then = fields.load(event.data)
    return then | {
        "type": Type.objects.get(code=then["type"]),
        "source": Source.objects.get(code=then["source"]),
    }


def values_before(record: Record, version: int) -> Values:
    """Not always those of the number before: a restore makes versions skip."""
    return values_then(record.events.filter(version__lt=version).latest("version"))


def correct(record: Record, values: Values, act: Act) -> None:
    """The new content has not been approved, so the record goes back to accepted."""
    if values != fields.of(record):
        _amend("corrected", record, act, status=Record.Status.ACCEPTED, corrected=True, **values)


def void(record: Record, act: Act) -> None:
    _amend("voided", record, act, status=Record.Status.VOID)


def reinstate(record: Record, act: Act, **changes: Any) -> None:
    reassigned.require_only(record.collector, record.key)
    _amend("reinstated", record, act, status=Record.Status.ACCEPTED, **changes)


def approve(record: Record, act: Act) -> None:
    Event.objects.bulk_create(approve_all([record], act))


def approve_all(records: list[Record], act: Act, **more: Any) -> list[Event]:
    """Approve records that the caller has locked, and return their unsaved events."""
    raise_versions(records, status=Record.Status.APPROVED)
    return [events.of_record("approved", record, act, **more) for record in records]


def raise_versions(records: list[Record], **changes: Any) -> None:
    """Change records that the caller has locked, here and in the database. Each then needs its event."""
    used = Carryover.used_versions()
    rows = Record.objects.filter(id__in=[record.id for record in records])
    rows.update(version=Greatest("version", used) + 1, **changes)
    for record in records:
        record.version = max(record.version, used) + 1
        for name, value in changes.items():
            setattr(record, name, value)


def _amend(verb: str, record: Record, act: Act, **changes: Any) -> None:
    as_seen = Record.objects.filter(id=record.id, version=record.version)
    former_source = record.source if changes.get("source", record.source) != record.source else None
    retyped = changes.get("type", record.type) != record.type
    version = max(record.version, Carryover.used_versions()) + 1
    changes |= {"version": version, "changed_at": act.now, "reason": act.reason}
    for name, value in changes.items():
        setattr(record, name, value)
    with slips.claimed_by(record):
        if not as_seen.update(handover=_handover_after(record, retyped=retyped), **changes):
            raise Stale
    events.of_record(verb, record, act, former_source=former_source).save()


def _handover_after(record: Record, *, retyped: bool) -> Case:
    """Decided in the statement, since a handover's lines are written without raising a version."""
    cases = [When(handover=Record.Handover.SIGNED, then=Value(Record.Handover.CHANGED))]
    if retyped and not record.imported_id and record.type.handover != Type.Handover.NONE:
        cases.append(When(handover=Record.Handover.NONE, then=Value(Record.Handover.DUE)))
    return Case(*cases, default="handover")
