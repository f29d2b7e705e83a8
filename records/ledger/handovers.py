"""A collector hands in what they recorded, and someone else counts it and signs."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from records.db import keyset
from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.ledger import amendments, readings, two_people
from records.models import Dispute, Event, Handover, HandoverLine, Record, Type
from records.models.records import UNSIGNED
from records.values import quantities
from records.values.content import fingerprint
from records.values.problems import Unreadable


@dataclass(frozen=True)
class Sheet:
    """What signing now would cover."""

    lines: list[HandoverLine]
    disputes: list[Dispute]  # The open ones of this collector and type.

    @property
    def held(self) -> list[Dispute]:
        """Those that could change what is due. Signing over them takes a reason."""
        return [each for each in self.disputes if each.kind != Dispute.Kind.LOOKALIKE]

    @property
    def uncounted(self) -> list[Dispute]:
        """Those that hold a collection, which is in no total."""
        return [each for each in self.held if each.kind != Dispute.Kind.REPORTED]

    @property
    def questioned(self) -> list[Dispute]:
        """Look-alikes and requests about a record that is in this total, as it stands."""
        here = {line.record_id for line in self.lines if line.record.live}
        return [each for each in self._about_records if here & {each.record_id, each.twin_id}]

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


def sheet(collector: User, type: Type, *, lock: bool = False) -> Sheet:
    theirs = unsigned().filter(collector=collector).order_by("id")
    if lock:
        theirs = theirs.select_for_update(of=["self"], no_key=True)
    due = theirs.filter(handover=Record.Handover.DUE, type=type).exclude(status=Record.Status.VOID)
    lines = [
        HandoverLine(record=each, version=each.version, amount=each.quantity, adjustment=False)
        for each in due
    ]
    for record, owed in adjustments(theirs.filter(handover=Record.Handover.CHANGED)):
        if type.id in owed:
            lines.append(
                HandoverLine(record=record, version=record.version, amount=owed[type.id], adjustment=True)
            )
    lines.sort(key=lambda line: (not line.adjustment, line.record.collected_at))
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


def id_for(arrival: Arrival) -> uuid.UUID:
    return uuid.uuid5(arrival.user.uuid, f"handover {arrival.key}")


def sign(arrival: Arrival, collector: User, type: Type, *, version: str, counted: str, reason: str) -> Answer:
    def effect() -> Outcome:
        act = two_people.allow(Act(arrival.actor, arrival.now, reason), collector.id)
        User.objects.select_for_update(no_key=True).get(pk=collector.pk)  # One signer at a time.
        now = sheet(collector, type, lock=True)
        if now.version != version:
            raise Stale
        if not now.lines:
            raise Invalid({"": _("There is nothing to hand over.")})
        handover = Handover(
            id=id_for(arrival),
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
        if reason:
            readings.require_reason(reason)
        elif handover.difference:
            text = _("The count differs from the records by %(difference)s. Say why.")
            raise Invalid(
                {"reason": text % {"difference": f"{quantities.shown(handover.difference)} {type.unit}"}}
            )
        elif now.uncounted:
            raise Invalid({"reason": _("Something is still held. Say why you are signing without it.")})
        elif now.held:
            raise Invalid(
                {"reason": _("A request for a change is undecided. Say why you are signing first.")}
            )
        _freeze(handover, now.lines, act)
        return Outcome()

    sent = {"version": version, "counted": quantities.normal_form(counted), "reason": reason}
    return once(arrival, fingerprint("handover", f"{collector.uuid} {type.code}", sent), effect)


def _read(counted: str, type: Type, *, may_be_negative: bool) -> int:
    """Where adjustments outweigh what is new, the office gives back, and the count is below zero."""
    try:
        if may_be_negative and counted.startswith(("-", "\N{MINUS SIGN}")):
            return -quantities.read(counted[1:].strip(), type.decimals)
        return quantities.read(counted, type.decimals)
    except Unreadable as error:
        raise Invalid({"counted": str(error)}) from None


def _freeze(handover: Handover, lines: list[HandoverLine], act: Act) -> None:
    handover.save(force_insert=True)
    approving = replace(act, reason="Handover")  # Pages translate it for their reader.
    for start in range(0, len(lines), keyset.BATCH):
        part = lines[start : start + keyset.BATCH]
        records = [line.record for line in part]
        waiting = [
            each for each in records if each.status == Record.Status.ACCEPTED and each.type == handover.type
        ]
        Event.objects.bulk_create(amendments.approve_all(waiting, approving, routine=True))
        for line in part:
            line.handover, line.version = handover, line.record.version
        HandoverLine.objects.bulk_create(part)
        # One that was moved between types stays changed until both have been signed.
        adjusted = Record.objects.filter(id__in=[line.record_id for line in part if line.adjustment])
        owing = {record.id for record, owed in adjustments(adjusted) if owed}
        Record.objects.filter(id__in={each.id for each in records} - owing).update(
            handover=Record.Handover.SIGNED
        )
    events.of_handover(handover, act).save()
