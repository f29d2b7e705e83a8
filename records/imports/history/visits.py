"""The records of one collector, type, source and day, filed so that a row meets only those that it may be."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from records.imports.files import refusal
from records.imports.history import dates
from records.imports.history.rows import Row

ANY = None
UNTIMED = "untimed"
MOST_LOOKS = 500_000  # A few seconds' worth.


def local(record: Any) -> datetime:
    return timezone.localtime(record.collected_at, timezone.get_default_timezone())


class Visit:
    """A shared source may have thousands. They are always given in the order in which they were added."""

    def __init__(self) -> None:
        self.by_key: dict[str, Any] = {}
        self._places: dict[str, int] = {}
        self._shelves: dict[tuple, dict[int, Any]] = defaultdict(dict)
        self._looks = 0

    def add(self, record: Any) -> None:
        self.by_key[record.key] = record
        place = self._places[record.key] = len(self._places)
        for shelf in _shelves_of(record):
            self._shelves[shelf][place] = record

    def remove(self, record: Any) -> None:
        del self.by_key[record.key]
        for shelf in _shelves_of(record):
            del self._shelves[shelf][self._places[record.key]]

    def around(self, row: Row) -> Iterator[Any]:
        """All whose time may be the row's, and a few more."""
        return self._on(row, _times_around(row), [ANY])

    def alike(self, row: Row, *, exactly: bool) -> Iterator[Any]:
        """Those of them that have its quantity, and no other slip number."""
        times = [("at", row.when.timestamp())] if exactly else _times_around(row)
        slips = [row.slip, ""] if row.slip else [ANY]
        return self._on(row, times, [(row.quantity, slip) for slip in slips])

    def _on(self, row: Row, times: Iterable[object], contents: Iterable[object]) -> Iterator[Any]:
        shelves = filter(None, map(self._shelves.get, itertools.product(times, contents)))
        for _place, record in heapq.merge(*(shelf.items() for shelf in shelves)):
            self._looks += 1
            if self._looks > MOST_LOOKS:
                text = _(
                    "Row %(row)s: too many records have its collector, type, source and time to tell "
                    "whether it is one of them. Give such rows their times or slip numbers."
                )
                raise refusal(text % {"row": row.number})
            yield record


def _shelves_of(record: Any) -> Iterator[tuple]:
    at = record.collected_at.timestamp()
    minute = UNTIMED if dates.grain_of(local(record)) == dates.DAY else at // dates.MINUTE
    contents = ANY, (record.quantity, ANY), (record.quantity, record.reference.upper())
    return itertools.product((ANY, minute, ("at", at)), contents)


def _times_around(row: Row) -> Iterable[object]:
    if dates.grain_of(row.when) == dates.DAY:
        return [ANY]
    at = row.when.timestamp()
    return {UNTIMED, (at - 1) // dates.MINUTE, (at + 1) // dates.MINUTE}
