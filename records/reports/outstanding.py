"""What collectors have yet to hand over, and what they owe."""

from collections import Counter
from dataclasses import dataclass

from accounts.models import User
from records.ledger import handover_sheets, handovers
from records.models import Handover, Record, Type
from records.reports import totals

Pair = tuple[int, int]  # A collector's id and a type's.


@dataclass(frozen=True)
class Due:
    collector: User
    type: Type
    count: int
    expected: int
    owed: int  # From earlier handovers.

    @property
    def in_all(self) -> int:
        return self.expected + self.owed


def due() -> list[Due]:
    """Every collector and type that has something to hand over."""
    counts: Counter[Pair] = Counter()
    amounts: Counter[Pair] = Counter()
    filing = handovers.being_filed()
    unsigned = handover_sheets.unsigned().exclude(collector__in=filing)
    for total in totals.by_type(unsigned.filter(handover=Record.Handover.DUE), "collector"):
        counts[total.group, total.type.id], amounts[total.group, total.type.id] = total.count, total.quantity
    for record, gaps in handover_sheets.adjustments(unsigned.filter(handover=Record.Handover.CHANGED)):
        for type_id, amount in gaps.items():
            counts[record.collector_id, type_id] += 1
            amounts[record.collector_id, type_id] += amount
    listed = _listed(counts, amounts, Handover.objects.exclude(collector__in=filing).balances())
    return [each for each in listed if each.type.handover != Type.Handover.NONE]


def debts(collector: User | None = None) -> list[Due]:
    """Only what is owed."""
    signed = Handover.objects.filter(collector=collector) if collector else Handover.objects.all()
    return _listed(Counter(), Counter(), signed.balances())


def _listed(counts: Counter[Pair], amounts: Counter[Pair], owed: dict[Pair, int]) -> list[Due]:
    if not (pairs := counts.keys() | owed.keys()):
        return []
    people, types = User.objects.in_bulk({who for who, _ in pairs}), Type.objects.in_bulk()
    found = [
        Due(people[who], types[what], counts[who, what], amounts[who, what], owed.get((who, what), 0))
        for who, what in pairs
    ]
    return sorted(found, key=lambda each: (each.collector.label, each.type.name))
