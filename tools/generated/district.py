"""The set-up of a site that uses everything: placed sources, two types with rates, and weekly rounds."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from accounts.folding import fold
from accounts.models import User
from records.catalog import edits, field_edits
from records.history.events import Act
from records.models import Edition, Preference, Round, Source, Stop, Type
from records.pay import rates
from tools.generated import tables

OPENS, CLOSES = 5 * 60, 17 * 60  # Every visit is between these minutes of the day.
STOPS = 25  # In a round, so 40 collectors make 1,000 records a day.
EDITION_DAYS = 91
IN_AN_AREA = 100


def source(n: int) -> Source:
    """Areas are 5 km apart, and each one's farms wind out from its middle."""
    area, nth = divmod(n, IN_AN_AREA)
    row, column = divmod(area, 15)
    reach = 0.002 * math.sqrt(nth)
    return Source(
        code=str(n + 1),
        name=f"Generated farm {n}",
        area=f"Generated area {area + 1}",
        account=f"GENERATED-{n + 1}",
        latitude=round(-1.5 + 0.045 * row + reach * math.cos(2.4 * nth), 6),
        longitude=round(36.5 + 0.045 * column + reach * math.sin(2.4 * nth), 6),
    )


def usual(source: Source) -> int:
    return 1000 * (6 + source.id * 7 % 19)


@dataclass(frozen=True)
class District:
    """Each collector has a round for each weekday. Every quarter the rounds move on to other sources."""

    collectors: list[User]
    operator: User
    sources: list[Source]
    milk: Type
    tea: Type
    today: date

    def type_of(self, collector: int) -> Type:
        return self.tea if collector % 4 == 3 else self.milk

    def stop(self, collector: int, weekday: int, position: int, *, days_ago: int) -> Source:
        round = (days_ago // EDITION_DAYS * len(self.collectors) + collector) * 7 + weekday
        return self.sources[(round * STOPS + position) % len(self.sources)]


def furnish(collectors: list[User], operator: User, first: date, today: date, act: Act) -> District:
    """Milk is plain. Tea has a place, a number that its rate depends on, and differences that are owed."""
    Preference.objects.update_or_create(name="currency", defaults={"value": "KES"})
    tea = edits.save_type(
        None,
        {"code": "tea", "name": "Tea", "unit": "kg", "decimals": "2", "handover": "owed", "place": "on"},
        act=act,
    )
    field_edits.save(tea.id, {"code": "fine", "name": "Fine leaf %", "decimals": "1"}, kind="number", act=act)
    milk, tea = Type.objects.order_by("code")
    for type, amount, when in ((milk, "45.50", ""), (tea, "21", ""), (tea, "24.25", "fine>=70")):
        rates.save(type, {"amount": amount, "since": first, "when": when}, act=act)
    district = District(collectors, operator, list(Source.objects.order_by("id")), milk, tea, today)
    for collector in range(len(collectors)):
        _add_rounds(district, collector, first)
    return district


def _add_rounds(district: District, collector: int, first: date) -> None:
    who, today, slack = district.collectors[collector], district.today, 15 * (collector % 5)
    names = [f"Generated round {collector + 1}.{weekday + 1}" for weekday in range(7)]
    rounds = Round.objects.bulk_create(Round(name=name, folded_name=fold(name)) for name in names)
    ages = range(0, (today - first).days + 1, EDITION_DAYS)
    planned = [(weekday, age) for age in reversed(ages) for weekday in range(7)]
    editions = Edition.objects.bulk_create(
        Edition(
            round=rounds[weekday],
            since=max(first, today - timedelta(days=age + EDITION_DAYS - 1)),
            ended=today - timedelta(days=age - 1) if age else None,
            collector=who,
            type=district.type_of(collector),
            weekdays=str(weekday),
            opens=OPENS - slack,
            closes=CLOSES + slack,
        )
        for weekday, age in planned
    )
    stops = []
    for edition, (weekday, age) in zip(editions, planned, strict=True):
        for position in range(STOPS):
            its = district.stop(collector, weekday, position, days_ago=age)
            stops.append(Stop(edition=edition, position=position, source=its, usual=usual(its)))
    tables.store(tables.cells(stops))
