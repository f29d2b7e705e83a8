"""Which rounds a collection answers for. One that answers for none is a stray."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, timedelta
from operator import itemgetter

from django.utils import timezone

from records.models import Record
from records.rounds import schedule, stops
from records.rounds.schedule import RoundDay

Shift = tuple[int, date]  # A round's id, and its day.


class Coverage:
    """For what was collected from the first day to the last: from these sources, or from any."""

    def __init__(self, first: date, last: date, sources: Collection[int] | None = None) -> None:
        days = schedule.between(first - timedelta(days=1), last)  # A night round began the day before.
        self.days: dict[Shift, RoundDay] = {(when.round.id, when.day): when for when in days}
        self.stops = stops.of({when.edition.id for when in days}, sources)
        self._windows = defaultdict(list)  # Each edition's, in order. They never overlap.
        for shift, when in self.days.items():
            if self.stops[when.edition.id]:
                # In UTC, as records' times are: those of two zones are slow to compare.
                opens, closes = when.opens.astimezone(UTC), when.closes.astimezone(UTC)
                self._windows[when.edition].append((opens, closes, shift))
        self._at_stop = defaultdict(list)
        for edition, windows in self._windows.items():
            for source in self.stops[edition.id]:
                self._at_stop[edition.type_id, source].append(windows)

    def at(self, type_id: int, source_id: int, time: datetime) -> set[Shift]:
        found = set()
        for windows in self._at_stop.get((type_id, source_id), ()):
            if opened := bisect_right(windows, time, key=itemgetter(0)):
                _opens, closes, shift = windows[opened - 1]
                if time < closes:
                    found.add(shift)
        return found

    def of(self, record: Record) -> set[Shift]:
        return self.at(record.type_id, record.source_id, record.collected_at)

    def rounds_of(self, record: Record) -> list[RoundDay]:
        return [self.days[shift] for shift in self.of(record)]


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
