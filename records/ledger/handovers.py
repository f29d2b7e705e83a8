"""A collector hands in what they recorded, and someone else counts it and signs."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.jobs import jobs
from records.jobs.jobs import Work
from records.ledger import amendments, readings, two_people
from records.models import Dispute, Event, Handover, HandoverLine, Job, Record, Type
from records.models.records import UNSIGNED
from records.values import quantities
from records.values.content import fingerprint
from records.values.problems import Unreadable


class Line(NamedTuple):
    """A record as a sheet counts it. A sheet may have 100,000, so it is no model."""

    record_id: uuid.UUID
    version: int
    amount: int
    adjustment: bool = False
    live: bool = True


@dataclass(frozen=True)
class Sheet:
    """What signing now would cover."""

    lines: list[Line]
    disputes: list[Dispute]  # The open ones of this collector and type.

    @property
    def held(self) -> list[Dispute]:
        """Those that could change what is due. Signing over them takes a reason."""
        return [each for each in self.disputes if each.kind != Dispute.Kind.LOOKALIKE]

    @property
    def uncounted(self) -> list[Dispute]:
        """Those that hold a collection, which is in no total."""
        return [each for each in self.held if each.kind != Dispute.Kind.REPORTED]

    @cached_property
    def questioned(self) -> list[Dispute]:
        """Look-alikes and requests about a record that is in this total, as it stands."""
        here = {line.record_id for line in self.lines if line.live}
        return [each for each in self._about_records if each.record_id in here or each.twin_id in here]

    @property
    def elsewhere(self) -> list[Dispute]:
        """Look-alikes and requests about other records, such as those signed for before."""
        questioned = set(self.questioned)
        return [each for each in self._about_records if each not in questioned]

    @property
    def _about_records(self) -> list[Dispute]:
        kinds = (Dispute.Kind.LOOKALIKE, Dispute.Kind.REPORTED)
        return [each for each in self.disputes if each.kind in kinds]

    @property
    def recorded(self) -> int:
        return sum(line.amount for line in self.lines if not line.adjustment)

    @property
    def adjusted(self) -> int:
        return sum(line.amount for line in self.lines if line.adjustment)

    @property
    def expected(self) -> int:
        return self.recorded + self.adjusted

    @property
    def version(self) -> str:
        """Changes whenever anything on the sheet does."""
        parts = sorted(f"{line.record_id}.{line.version}" for line in self.lines)
        return fingerprint("sheet", "", {"lines": parts, "held": sorted(str(each.id) for each in self.held)})


def unsigned() -> QuerySet[Record]:
    return Record.objects.in_full().filter(UNSIGNED)


def sheet(collector: User, type: Type) -> Sheet:
    theirs = unsigned().filter(collector=collector).order_by("collected_at", "id")
    lines = [
        Line(record.id, record.version, owed[type.id], adjustment=True, live=record.live)
        for record, owed in adjustments(theirs.filter(handover=Record.Handover.CHANGED))
        if type.id in owed
    ]
    due = theirs.filter(handover=Record.Handover.DUE, type=type).exclude(status=Record.Status.VOID)
    lines += (Line(*row) for row in due.values_list("id", "version", "quantity"))
    pending = Dispute.objects.open().in_full().order_by("opened_at")
    relevant = list(
        pending.bearing_on(collector=collector, type=type) | pending.filter(collector=collector, type=None)
    )
    return Sheet(lines, relevant)


def adjustments(changed: QuerySet[Record]) -> Iterable[tuple[Record, dict[int, int]]]:
    """For each record, by type, how far it now is from what was signed for."""
    signed = defaultdict(list)
    for line in HandoverLine.objects.filter(record__in=changed.values("id")).select_related("handover"):
        signed[line.record_id].append(line)
    for record in changed:
        owed = Counter({record.type_id: record.counted})
        for line in signed[record.id]:
            owed[line.handover.type_id] -= line.amount
        # A change that moved no amount is still listed once, to be signed at its new version.
        current = {line.handover.type_id for line in signed[record.id] if line.version == record.version}
        yield (
            record,
            {id: amount for id, amount in owed.items() if amount or id == record.type_id not in current},
        )


def being_filed() -> list[int]:
    """The collectors whose last handover is not all written, so that nobody can yet tell what is due."""
    filing = Job.objects.unfinished().filter(kind=FILE.name)
    return [int(subject) for subject in filing.values_list("subject", flat=True)]


def sign(arrival: Arrival, collector: User, type: Type, *, version: str, counted: str, reason: str) -> Answer:
    """The records are not locked. One that changes from now on is adjusted on the next sheet."""
    earlier = Handover.objects.filter(collector=collector)

    def prepare() -> Work:
        act = two_people.allow(Act(arrival.actor, arrival.now, reason), collector.id)
        signed_before = earlier.count()
        if collector.id in being_filed():
            raise Stale
        now = sheet(collector, type)
        if now.version != version:
            raise Stale
        if not now.lines:
            raise Invalid({"": _("There is nothing to hand over.")})
        handover = Handover(
            id=jobs.id_for(arrival),  # Its job finds it by that.
            collector=collector,
            type=type,
            signed_by=arrival.actor,
            only_operator=act.only_operator,
            signed_at=arrival.now,
            expected=now.expected,
            counted=_read(counted, type, may_be_negative=now.expected < 0),
            held=len(now.held),
            reason=reason,
        )
        _require_explanation(handover, now)

        def decide() -> None:
            two_people.allow(act, collector.id)
            User.objects.select_for_update(no_key=True).get(pk=collector.pk)  # One signer at a time.
            if earlier.count() != signed_before:
                raise Stale
            handover.save(force_insert=True)

        return Work(FILE, now.lines, act, subject=str(collector.id), decide=decide)

    sent = {"version": version, "counted": quantities.normal_form(counted), "reason": reason}
    return jobs.once(arrival, fingerprint("handover", f"{collector.uuid} {type.code}", sent), prepare)


def _require_explanation(handover: Handover, sheet: Sheet) -> None:
    if handover.reason:
        readings.require_reason(handover.reason)
    elif handover.difference:
        text = _("The count differs from the records by %(difference)s. Say why.")
        difference = f"{quantities.shown(handover.difference)} {handover.type.unit}"
        raise Invalid({"reason": text % {"difference": difference}})
    elif sheet.uncounted:
        raise Invalid({"reason": _("Something is still held. Say why you are signing without it.")})
    elif sheet.held:
        raise Invalid({"reason": _("A request for a change is undecided. Say why you are signing first.")})


def _read(counted: str, type: Type, *, may_be_negative: bool) -> int:
    """Where adjustments outweigh what is new, the office gives back, and the count is below zero."""
    try:
        if may_be_negative and counted.startswith(("-", "\N{MINUS SIGN}")):
            return -quantities.read(counted[1:].strip(), type.decimals)
        return quantities.read(counted, type.decimals)
    except Unreadable as error:
        raise Invalid({"counted": str(error)}) from None


def _file(job: Job, items: list[list[Any]]) -> None:
    """Write these lines of a signed handover, and approve their records."""
    handover = Handover.objects.get(id=job.id)
    lines = {(id := uuid.UUID(text)): Line(id, *rest) for text, *rest in items}
    locked = Record.objects.in_full().select_for_update(of=["self"], no_key=True).filter(id__in=lines)
    records = list(locked.order_by("id"))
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
    owing = {record.id for record, owed in adjustments(adjusted) if owed}
    Record.objects.filter(id__in=same.keys() - owing).update(handover=Record.Handover.SIGNED)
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
