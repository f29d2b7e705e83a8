"""How pay stands, at a cost that suits a page opened all day. The preview has what is too much for that."""

import functools
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID

from django.db.models import Min
from django.utils import timezone

from records.guard.answers import Invalid
from records.history import feed
from records.models import Period, Rate, Record, Restoration
from records.pay import drafts, lines
from records.reports.months import Month
from records.values import times

MOST_PRICED = 5000  # Records, in about a tenth of a second.
MOST_EVENTS = 300_000  # Since the last closing: over two very busy months.
BLOCK = 2000  # Events whose search is remembered together.


@dataclass(frozen=True)
class Outlook:
    last: Period | None
    open_since: date
    overdue: Month | None  # It is over, and not closed.
    changed: int | None  # Records of closed periods that the next will adjust. None if too many to check.
    draft: drafts.Draft | None  # The open period through today, if it is small and can be priced.
    priced: bool  # Or its periods close quantities alone.


def of(now: datetime) -> Outlook | None:
    """None for a site with neither rates nor periods."""
    closed, first_rate = list(Period.objects.all()), Rate.objects.aggregate(day=Min("since"))["day"]
    if not (closed or first_rate):
        return None
    today = timezone.localdate(now)
    this_month = Month.of(today)
    since = closed[-1].through + timedelta(days=1) if closed else _first_day(first_rate, this_month)
    changed = _changed(closed[0], closed[-1]) if closed else 0
    draft = _draft(since, today, now) if first_rate and changed is not None else None
    overdue = Month.of(since) if since < this_month.first else None
    return Outlook(closed[-1] if closed else None, since, overdue, changed, draft, bool(first_rate))


def _first_day(first_rate: date, this_month: Month) -> date:
    """Of a first period: last month's, if that has something to pay for. Earlier ones may be history."""
    start = times.start_of(max(first_rate, this_month.before.first))
    unpaid = Record.objects.live().filter(
        collected_at__gte=start, collected_at__lt=times.start_of(this_month.first)
    )
    return this_month.before.first if unpaid.exists() else this_month.first


def _changed(first: Period, last: Period) -> int | None:
    if lines.being_written():  # Until all its lines are there, nobody can tell what was counted.
        return 0
    head, era = feed.head(), Restoration.era()
    if head - last.events_read > MOST_EVENTS:
        return None
    changed: set[UUID] = set()
    searched = last.events_read
    while searched + BLOCK <= head and len(changed) <= MOST_PRICED:
        changed |= _changed_in_block(first, last, searched, era)
        searched += BLOCK
    if len(changed) <= MOST_PRICED:
        changed.update(
            lines.changed_by(lines.events_after(searched), first, last).distinct()[: MOST_PRICED + 1]
        )
    if len(changed) > MOST_PRICED:
        return None
    return len({line.record_id for line in lines.pending(changed)}) if changed else 0


@functools.lru_cache(MOST_EVENTS // BLOCK)
def _changed_in_block(first: Period, last: Period, after: int, era: int) -> frozenset[UUID]:
    """Only a restore changes these events, and a record that changes again has a later one."""
    return frozenset(lines.changed_by(feed.between(after, after + BLOCK), first, last))


def _draft(since: date, today: date, now: datetime) -> drafts.Draft | None:
    dated = Record.objects.filter(collected_at__gte=times.start_of(since))
    if not dated[MOST_PRICED:].exists():
        with suppress(Invalid):  # Today is closed already, say. The preview gives the reason.
            return drafts.of(today, since, now=now)
    return None
