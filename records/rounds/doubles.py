"""A dead phone may come back after its sheet was typed. Its entries for those stops are look-alikes.

The worker finds them as it follows the events, so a save pays nothing.
"""

from collections import defaultdict
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from records.ledger import lookalikes, paper, twins
from records.ledger.twins import LONGEST_DAY, Pair
from records.models import Dispute, Record
from records.rounds.coverage import Coverage


def flag_lookalikes(*, now: datetime) -> bool:
    """The worker's pass. True if there is more."""
    return lookalikes.flag(now=now, review=_review)


def _review(changed: set[UUID], pairs: list[Pair]) -> list[Pair]:
    """Add late entries. Take out a morning's row and an evening's record that only share an amount."""
    if not (records := _beside_rows(changed)):
        return pairs
    days = [timezone.localdate(record.collected_at) for record in records.values()]
    coverage = Coverage(min(days), max(days), {record.source_id for record in records.values()})

    def in_different_rounds(one: Record | None, other: Record | None) -> bool:
        if not (one and other and (paper.is_row(one) or paper.is_row(other))):
            return False
        its, others = coverage.of(one), coverage.of(other)
        return bool(its and others and not its & others)

    kept = [pair for pair in pairs if not in_different_rounds(*map(records.get, pair))]
    by_source = defaultdict(list)
    for record in records.values():
        by_source[record.source_id].append(record)
    late = [
        (entry, row)
        for its in by_source.values()
        for row in filter(paper.is_row, its)
        for entry in its
        if changed & {entry.id, row.id} and paper.may_repeat(entry, row) and _one_stop(entry, row, coverage)
    ]
    personal = [(entry.id, row.id) for entry, row in late if not row.source.shared]
    shared = [(entry, row) for entry, row in late if row.source.shared]
    return kept + _not_yet_asked(personal, kept) + _one_for_each_row(shared)


def _beside_rows(changed: set[UUID]) -> dict[UUID, Record]:
    """The rows of sheets near these records, and all else from their sources at about that time."""
    comparable = Record.objects.live().filter(imported=None, quantity__gt=0)
    sources_by_day = defaultdict(set)
    for source, time in comparable.filter(id__in=changed).values_list("source", "collected_at"):
        sources_by_day[time.replace(hour=0, minute=0, second=0, microsecond=0)].add(source)
    found: dict[UUID, Record] = {}
    for start, sources in sources_by_day.items():
        near = comparable.filter(
            collected_at__range=(start - LONGEST_DAY, start + timedelta(days=1) + LONGEST_DAY)
        )
        rows = near.filter(source__in=sources, key__startswith=paper.ROW)
        if on_paper := set(rows.values_list("source", flat=True)):
            found |= near.filter(source__in=on_paper).select_related("source").in_bulk()
    return found


def _one_stop(entry: Record, row: Record, coverage: Coverage) -> bool:
    its, rows = coverage.of(entry), coverage.of(row)
    if its and rows:
        return bool(its & rows)
    if rows:
        return any(when.is_near(entry.collected_at) for when in coverage.rounds_of(row))
    return timezone.localdate(entry.collected_at) == timezone.localdate(row.collected_at)


def _one_for_each_row(late: list[tuple[Record, Record]]) -> list[Pair]:
    """A shared source has many entries. A row may be of one that its own collector had made by then."""
    own = [
        (entry, row)
        for entry, row in late
        if entry.collector_id == row.collector_id and entry.collected_at <= row.received_at
    ]
    if not own:
        return []
    flags = Dispute.objects.flags_on({record.id for pair in own for record in pair})
    asked, found = {id for pair in flags.values_list("record", "twin") for id in pair}, []
    for entry, row in sorted(own, key=lambda pair: abs(pair[0].quantity - pair[1].quantity)):
        if not asked & {entry.id, row.id}:
            asked |= {entry.id, row.id}
            found.append((entry.id, row.id))
    return found


def _not_yet_asked(late: list[Pair], pairs: list[Pair]) -> list[Pair]:
    if not late:
        return []
    involved = {id for pair in late for id in pair}
    flags = Dispute.objects.flags_on(involved).values_list("record", "twin", "state")
    waiting = [(record, twin) for record, twin, state in flags if state == Dispute.State.OPEN]
    asked = {frozenset(pair) for pair in pairs + waiting + twins.judged_real(involved)}
    return [pair for pair in late if frozenset(pair) not in asked]
