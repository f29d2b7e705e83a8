"""Each type's month, day by day, beside the month before. It reads those two months and no more."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Case, Expression, Min, QuerySet, Value, When
from django.utils import timezone

from records.models import Record, Type
from records.reports import totals
from records.values import times


@dataclass(frozen=True)
class Month:
    first: date

    @classmethod
    def of(cls, day: date) -> "Month":
        return cls(day.replace(day=1))

    @property
    def before(self) -> "Month":
        return Month.of(self.first - timedelta(days=1))

    @property
    def after(self) -> "Month":
        return Month.of(self.first + timedelta(days=31))

    @property
    def last(self) -> date:
        return self.after.first - timedelta(days=1)

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(days=n) for n in range(self.last.day)]


@dataclass(frozen=True)
class Trend:
    type: Type
    days: list[int]  # The quantity on each day of the month that has begun.
    days_before: list[int]
    # The days of the month that are compared: those that both have, since the site's first record.
    first_compared: int
    last_compared: int
    not_yet: int  # What came later on the last of those days than today has got.

    @property
    def quantity(self) -> int:
        return sum(self.days)

    @property
    def quantity_before(self) -> int:
        return sum(self.days_before)

    @property
    def by_then(self) -> int:
        """The month before, as far as it is compared."""
        return self._compared(self.days_before) - self.not_yet

    @property
    def change(self) -> int | None:
        """In whole per cent, over the same days."""
        if self.by_then <= 0:
            return None
        return round(100 * (self._compared(self.days) - self.by_then) / self.by_then)

    def _compared(self, days: list[int]) -> int:
        return sum(days[self.first_compared - 1 : self.last_compared])


def trends(month: Month, *, now: datetime) -> list[Trend]:
    """For a month that has begun. A morning is compared with a morning, and not with a whole day."""
    local = timezone.localtime(now)
    days, before = [day for day in month.days if day <= local.date()], month.before.days
    compared = min(len(days), len(before))
    began = timezone.localdate(Record.objects.aggregate(first=Min("collected_at"))["first"] or now)
    quantities: dict[Type, dict[date, int]] = defaultdict(dict)
    both = _between(times.start_of(before[0]), times.end_of(days[-1]))
    for total in totals.by_type(both.annotate(day=day_among([*before, *days], "collected_at")), "day"):
        quantities[total.type][total.group] = total.quantity
    not_yet = {}
    if days[compared - 1] == local.date():
        same_day = before[compared - 1]
        same_time = timezone.make_aware(datetime.combine(same_day, local.time()))
        later = totals.by_type(_between(same_time, times.end_of(same_day)))
        not_yet = {total.type: total.quantity for total in later}
    return [
        Trend(
            type,
            [its.get(day, 0) for day in days],
            [its.get(day, 0) for day in before],
            began.day if began in before else 1,
            compared,
            not_yet.get(type, 0),
        )
        for type, its in quantities.items()
    ]


def on(day: date) -> list[totals.Total]:
    return totals.by_type(_between(times.start_of(day), times.end_of(day)))


def _between(start: datetime, end: datetime) -> QuerySet[Record]:
    return Record.objects.filter(collected_at__gte=start, collected_at__lt=end)


def day_among(days: list[date], field: str) -> Expression:
    """Which of these days, in order, a time falls on. SQLite would call back into Python to truncate each."""
    if len(days) == 1:
        return Value(days[0])
    earlier, later = days[: len(days) // 2], days[len(days) // 2 :]
    return Case(
        When(**{f"{field}__lt": times.start_of(later[0])}, then=day_among(earlier, field)),
        default=day_among(later, field),
    )
