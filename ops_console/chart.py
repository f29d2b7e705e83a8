"""Days of figures, laid out for an SVG."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import zip_longest

from django.db.models import Count, QuerySet, Sum
from django.utils.translation import gettext as _

from records.models import Attempt, Dispute, Record
from records.reports import months
from records.values import times

DAYS = 30
HEIGHT = 100


@dataclass(frozen=True)
class Bar:
    day: date
    value: int
    height: int


def _bars(days: list[date], values: list[int], most: int) -> list[Bar]:
    # Rounded up, so that a day with one is never drawn as a day with none.
    return [Bar(day, n, -(-n * HEIGHT // (most or 1))) for day, n in zip(days, values, strict=False)]


@dataclass(frozen=True)
class Comparison:
    """A type's month in front of the month before, on one scale."""

    trend: months.Trend
    bars: list[Bar]
    bars_before: list[Bar]
    most: int
    width: int  # In days: those of the longest month that is drawn.

    @property
    def pairs(self) -> list[tuple[Bar | None, Bar | None]]:
        return list(zip_longest(self.bars, self.bars_before))


def comparison(month: months.Month, trend: months.Trend) -> Comparison:
    most = max(*trend.days, *trend.days_before)
    bars, bars_before = _bars(month.days, trend.days, most), _bars(month.before.days, trend.days_before, most)
    width = max(month.last.day, month.before.last.day if trend.quantity_before else 0)
    return Comparison(trend, bars, bars_before, most, width)


@dataclass(frozen=True)
class Series:
    name: str
    label: str
    bars: list[Bar]

    @property
    def total(self) -> int:
        return sum(bar.value for bar in self.bars)

    @property
    def most(self) -> int:
        return max(bar.value for bar in self.bars)


def guards_work(today: date) -> list[Series]:
    """Thirty days of records, repeats and disputes."""
    days = [today - timedelta(days=n) for n in reversed(range(DAYS))]

    def series(name: str, label: str, rows: QuerySet, field: str, count: Count | Sum) -> Series:
        period = {f"{field}__gte": times.start_of(days[0]), f"{field}__lt": times.end_of(today)}
        by_day = rows.filter(**period).values_list(months.day_among(days, field))
        counts = dict(by_day.annotate(n=count).order_by())
        values = [counts.get(day, 0) for day in days]
        return Series(name, label, _bars(days, values, max(values)))

    repeats = Attempt.objects.filter(answer=Attempt.Answer.REPEAT)
    return [
        series("records", _("Records"), Record.objects.live(), "collected_at", Count("*")),
        series("repeats", _("Repeats absorbed"), repeats, "at", Sum("times")),
        series("disputes", _("Disputes opened"), Dispute.objects.all(), "opened_at", Count("*")),
    ]
