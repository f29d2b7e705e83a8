"""Which rounds fall on which days, whose they are then, and their stops."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from records.models import Edition, Loan, Round, Source
from records.rounds import stops
from records.values import hours, times

ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class RoundDay:
    edition: Edition
    day: date
    collector: User  # The stand-in, if it is lent.

    @property
    def round(self) -> Round:
        return self.edition.round

    @property
    def lent(self) -> bool:
        return self.collector.id != self.edition.collector_id

    @property
    def hours(self) -> str:
        return f"{hours.clock(self.edition.opens)}–{hours.clock(self.edition.closes)}"

    @property
    def opens(self) -> datetime:
        return _clock(self.day, self.edition.opens)

    @property
    def closes(self) -> datetime:
        """The first moment outside its window."""
        return _clock(self.day, self.edition.closes)

    @property
    def made_too_late(self) -> bool:
        """It had closed before the round was made, so nobody could have worked it."""
        return bool(self.round.made_at and self.round.made_at >= self.closes)

    @cached_property
    def around(self) -> tuple[datetime, datetime]:
        """When an early or late visit may fall: on its day, or for a night round, nearer to this night."""
        opens, closes = self.edition.opens, self.edition.closes
        start = (opens + closes - hours.DAY) // 2 if closes > hours.DAY else 0
        return _clock(self.day, start), _clock(self.day, start + hours.DAY)

    def is_near(self, time: datetime) -> bool:
        return self.around[0] <= time < self.around[1]


def _clock(day: date, minutes: int) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min) + timedelta(minutes=minutes))


def between(
    first: date, last: date, *, collector: User | None = None, round: Round | None = None
) -> list[RoundDay]:
    """By day, then by opening time. A collector's include those lent to them, and not those lent away."""
    editions = Edition.objects.between(first, last).in_full()
    loans = Loan.objects.filter(day__range=(first, last))
    if collector:
        borrowed = loans.filter(collector=collector).values("round")
        editions = editions.filter(Q(collector=collector) | Q(round__in=borrowed))
    if round:
        editions = editions.filter(round=round)
    if not (found := list(editions.order_by("opens", "round__name"))):
        return []
    stand_ins = {(loan.round_id, loan.day): loan.collector for loan in loans.select_related("collector")}
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    everyones = [
        RoundDay(edition, day, stand_ins.get((edition.round_id, day), edition.collector))
        for day in days
        for edition in found
        if edition.falls_on(day)
    ]
    return [each for each in everyones if not collector or each.collector.id == collector.id]


def on(day: date, *, collector: User | None = None, round: Round | None = None) -> list[RoundDay]:
    return between(day, day, collector=collector, round=round)


def current(
    now: datetime,
    ahead: timedelta = timedelta(),
    *,
    collector: User | None = None,
    round: Round | None = None,
) -> list[RoundDay]:
    """From today on, with last night's while it is open."""
    today = timezone.localdate(now)
    days = between(today - ONE_DAY, today + ahead, collector=collector, round=round)
    return [each for each in days if each.day >= today or each.closes > now]


def closed_today(now: datetime, *, collector: User) -> list[RoundDay]:
    """Last night's too, in the order in which they closed."""
    today = timezone.localdate(now)
    days = between(today - ONE_DAY, today, collector=collector)
    closed = [each for each in days if times.start_of(today) < each.closes <= now]
    return sorted(closed, key=lambda each: each.closes)


def as_if_on(day: date, round: Round) -> RoundDay | None:
    """For paper from a day on which it did not fall: as it stood then, or else when it was first made."""
    if planned := on(day, round=round):
        return planned[0]
    editions = Edition.objects.filter(round=round).in_full().order_by("since")
    edition = editions.filter(since__lte=day).last() or editions.first()
    return RoundDay(edition, day, edition.collector) if edition else None


@dataclass(frozen=True)
class Call:
    """A stop with its source."""

    source: Source
    stop: stops.Planned

    @property
    def usual(self) -> int | None:
        return self.stop.usual

    def is_expected(self, day: date, *, today: date) -> bool:
        return self.stop.is_expected(day, today=today)


def calls(editions: Iterable[Edition]) -> dict[int, list[Call]]:
    """By each edition's id, in order."""
    planned = stops.of(edition.id for edition in editions)
    sources = {each.id: each for each in Source.objects.filter(id__in=set().union(*planned.values()))}
    return {id: [Call(sources[source], stop) for source, stop in its.items()] for id, its in planned.items()}
