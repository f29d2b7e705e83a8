"""Number events after they commit, so that whoever follows the numbers misses none."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import connection
from django.db.models import QuerySet

from records.db import transactions
from records.models import Cursor, Event

BATCH = 1000  # Numbered, or given to a job, at a time.

_NUMBER = """
UPDATE records_event SET number = batch.number
FROM (
    SELECT id, %s + row_number() OVER (ORDER BY id) AS number
    FROM (SELECT id FROM records_event WHERE number IS NULL ORDER BY id LIMIT %s) AS oldest
) AS batch
WHERE records_event.id = batch.id
"""


def number(*, now: datetime | None = None) -> bool:
    """One pass. True if there may be more."""
    if not Event.objects.filter(number=None).order_by("id").values("id")[:1]:
        return False
    with advancing("numbering") as place, connection.cursor() as cursor:
        cursor.execute(_NUMBER, [place.position, BATCH])
        place.position += cursor.rowcount
        return bool(cursor.rowcount == BATCH)


def head() -> int:
    return position("numbering")


def position(job: str) -> int:
    return Cursor.objects.filter(job=job).values_list("position", flat=True).first() or 0


def between(after: int, upto: int) -> QuerySet[Event]:
    return Event.objects.filter(number__gt=after, number__lte=upto).order_by("number")


def public(events: QuerySet[Event]) -> QuerySet[Event]:
    return events.exclude(type__startswith="setup.")


class UnknownCursor(Exception):
    pass


def read(cursor: str, limit: int) -> tuple[list[Event], str]:
    """The events after a cursor, and the next cursor. One names its event, since a restore reuses numbers."""
    after = 0
    if cursor not in ("", "0"):
        named = re.fullmatch("([0-9]{1,18})-[0-9a-f]{32}", cursor)
        if not (named and cursor in map(_cursor, Event.objects.filter(number=named[1]))):
            raise UnknownCursor
        after = int(named[1])
    found = list(public(between(after, head())).select_related("record")[:limit])
    return found, _cursor(found[-1]) if found else cursor or "0"


def _cursor(event: Event) -> str:
    return f"{event.number}-{event.uuid.hex}"


@contextmanager
def next_batch(job: str, size: int = BATCH) -> Iterator[QuerySet[Event]]:
    """The next events for this job. They count as done when the block commits."""
    with advancing(job) as place:
        after, place.position = place.position, min(place.position + size, head())
        yield between(after, place.position)


def behind(job: str) -> bool:
    positions = dict(Cursor.objects.values_list("job", "position"))
    return positions.get(job, 0) < positions.get("numbering", 0)


@contextmanager
def advancing(job: str) -> Iterator[Cursor]:
    """A job's place, locked. It is saved with whatever the block writes."""
    with transactions.unhurried():
        place, _ = Cursor.objects.select_for_update().get_or_create(job=job)
        yield place
        place.save()
