"""What became of each stop. It is worked out from the records, and never stored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from records.models import Dispute, Record, Source
from records.rounds import schedule
from records.rounds.schedule import RoundDay

FEW_SOURCES = 1000  # Up to so many are looked up by source. For more, it is quicker to read the whole day.


class State(TextChoices):
    DONE = "done", _("Done")
    NOTHING = "nothing", _("Nothing today")
    HELD = "held", _("Under review")
    MISSED = "missed", _("Missed")
    DUE = "due", _("To do")


@dataclass(frozen=True)
class Visit:
    source: Source
    usual: int | None
    records: list[Record]  # The live ones in the window, by anyone, in order of time.
    held: list[Dispute]
    over: bool  # The window has closed.

    @property
    def quantity(self) -> int:
        return sum(record.quantity for record in self.records)

    @property
    def state(self) -> State:
        if self.records:
            return State.DONE if self.quantity else State.NOTHING
        if self.held:
            return State.HELD
        return State.MISSED if self.over else State.DUE

    @property
    def accounted_for(self) -> bool:
        return bool(self.records or self.held)


@dataclass(frozen=True)
class Progress:
    when: RoundDay
    visits: list[Visit]

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(visit.state for visit in self.visits)

    @property
    def left(self) -> list[Visit]:
        return [visit for visit in self.visits if not visit.accounted_for]

    @property
    def accounted_for(self) -> int:
        return len(self.visits) - len(self.left)

    @property
    def quantity(self) -> int:
        return sum(visit.quantity for visit in self.visits)


def held_entries() -> QuerySet[Dispute]:
    return Dispute.objects.open().holding().exclude(kind=Dispute.Kind.REPORTED)


def of(days: Sequence[RoundDay], *, now: datetime) -> list[Progress]:
    """In three statements, however many there are."""
    if not days:
        return []
    calls = schedule.calls(each.edition for each in days)
    sources = {call.source.id for its in calls.values() for call in its}
    records, held = (_by_stop(rows, days, sources) for rows in (Record.objects.live(), held_entries()))
    found = []
    for when in days:
        opens, closes, visits = when.opens, when.closes, []
        for call in calls[when.edition.id]:
            stop = when.edition.type_id, call.source.id
            its, its_held = (
                [row for row in rows[stop] if opens <= row.collected_at < closes] for rows in (records, held)
            )
            if its or its_held or call.is_expected(when.day, today=timezone.localdate(now)):
                visits.append(Visit(call.source, call.usual, its, its_held, over=closes <= now))
        found.append(Progress(when, visits))
    return found


def _by_stop(rows: QuerySet, days: Sequence[RoundDay], sources: set[int]) -> dict[tuple[int, int], list[Any]]:
    rows = rows.filter(
        type__in={each.edition.type_id for each in days},
        collected_at__gte=min(each.opens for each in days),
        collected_at__lt=max(each.closes for each in days),
    )
    if len(sources) <= FEW_SOURCES:
        rows = rows.filter(source__in=sources)
    found = defaultdict(list)
    for row in rows.order_by("collected_at"):
        found[row.type_id, row.source_id].append(row)
    return found
