"""What became of each stop. It is worked out from the records, and never stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from records.models import Dispute, Record, Source
from records.rounds import stops
from records.rounds.schedule import RoundDay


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
    """In four statements, however many there are."""
    visited = list(_visited(days, Record.objects.live(), held_entries(), now))
    sources = {each.id: each for each in Source.objects.filter(id__in={id for _, id, *_ in visited})}
    found = {when: Progress(when, []) for when in days}
    for when, its in groupby(visited, key=itemgetter(0)):
        over = when.closes <= now
        found[when].visits.extend(
            Visit(sources[id], usual, records, held, over) for _, id, usual, records, held in its
        )
    return list(found.values())


def left(days: Sequence[RoundDay], *, now: datetime) -> Iterator[RoundDay]:
    """Its round, for each stop that is not accounted for. It makes no models, so it is quick."""
    columns = ("type_id", "source_id", "collected_at")
    records, held = (
        rows.values_list(*columns, named=True) for rows in (Record.objects.live(), held_entries())
    )
    return (when for when, _source, _usual, *rows in _visited(days, records, held, now) if not any(rows))


def _visited(
    days: Sequence[RoundDay], records: QuerySet, held: QuerySet, now: datetime
) -> Iterator[tuple[RoundDay, int, int | None, list[Any], list[Any]]]:
    """Each stop that was expected or visited: its round, source's id, usual amount, records and held."""
    if not days:
        return
    planned, today = stops.of(each.edition.id for each in days), timezone.localdate(now)
    sources = set().union(*planned.values())
    both = [_by_stop(rows, days, sources) for rows in (records, held)]
    for when in days:
        opens, closes, type_id = when.opens, when.closes, when.edition.type_id
        for source_id, stop in planned[when.edition.id].items():
            its, its_held = (
                [row for row in rows[type_id, source_id] if opens <= row.collected_at < closes]
                for rows in both
            )
            if its or its_held or stop.is_expected(when.day, today=today):
                yield when, source_id, stop.usual, its, its_held


def _by_stop(rows: QuerySet, days: Sequence[RoundDay], sources: set[int]) -> dict[tuple[int, int], list[Any]]:
    rows = rows.filter(
        type__in={each.edition.type_id for each in days},
        collected_at__gte=min(each.opens for each in days),
        collected_at__lt=max(each.closes for each in days),
    )
    if len(sources) <= stops.FEW_SOURCES:
        rows = rows.filter(source__in=sources)
    found = defaultdict(list)
    for row in rows.order_by("collected_at"):
        found[row.type_id, row.source_id].append(row)
    return found
