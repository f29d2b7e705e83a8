"""What collectors have yet to hand over."""

from collections import Counter
from dataclasses import dataclass

from accounts.models import User
from records.ledger import handovers
from records.models import Record, Type
from records.reports import totals


@dataclass(frozen=True)
class Due:
    collector: User
    type: Type
    count: int
    expected: int


def due() -> list[Due]:
    """Every collector and type that has something to hand over."""
    counts: Counter[tuple[int, int]] = Counter()
    amounts: Counter[tuple[int, int]] = Counter()
    unsigned = handovers.unsigned().exclude(collector__in=handovers.being_filed())
    for total in totals.by_type(unsigned.filter(handover=Record.Handover.DUE), "collector"):
        counts[total.group, total.type.id], amounts[total.group, total.type.id] = total.count, total.quantity
    for record, owed in handovers.adjustments(unsigned.filter(handover=Record.Handover.CHANGED)):
        for type_id, amount in owed.items():
            counts[record.collector_id, type_id] += 1
            amounts[record.collector_id, type_id] += amount
    people, types = User.objects.in_bulk({who for who, _ in counts}), Type.objects.in_bulk()
    found = [
        Due(people[who], types[what], count, amounts[who, what]) for (who, what), count in counts.items()
    ]
    return sorted(found, key=lambda each: (each.collector.label, each.type.name))
