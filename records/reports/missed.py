"""Who was missed: on one day, and several times running."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby

from django.db.models import Q
from django.utils import timezone

from records.models import Phone, Record, Source
from records.phones import contact
from records.rounds import schedule, states, stops
from records.rounds.coverage import Coverage, span
from records.rounds.schedule import RoundDay
from records.rounds.states import Progress
from records.sheets.writer import Export

SEVERAL = 3
LONGEST_RUN = 7  # A run is followed no further back, so that an old site costs no more than a new one.


def export(day: date, *, now: datetime) -> Export:
    def rows() -> Iterator[list[str]]:
        for progress in states.of(schedule.on(day), now=now):
            when = progress.when
            for visit in progress.left:
                yield [when.round.name, when.collector.username, visit.source.code, visit.source.name]

    return Export(f"missed-on-{day}", ["round", "collector", "source", "name"], rows())


def counts(first: date, last: date, *, now: datetime) -> list[tuple[date, int, datetime]]:
    """Each day that has missed stops, how many, and since when."""
    closed = [when for when in schedule.between(first, last) if when.closes <= now and not when.made_too_late]
    found = []
    for day, its in groupby(states.left(closed, now=now), key=lambda when: when.day):
        ends = [when.closes for when in its]
        found.append((day, len(ends), min(ends)))
    return found


@dataclass(frozen=True)
class Silence:
    """Why a collector's stops may have been done after all."""

    phone: Phone | None  # None if no phone of theirs has ever reported.


def silences(days: Sequence[RoundDay], *, now: datetime) -> dict[int, Silence]:
    """By each round's id."""
    known = set(Phone.objects.values_list("user", flat=True))
    doubted = {phone.user_id for phone in contact.in_doubt(now=now)}
    by_end: dict[datetime, dict[int, Phone]] = {}
    found = {}
    for when in days:
        collector, until = when.collector.id, min(when.closes, now)
        if when.opens > now:
            continue
        if collector not in known:
            found[when.round.id] = Silence(None)
        elif collector in doubted:
            if until not in by_end:
                by_end[until] = {phone.user_id: phone for phone in contact.in_doubt(now=now, until=until)}
            if phone := by_end[until].get(collector):
                found[when.round.id] = Silence(phone)
    return found


@dataclass
class Run:
    when: RoundDay
    source: Source
    times: int
    since: date

    @property
    def may_be_longer(self) -> bool:
        return self.times >= LONGEST_RUN


def runs(day: date, rounds: Sequence[Progress], *, now: datetime) -> list[Run]:
    """Of the day's stops that are left, those missed several times running, the longest first."""
    left = [(each.when, visit) for each in rounds for visit in each.left]
    reached = _visited(day, [each.when for each in rounds], {visit.source.id for _, visit in left})
    found = [
        Run(when, visit.source, int(visit.over), day)
        for when, visit in left
        if visit.source.id not in reached[when.round.id]
    ]
    going = defaultdict(list)
    for run in found:
        going[run.when.round.id].append(run)
    past = defaultdict(list)
    for when in (
        schedule.between(day - timedelta(weeks=LONGEST_RUN), day - timedelta(days=1)) if found else ()
    ):
        past[when.day].append(when)
    planned: dict[int, dict[int, stops.Planned]] = {}
    for earlier in sorted(past, reverse=True):
        if not (days := [when for when in past[earlier] if going[when.round.id] and when.closes <= now]):
            continue
        planned |= stops.of({when.edition.id for when in days} - planned.keys())
        visited = _visited(earlier, days, {run.source.id for when in days for run in going[when.round.id]})
        for when in days:
            expected = {source for source, stop in planned[when.edition.id].items() if not stop.resting}
            passed_over = expected - visited[when.round.id]
            again = [run for run in going[when.round.id] if run.source.id in passed_over]
            for run in again:
                run.times, run.since = run.times + 1, earlier
            going[when.round.id] = [run for run in again if not run.may_be_longer]
    return sorted((run for run in found if run.times >= SEVERAL), key=lambda run: -run.times)


def _visited(day: date, days: Sequence[RoundDay], sources: set[int]) -> dict[int, set[int]]:
    """Which of the sources each round reached. A visit outside its hours ends a run too."""
    if not days:
        return {}
    start, end = span(days)
    which = Q(collected_at__gte=start, collected_at__lt=end)
    if len(sources) <= stops.FEW_SOURCES:
        which &= Q(source__in=sources)
    seen = [
        (type, source, time)
        for rows in (Record.objects.live(), states.held_entries())
        for type, source, time in rows.filter(which).values_list("type", "source", "collected_at")
        if source in sources
    ]
    by_round, strays = defaultdict(set), defaultdict(list)
    if seen:
        last = timezone.localdate(max(time for _, _, time in seen))
        coverage = Coverage(day, last, {source for _, source, _ in seen})
        for type, source, time in seen:
            shifts = coverage.at(type, source, time)
            for shift in shifts:
                by_round[shift].add(source)
            if not shifts:
                strays[type].append((source, time))
    for when in days:
        its = strays[when.edition.type_id]
        by_round[when.round.id, day].update(source for source, time in its if when.is_near(time))
    return {when.round.id: by_round[when.round.id, day] for when in days}
