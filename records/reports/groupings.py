"""The ways in which Totals groups records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from django.db.models import DateField, QuerySet
from django.db.models.functions import TruncDate, TruncMonth

from accounts.models import Role, User
from records.models import Record, Round, Source, Type
from records.models.records import LIVE
from records.reports import on_rounds, own_values, totals
from records.reports.totals import Total
from records.rounds import schedule, stops
from records.values import kinds
from records.values.fields import Field

MOST_DAYS = 3660  # Of those with nothing, only the latest so many are listed.


@dataclass(frozen=True)
class Scope:
    """What was asked for, which says who is missing from the answer."""

    since: date
    until: date
    type: Type | None = None
    collector: User | None = None
    source: Source | None = None
    area: str | None = None
    round_id: int | None = None

    def days(self, today: date) -> list[date]:
        """Those that have come."""
        last = min(self.until, today)
        return [last - timedelta(days=n) for n in range(min((last - self.since).days + 1, MOST_DAYS))]

    def round_days(self, today: date) -> list[schedule.RoundDay]:
        days = self.days(today)
        found = schedule.between(days[-1], days[0], collector=self.collector) if days else []
        return [
            each
            for each in found
            if self.round_id in (None, each.round.id) and self.type in (None, each.edition.type)
        ]

    def sources(self, today: date) -> list[Source]:
        """A round's stops, or those of a collector who had rounds. Otherwise all."""
        found = Source.objects.filter(active=True).only("code", "name", "area")
        if self.source:
            found = found.filter(id=self.source.id)
        if self.area is not None:
            found = found.filter(area=self.area)
        rounds = self.round_days(today) if self.round_id or self.collector else []
        if not rounds and not self.round_id:
            return list(found)
        planned = stops.of({each.edition.id for each in rounds})
        return list(found.filter(id__in=set().union(*planned.values())))


class Grouping:
    """A group is what a line is about: a source, a person, a round, a date or some text. It may be None."""

    def totals(self, records: QuerySet[Record]) -> list[Total]:
        raise NotImplementedError

    def expected(self, scope: Scope, today: date) -> Iterable[Any]:
        """The groups that have a line even with nothing, if that is asked for."""
        raise NotImplementedError

    def place(self, group: Any, type: Type | None) -> Any:
        """Where it comes when no order is asked for."""
        return group is None, str(group)

    def columns(self, by: str) -> list[str]:
        return [by]

    def cells(self, group: Any) -> list[Any]:
        return [group]


def _named(found: list[Total], groups: QuerySet) -> list[Total]:
    named = groups.in_bulk({total.group for total in found} - {None})
    return [replace(total, group=named.get(total.group)) for total in found]


class _BySource(Grouping):
    def totals(self, records: QuerySet[Record]) -> list[Total]:
        return _named(totals.with_averages(records, "source"), Source.objects.only("code", "name"))

    def expected(self, scope: Scope, today: date) -> Iterable[Source]:
        return scope.sources(today)

    def columns(self, by: str) -> list[str]:
        return [by, "name"]

    def cells(self, group: Source) -> list[Any]:
        return [group.code, group.name]


class _ByArea(Grouping):
    def totals(self, records: QuerySet[Record]) -> list[Total]:
        found = totals.with_averages(records, "source__area")
        return [replace(total, group=total.group or None) for total in found]

    def expected(self, scope: Scope, today: date) -> Iterable[str | None]:
        return {source.area or None for source in scope.sources(today)}


class _ByCollector(Grouping):
    def totals(self, records: QuerySet[Record]) -> list[Total]:
        return _named(totals.with_averages(records, "collector"), User.objects.all())

    def expected(self, scope: Scope, today: date) -> Iterable[User]:
        if scope.collector:
            return [scope.collector]
        if scope.round_id:
            return {each.collector for each in scope.round_days(today)}
        return User.objects.filter(role=Role.COLLECTOR, is_active=True)

    def place(self, group: User, type: Type | None) -> Any:
        return str(group), group.id

    def columns(self, by: str) -> list[str]:
        return [by, "name"]

    def cells(self, group: User) -> list[Any]:
        return [group.username, group.name]


class _ByRound(Grouping):
    def totals(self, records: QuerySet[Record]) -> list[Total]:
        found = on_rounds.each(records.filter(LIVE), "type", "quantity", "extra")
        return _named(totals.of_rows(found), Round.objects.all())

    def expected(self, scope: Scope, today: date) -> Iterable[Round]:
        return {each.round for each in scope.round_days(today)}

    def cells(self, group: Round | None) -> list[Any]:
        return [group and group.name]


class _ByDay(Grouping):
    def totals(self, records: QuerySet[Record]) -> list[Total]:
        return totals.with_averages(records.annotate(day=TruncDate("collected_at")), "day")

    def expected(self, scope: Scope, today: date) -> Iterable[date]:
        return scope.days(today)


class _ByMonth(Grouping):
    """A month is its first day."""

    def totals(self, records: QuerySet[Record]) -> list[Total]:
        month = TruncMonth("collected_at", output_field=DateField())
        return totals.with_averages(records.annotate(month=month), "month")

    def expected(self, scope: Scope, today: date) -> Iterable[date]:
        return {day.replace(day=1) for day in scope.days(today)}

    def cells(self, group: date) -> list[Any]:
        return [group.isoformat()[:7]]


class ByChoice(Grouping):
    def __init__(self, field: Field, types: Sequence[Type]) -> None:
        self.field, self.types = field, types

    def totals(self, records: QuerySet[Record]) -> list[Total]:
        return totals.with_averages(records.annotate(pick=own_values.stored(self.field, self.types)), "pick")

    def expected(self, scope: Scope, today: date) -> Iterable[str]:
        types = [scope.type] if scope.type else self.types
        return {choice for type in types for choice in self._offered(type)}

    def place(self, group: str | None, type: Type | None) -> Any:
        """In their field's order, and then the records that have none."""
        choices = self._offered(type or self.types[0])
        return choices.index(group) if group in choices else len(choices), group is None, group

    def _offered(self, type: Type) -> list[str]:
        kind = {field.name: field.kind for field in type.fields}.get(self.field.name)
        return list(kind.choices) if isinstance(kind, kinds.Choice) else []


FIXED = {
    "source": _BySource(),
    "area": _ByArea(),
    "collector": _ByCollector(),
    "round": _ByRound(),
    "day": _ByDay(),
    "month": _ByMonth(),
}
