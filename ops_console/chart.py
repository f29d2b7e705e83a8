"""Thirty days of records, repeats and disputes, laid out for an SVG."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Case, Count, QuerySet, Sum, Value, When
from django.utils.translation import gettext as _

from records.models import Attempt, Dispute, Record
from records.values import times

DAYS = 30
HEIGHT = 100


@dataclass(frozen=True)
class Bar:
    day: date
    count: int
    height: int


@dataclass(frozen=True)
class Series:
    name: str
    label: str
    bars: list[Bar]

    @property
    def total(self) -> int:
        return sum(bar.count for bar in self.bars)

    @property
    def most(self) -> int:
        return max(bar.count for bar in self.bars)


def month(today: date) -> list[Series]:
    days = [today - timedelta(days=n) for n in reversed(range(DAYS))]

    def series(name: str, label: str, rows: QuerySet, field: str, count: Count | Sum) -> Series:
        period = {f"{field}__gte": times.start_of(days[0]), f"{field}__lt": times.end_of(today)}
        counts = dict(rows.filter(**period).values_list(_day_among(days, field)).annotate(n=count).order_by())
        most = max(counts.values(), default=1)
        # Rounded up, so that a day with one is never drawn as a day with none.
        return Series(
            name, label, [Bar(day, n := counts.get(day, 0), -(-n * HEIGHT // most)) for day in days]
        )

    repeats = Attempt.objects.filter(answer=Attempt.Answer.REPEAT)
    return [
        series("records", _("Records"), Record.objects.live(), "collected_at", Count("*")),
        series("repeats", _("Repeats absorbed"), repeats, "at", Sum("times")),
        series("disputes", _("Disputes opened"), Dispute.objects.all(), "opened_at", Count("*")),
    ]


def _day_among(days: list[date], field: str) -> Case:
    """Which of these days, in order, a time falls on. SQLite would call back into Python to truncate each."""
    return Case(*(When(**{f"{field}__lt": times.end_of(day)}, then=Value(day)) for day in days))
