"""Which rounds a collection answers for. One that answers for none is a stray."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta

from django.db.models.functions import Coalesce

from records.models import Record, Stop
from records.rounds import schedule
from records.rounds.states import FEW_SOURCES
from records.values import times

Shift = tuple[int, date]  # A round's id, and its day.


class Coverage:
    """For what was collected from these sources, from the first day to the last."""

    def __init__(self, first: date, last: date, sources: Collection[int]) -> None:
        self._windows = defaultdict(list)
        for when in schedule.between(first - timedelta(days=1), last):  # A night round began the day before.
            self._windows[when.edition.id].append((when.opens, when.closes, (when.round.id, when.day)))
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


def strays(day: date, sources: Collection[int]) -> dict[tuple[int, int], list[Record]]:
    """The day's live records from these sources that are in no round's hours, by type and source."""
    records = Record.objects.live().filter(
        source__in=sources, collected_at__gte=times.start_of(day), collected_at__lt=times.end_of(day)
    )
    found = defaultdict(list)
    if listed := list(records.order_by("collected_at")):
        coverage = Coverage(day, day, {record.source_id for record in listed})
        for record in listed:
            if not coverage.of(record):
                found[record.type_id, record.source_id].append(record)
    return found
