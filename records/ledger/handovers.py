"""A collector hands in what they recorded, and someone else counts it and signs."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from accounts.models import User
from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.jobs import jobs
from records.jobs.jobs import Work
from records.ledger import amendments, handover_sheets, readings, two_people
from records.ledger.handover_sheets import Line, Sheet
from records.models import Event, Handover, HandoverLine, Job, Record, Type
from records.values import quantities
from records.values.content import fingerprint
from records.values.problems import Unreadable


def being_filed() -> list[int]:
    """The collectors whose last handover is not all written, so that nobody can yet tell what is due."""
    filing = Job.objects.unfinished().filter(kind=FILE.name)
    return [int(subject) for subject in filing.values_list("subject", flat=True)]


def sign(
    arrival: Arrival,
    collector: User,
    type: Type,
    *,
    version: str,
    counted: str,
    reason: str,
    until: datetime | None = None,
) -> Answer:
    """The records are not locked. One that changes from now on is adjusted on the next sheet."""

    def fill(handover: Handover) -> list[Line]:
        now = handover_sheets.sheet(collector, type, until)
        if now.version != version:
            raise Stale
        if now.is_empty:
            raise Invalid({"": _("There is nothing to hand over.")})
        handover.expected, handover.brought_forward = now.expected, now.brought_forward
        handover.held, handover.until = len(now.held), until
        handover.counted = _read("counted", counted, type, may_be_negative=min(now.expected, now.due) < 0)
        _require_explanation(handover, now)
        return now.lines

    sent = {"version": version, "counted": quantities.normal_form(counted), "reason": reason}
    return _add(arrival, "handover", collector, type, sent, fill)


def write_off(
    arrival: Arrival, collector: User, type: Type, *, seen: str, amount: str, reason: str
) -> Answer:
    """Up to the balance that was `seen`, whichever way it is owed."""

    def fill(handover: Handover) -> list[Line]:
        owed = handover.brought_forward = handover_sheets.balance(collector, type)
        if str(owed) != seen:
            raise Stale
        size = _read("amount", amount, type, may_be_negative=False)
        if not 0 < size <= abs(owed):
            most = quantities.with_unit(abs(owed), type.unit)
            raise Invalid({"amount": _("Type an amount above zero, up to %(most)s.") % {"most": most}})
        readings.require_reason(reason)
        handover.written_off = size if owed > 0 else -size
        return []

    sent = {"seen": seen, "amount": quantities.normal_form(amount), "reason": reason}
    return _add(arrival, "write off", collector, type, sent, fill)


def _add(
    arrival: Arrival,
    action: str,
    collector: User,
    type: Type,
    sent: dict[str, str],
    fill: Callable[[Handover], list[Line]],
) -> Answer:
    """A collector's handovers follow one another. `fill` gives the next its figures, and returns lines."""
    earlier = Handover.objects.filter(collector=collector)

    def prepare() -> Work:
        act = two_people.allow(Act(arrival.actor, arrival.now, sent["reason"]), collector.id)
        signed_before = earlier.count()
        if collector.id in being_filed():
            raise Stale
        handover = Handover(
            id=jobs.id_for(arrival),  # Its job finds it by that.
            collector=collector,
            type=type,
            signed_by=arrival.actor,
            only_operator=act.only_operator,
            signed_at=arrival.now,
            expected=0,
            counted=0,
            held=0,
            reason=act.reason,
        )
        lines = fill(handover)

        def decide() -> None:
            two_people.allow(act, collector.id)
            User.objects.select_for_update(no_key=True).get(pk=collector.pk)  # One signer at a time.
            # Locked, so that it does not stop carrying differences just as one becomes owed.
            way = Type.objects.select_for_update(no_key=True).get(pk=type.pk).handover
            if earlier.count() != signed_before or way != type.handover:
                raise Stale
            handover.save(force_insert=True)

        return Work(FILE, lines, act, subject=str(collector.id), decide=decide)

    return jobs.once(arrival, fingerprint(action, f"{collector.uuid} {type.code}", sent), prepare)


def _require_explanation(handover: Handover, sheet: Sheet) -> None:
    if handover.reason:
        readings.require_reason(handover.reason)
    elif handover.unexplained:
        text = _("The count differs from the records by %(difference)s. Say why.")
        difference = f"{quantities.shown(handover.unexplained)} {handover.type.unit}"
        raise Invalid({"reason": text % {"difference": difference}})
    elif sheet.uncounted:
        raise Invalid({"reason": _("Something is still held. Say why you are signing without it.")})
    elif sheet.held:
        raise Invalid({"reason": _("A request for a change is undecided. Say why you are signing first.")})


def _read(name: str, typed: str, type: Type, *, may_be_negative: bool) -> int:
    """Where adjustments outweigh what is new, the office gives back, and the count is below zero."""
    sign, size = quantities.split_sign(typed) if may_be_negative else (1, typed)
    try:
        return sign * quantities.read(size, type.decimals)
    except Unreadable as error:
        raise Invalid({name: str(error)}) from None


def _file(job: Job, items: list[list[Any]]) -> None:
    """Write these lines of a signed handover, and approve their records."""
    handover = Handover.objects.get(id=job.id)
    lines = {(id := uuid.UUID(text)): Line(id, *rest) for text, *rest in items}
    records = Record.objects.filter(id__in=lines).locked()
    changed = _changed_since(lines, records)
    same = {record.id: record for record in records if record.id not in changed}
    waiting = [
        each
        for each in same.values()
        if each.status == Record.Status.ACCEPTED and each.type_id == handover.type_id
    ]
    approving = replace(jobs.act_of(job), reason="Handover")  # Pages translate it for their reader.
    Event.objects.bulk_create(amendments.approve_all(waiting, approving, routine=True))
    HandoverLine.objects.bulk_create(
        HandoverLine(
            handover=handover,
            record_id=id,
            version=same.get(id, line).version,
            amount=line.amount,
            adjustment=line.adjustment,
        )
        for id, line in lines.items()
    )
    # One that was moved between types stays changed until both have been signed.
    adjusted = Record.objects.filter(id__in=[id for id in same if lines[id].adjustment])
    halfway = {record.id for record, gaps in handover_sheets.adjustments(adjusted) if gaps}
    Record.objects.filter(id__in=same.keys() - halfway).update(handover=Record.Handover.SIGNED)
    Record.objects.filter(id__in=changed).update(handover=Record.Handover.CHANGED)


def _changed_since(lines: dict[uuid.UUID, Line], records: list[Record]) -> set[uuid.UUID]:
    """Those that were corrected, voided or reinstated after the sheet was read. A merge moves no amount."""
    later = [record.id for record in records if record.version != lines[record.id].version]
    history = Event.objects.filter(record__in=later, routine=False)
    made = history.exclude(type="record.approved").values_list("record", "version")
    return {id for id, version in made if version and version > lines[id].version}


def _announce(job: Job) -> None:
    """Last, so that a program that hears of a handover has had all its approvals."""
    events.of_handover(Handover.objects.get(id=job.id), jobs.act_of(job)).save()


FILE = jobs.Kind(Job.Kind.HANDOVER, _file, size=200, then=_announce)
