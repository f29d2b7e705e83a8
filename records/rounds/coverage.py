"""Which rounds a collection answers for. One that answers for none is a stray."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta

from django.db.models.functions import Coalesce
from django.utils import timezone

from records.models import Record, Stop
from records.rounds import schedule
from records.rounds.schedule import RoundDay
from records.rounds.states import FEW_SOURCES

Shift = tuple[int, date]  # A round's id, and its day.


class Coverage:
    """For what was collected from these sources, from the first day to the last."""

    def __init__(self, first: date, last: date, sources: Collection[int]) -> None:
        self._windows = defaultdict(list)
        self._days: dict[Shift, RoundDay] = {}
        for when in schedule.between(first - timedelta(days=1), last):  # A night round began the day before.
            self._windows[when.edition.id].append((when.opens, when.closes, (when.round.id, when.day)))
            self._days[when.round.id, when.day] = when
        stops = Stop.objects.filter(edition__in=self._windows).order_by()
        stops = stops.annotate(now_at=Coalesce("source__merged_into", "source"))
        if len(sources) <= FEW_SOURCES:
            stops = stops.filter(now_at__in=sources)
        self._editions = defaultdict(list)
        for edition, type, source in stops.values_list("edition", "edition__type", "now_at"):
            self._editions[type, source].append(edition)

    def at(self, type_id: int, source_id: int, time: datetime) -> set[Shift]:
        return {
            shift
            for edition in self._editions.get((type_id, source_id), ())
            for opens, closes, shift in self._windows[edition]
            if opens <= time < closes
        }

    def of(self, record: Record) -> set[Shift]:
        return self.at(record.type_id, record.source_id, record.collected_at)

    def rounds_of(self, record: Record) -> list[RoundDay]:
        return [self._days[shift] for shift in self.of(record)]


def span(days: Sequence[RoundDay]) -> tuple[datetime, datetime]:
    """All the time around these rounds."""
    return min(when.around[0] for when in days), max(when.around[1] for when in days)


def strays(days: Sequence[RoundDay], sources: Collection[int]) -> dict[tuple[int, int], list[Record]]:
    """The live records near one day's rounds that are in no round's hours, by type and source."""
    found: dict[tuple[int, int], list[Record]] = defaultdict(list)
    if not days:
        return found
    start, end = span(days)
    records = Record.objects.live().filter(source__in=sources, collected_at__gte=start, collected_at__lt=end)
    if listed := list(records.order_by("collected_at")):
        last = timezone.localdate(listed[-1].collected_at)
        coverage = Coverage(days[0].day, last, {record.source_id for record in listed})
        for record in listed:
            if not coverage.of(record):
                found[record.type_id, record.source_id].append(record)
    return found
