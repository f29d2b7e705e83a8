"""Checks of when a record was made. A phone may send a week's entries at once, so arrival says little."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from records.models import Channel, Event
from records.models.lateness import LATE, LATE_DAYS
from records.reports.exceptions import findings
from records.reports.exceptions.findings import Finding, Reason, Row
from records.values import times
from records.values.batches import batched

SOON = timedelta(seconds=15)
MOST_IN_A_MINUTE = timedelta(minutes=1) // SOON
# Typing a time is slow, so these are further apart, and it takes a run of them to mean anything.
SITTING_GAP, LEAST_IN_A_SITTING = timedelta(minutes=1), 5
ONE_SYNC = timedelta(minutes=10)  # A long queue comes in several requests.
QUEUED = (Channel.PHONE, Channel.RECOVERED, Channel.RESCUE)


def too_soon(rows: Sequence[Row]) -> Iterator[Finding]:
    """`rows` are visits, in order of time."""
    before: dict[int, Row] = {}
    close = []
    for row in rows:
        if row.by_clock:
            last, before[row.collector_id] = before.get(row.collector_id), row
            if last and last.source_id != row.source_id and row.collected_at - last.collected_at < SOON:
                close.append((row, row.collected_at - last.collected_at))
    tokens = findings.arrivals(row for row, gap in close if not gap)
    for row, gap in close:
        token = tokens.get(row.id)
        if token and token.channel in QUEUED and token.spent_at == row.collected_at:
            continue  # The phone's clock was not believed, so its whole batch has the time of arrival.
        text = _("%(seconds)s s after the collector's last visit, which was to someone else.")
        yield Finding(row, Reason.TOO_SOON, text % {"seconds": round(gap.total_seconds())})


def in_one_minute(rows: Sequence[Row]) -> Iterator[Finding]:
    """Visits with typed times that were dated the same minute, or else saved less than one apart."""
    dated = {each.row: each for each in _dated_together(rows)}
    yield from dated.values()
    yield from (each for each in _saved_together(rows) if each.row not in dated)


def _saved_together(rows: Sequence[Row]) -> Iterator[Finding]:
    sittings: list[tuple[datetime, list[Row]]] = []  # Each with when it began.
    last_saved: dict[int, datetime] = {}
    typed = sorted((row.collector_id, row.saved_at, row) for row in rows if row.saved_at)
    for collector, saved_at, row in typed:
        if collector not in last_saved or saved_at - last_saved[collector] >= SITTING_GAP:
            sittings.append((saved_at, []))
        sittings[-1][1].append(row)
        last_saved[collector] = saved_at
    for began, its in sittings:
        if (visits := len({row.source_id for row in its})) >= LEAST_IN_A_SITTING:
            text = _("One of %(visits)s visits dated by hand and saved one after another, from %(when)s.")
            words = text % {"visits": visits, "when": times.moment(began)}
            yield from (Finding(row, Reason.TOO_SOON, words) for row in its)


def _dated_together(rows: Sequence[Row]) -> Iterator[Finding]:
    """A typed time has no seconds, so these are too soon only when a minute could not hold them all."""
    minutes = defaultdict(list)
    for row in rows:
        if not row.by_clock and not row.entered_by_id:
            minutes[row.collector_id, row.collected_at].append(row)
    for its in minutes.values():
        if (visits := len({row.source_id for row in its})) > MOST_IN_A_MINUTE:
            text = _("One of %(visits)s visits that the collector dated the same minute.")
            yield from (Finding(row, Reason.TOO_SOON, text % {"visits": visits}) for row in its)


def backdated(start: datetime, end: datetime) -> Iterator[Finding]:
    """Of those that are dated in this time, or arrived in it. The office types paper when it can."""
    late = findings.checked().filter(LATE, entered_by=None)
    spans = (Q(**{f"{time}__gte": start, f"{time}__lt": end}) for time in ("collected_at", "received_at"))
    rows = list({row.id: row for span in spans for row in findings.read(late.filter(span))}.values())
    tokens, redated, waited_since = findings.arrivals(rows), _redated(rows), cache(_waited_since)
    for row in rows:
        token = tokens.get(row.id)
        if not token or not token.spent_at or row.id in redated:
            continue
        arrived = saved = token.spent_at  # For an entry that was held, long before it became a record.
        if token.channel in QUEUED:
            if row.by_clock:
                continue  # Its time is when the phone saved it.
            saved = row.saved_at or waited_since(row.collector_id, arrived)
        if saved - row.collected_at > timedelta(days=LATE_DAYS):
            yield Finding(row, Reason.BACKDATED, _dated_back(row, arrived, queued=token.channel in QUEUED))


def _dated_back(row: Row, arrived: datetime, *, queued: bool) -> str:
    days = (timezone.localdate(arrived) - row.day).days
    if queued:
        text = ngettext(
            "Dated by hand %(days)s day before the phone sent it, on %(day)s.",
            "Dated by hand %(days)s days before the phone sent it, on %(day)s.",
            days,
        )
    else:
        text = ngettext(
            "Dated %(days)s day before it was saved, on %(day)s.",
            "Dated %(days)s days before it was saved, on %(day)s.",
            days,
        )
    return text % {"days": days, "day": times.day(arrived)}


def _waited_since(collector_id: int, arrived: datetime) -> datetime:
    """How long a phone had been silent, by the oldest late entry that its clock dated and that came then."""
    together = findings.checked().filter(LATE, received_at__range=(arrived - ONE_SYNC, arrived + ONE_SYNC))
    its = (row for row in findings.read(together) if row.collector_id == collector_id and row.by_clock)
    return min((row.collected_at for row in its), default=arrived)


def _redated(rows: Sequence[Row]) -> set[UUID]:
    """Those whose date the office has corrected. It gave its reason then."""
    found = set()
    for batch in batched(rows, 1000):
        dated = {row.id: row.collected_at for row in batch}
        for event in Event.objects.filter(record__in=dated, version=1, record__corrected=True):
            if event.record_id and times.read(event.data["collected_at"]) != dated[event.record_id]:
                found.add(event.record_id)
    return found
