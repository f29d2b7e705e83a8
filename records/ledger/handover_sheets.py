"""What a collector has yet to hand over."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet

from accounts.models import User
from records.ledger import frozen
from records.models import Dispute, Handover, HandoverLine, Record, Type
from records.models.records import UNSIGNED
from records.values.content import fingerprint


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
    until: datetime | None = None
    brought_forward: int | None = None  # None, unless the type's differences are owed.

    @property
    def held(self) -> list[Dispute]:
        """Those that could change what is due. Signing over them takes a reason."""
        return [each for each in self.disputes if each.kind != Dispute.Kind.LOOKALIKE]

    @property
    def uncounted(self) -> list[Dispute]:
        """Those that hold a collection, which is in no total."""
        return [each for each in self.disputes if each.is_entry]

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
        return [each for each in self.disputes if not each.is_entry]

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
    def due(self) -> int:
        return self.expected + (self.brought_forward or 0)

    @property
    def is_empty(self) -> bool:
        return not self.lines and not self.brought_forward

    @property
    def version(self) -> str:
        """Changes whenever anything on the sheet does."""
        parts = sorted(f"{line.record_id}.{line.version}" for line in self.lines)
        held = sorted(str(each.id) for each in self.held)
        return fingerprint("sheet", "", {"lines": parts, "held": held, "owed": str(self.brought_forward)})


def unsigned() -> QuerySet[Record]:
    return Record.objects.in_full().filter(UNSIGNED)


def sheet(collector: User, type: Type, until: datetime | None = None) -> Sheet:
    """What was collected before `until`, and every adjustment."""
    if type.handover == Type.Handover.NONE:
        return Sheet([], [])
    theirs = unsigned().filter(collector=collector).order_by("collected_at", "id")
    lines = [
        Line(record.id, record.version, gaps[type.id], adjustment=True, live=record.live)
        for record, gaps in adjustments(theirs.filter(handover=Record.Handover.CHANGED))
        if type.id in gaps
    ]
    due = theirs.filter(handover=Record.Handover.DUE, type=type).exclude(status=Record.Status.VOID)
    if until:
        due = due.filter(collected_at__lt=until)
    lines += (Line(*row) for row in due.values_list("id", "version", "quantity"))
    pending = Dispute.objects.open().in_full().order_by("opened_at")
    its = pending.bearing_on(collector=collector, type=type) | pending.filter(collector=collector, type=None)
    relevant = [each for each in its if not (until and each.is_entry and each.collected_at >= until)]
    owed = balance(collector, type) if type.handover == Type.Handover.OWED else None
    return Sheet(lines, relevant, until, owed)


def balance(collector: User, type: Type) -> int:
    return sum(Handover.objects.filter(collector=collector, type=type).balances().values())


def adjustments(changed: QuerySet[Record]) -> Iterable[tuple[Record, dict[int, int]]]:
    """For each record, by type, how far it now is from what was signed for."""
    signed = defaultdict(list)
    for line in HandoverLine.objects.filter(record__in=changed.values("id")).select_related("handover"):
        signed[line.record_id].append(line)
    for record in changed:
        lines = signed[record.id]
        gaps = frozen.gaps(
            {record.type_id: (record.counted,)}, ((line.handover.type_id, (line.amount,)) for line in lines)
        )
        # A change that moved no amount is still listed once, to be signed at its new version.
        if record.type_id not in {line.handover.type_id for line in lines if line.version == record.version}:
            gaps.setdefault(record.type_id, (0,))
        yield record, {type_id: amount for type_id, (amount,) in gaps.items()}
