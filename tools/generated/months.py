"""A history on which `verify` passes: rounds are worked, days are handed over, and past months are closed.

Each day's luck is its date, so a larger site is a smaller one with more years behind it.
"""

import gc
import multiprocessing
import random
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Model
from django.utils import timezone

from accounts.models import User
from records.db import rows
from records.history import events, feed
from records.history.events import Act
from records.models import Dispute, Handover, HandoverLine, Payment, Period, PeriodLine, Record
from records.pay.lines import Pricer
from records.pay.prices import Prices
from records.values import times
from tools.generated import district, entries, tables
from tools.generated.district import CLOSES, OPENS, STOPS, District

MILK_SIGNED = 100  # Days. Before them only tea was handed over, which spares a third of the time.
OWED = 500  # A collector of tea is this much short on odd days, and makes it up on the next.


Day = tuple[date, range]  # With the turns of its visits.


@dataclass(frozen=True)
class Month:
    site: District
    days: list[Day]
    first_day: date  # Of the site.
    period: Period | None
    pricer: Pricer


def _apart(collectors: list[User]) -> timedelta:
    return timedelta(minutes=CLOSES - OPENS) / (STOPS * len(collectors))


def _days(count: int, collectors: list[User], now: datetime) -> list[Day]:
    """The last so many visits before now."""
    day, a_day, found = timezone.localdate(now), STOPS * len(collectors), []
    made = min(max((now - times.start_of(day) - timedelta(minutes=OPENS)) // _apart(collectors), 0), a_day)
    while count:
        if turns := range(max(made - count, 0), made):
            found.append((day, turns))
        day, count, made = day - timedelta(days=1), count - len(turns), a_day
    return found[::-1]


def fill(count: int, collectors: list[User], operator: User, now: datetime) -> None:
    today, days = timezone.localdate(now), _days(count, collectors, now)
    first = days[0][0]
    site = district.furnish(collectors, operator, first, today, Act(None, now))
    spans = [list(its) for _, its in groupby(days, lambda day: day[0].month)]
    periods = [_period(span, operator) for span in spans if span[0][0] < today.replace(day=1)]
    pricer = Pricer(Prices(periods), Period(currency_code="KES", decimals=2).currency)
    _MONTHS[:] = [
        Month(site, span, first, period, pricer)
        for span, period in zip(spans, [*periods, None], strict=False)
    ]
    while feed.number():
        pass
    number = feed.head()
    connection.close()  # Or the children would share it.
    children = multiprocessing.get_context("fork").Pool(2, gc.disable)
    with children as pool, tables.loading():
        for cells, period in pool.imap(_cells, range(len(_MONTHS))):
            number = tables.number_events(cells, number)
            tables.store(cells)
            if period:
                period.events_read = number
                closing = tables.cells([period, events.of_period(period, Act(operator, period.closed_at))])
                number = tables.number_events(closing, number)
                tables.store(closing)


_MONTHS: list[Month] = []  # Children inherit these, which is quicker than sending each its sources.


def _period(days: list[Day], operator: User) -> Period:
    since, through = days[0][0], days[-1][0]
    return Period(
        id=uuid.uuid4(),
        since=since,
        through=through,
        zone=settings.TIME_ZONE,
        starts_at=times.start_of(since),
        ends_at=times.end_of(through),
        currency_code="KES",
        decimals=2,
        records=sum(len(turns) for _, turns in days),
        adjustments=0,
        closed_at=times.end_of(through),
        closed_by=operator,
    )


def _cells(index: int) -> tuple[tables.Cells, Period | None]:
    month = _MONTHS[index]
    made = [row for day, turns in month.days for row in _worked(month, day, turns)]
    if month.period:
        made += _closed(month, month.period, [row for row in made if isinstance(row, Record)])
    return tables.cells(made), month.period


def _worked(month: Month, day: date, turns: range) -> Iterator[Model]:
    """Yesterday and today are still to be handed over, and their disputes are open."""
    site, luck = month.site, random.Random(day.toordinal())
    days_ago, opens = (site.today - day).days, times.start_of(day) + timedelta(minutes=OPENS)
    carried: dict[int, list[Record]] = defaultdict(list)
    held: list[Dispute] = []
    for turn in turns:
        position, collector = divmod(turn, len(site.collectors))
        source, type = (
            site.stop(collector, day.weekday(), position, days_ago=days_ago),
            site.type_of(collector),
        )
        if luck.random() < 0.02:  # Which leaves the stop missed.
            source = luck.choice(site.sources)
        quantity, more = 10 * luck.randrange(1, 5000), dict[str, Any]()
        if type == site.tea:
            assert source.latitude and source.longitude
            quantity = district.usual(source) if luck.random() < 0.98 else quantity
            more = {
                "extra": {"fine": str(luck.randrange(55, 85))},
                "latitude": round(source.latitude + luck.gauss(0, 0.0003), 6),
                "longitude": round(source.longitude + luck.gauss(0, 0.0003), 6),
                "accuracy": luck.choice([6.0, 14.0, 60.0]),
            }
        key, at = f"{luck.getrandbits(128):032x}", opens + _apart(site.collectors) * (turn + luck.random())
        record, *others = entries.saved(site.collectors[collector], key, at, (type, source, quantity), **more)
        if type == site.tea or days_ago <= MILK_SIGNED:
            carried[collector].append(record)
        else:
            record.handover = Record.Handover.NONE
        yield from (record, *others)
        if luck.random() < 0.1:
            yield entries.repeat(record)
        if luck.random() < 0.01 or (turn == 0 and days_ago < 3):  # Always one of each to look at.
            dispute, opening = entries.conflict(record)
            held.append(dispute)
            yield from (dispute, opening)
    if days_ago > 1:
        evening = times.start_of(day) + timedelta(hours=19)
        for dispute in held:
            entries.discard(dispute, act := Act(site.operator, evening, "Generated decision"))
            yield events.of_dispute("decided", dispute, act)
        for collector, records in carried.items():
            act = Act(site.operator, evening + timedelta(seconds=collector + 1))
            yield from _signed(records, act, nth_day=(day - month.first_day).days)


def _signed(records: list[Record], act: Act, *, nth_day: int) -> Iterator[Model]:
    collector, type, expected = records[0].collector, records[0].type, sum(each.quantity for each in records)
    handover = Handover(id=uuid.uuid4(), collector=collector, type=type, signed_by=act.actor, held=0)
    handover.signed_at, handover.expected, handover.counted = act.now, expected, expected
    if type.handover == type.Handover.OWED:
        handover.brought_forward = OWED if nth_day and nth_day % 2 == 0 else 0
        handover.counted += handover.brought_forward
        if nth_day % 2:
            handover.counted, handover.reason = expected - OWED, "Generated shortfall"
    approving = Act(act.actor, act.now, "Handover")
    for record in records:
        record.status, record.version, record.handover = Record.Status.APPROVED, 2, Record.Handover.SIGNED
        yield events.of_record("approved", record, approving, routine=True)
        signed = {"version": 2, "amount": record.quantity, "adjustment": False}
        yield rows.new(HandoverLine, handover_id=handover.id, record_id=record.id, **signed)
    yield from (handover, events.of_handover(handover, Act(act.actor, act.now, handover.reason)))


def _closed(month: Month, period: Period, records: list[Record]) -> Iterator[Model]:
    earned: Counter[int] = Counter()
    for line in map(month.pricer.line, records):
        earned[line.source_id] += line.amount
        yield rows.new(PeriodLine, period_id=period.id, **line._asdict())
    period.to_pay = earned.total()
    for source in month.site.sources:
        if source.id in earned:
            payee = {"source_id": source.id, "name": source.name, "account": source.account}
            sums = {"earned": earned[source.id], "adjustments": 0, "brought_forward": 0}
            yield rows.new(
                Payment, id=uuid.uuid4(), period_id=period.id, to_pay=sums["earned"], **payee, **sums
            )
