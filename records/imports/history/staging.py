"""A sheet's rows, sorted on disk, since there may be two million."""

import itertools
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from records.imports.history.rows import Row

_TABLE = "CREATE TABLE rows (day, collector, type, source, slip, number, row)"
# Those whose slip number an earlier row has, with that row's number.
_SLIPS = """
SELECT number, slip, first FROM (
    SELECT number, slip, min(number) OVER (PARTITION BY collector, type, slip) AS first
    FROM rows WHERE slip <> ''
) WHERE number > first ORDER BY number"""


class Staged:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def by_day(self) -> Iterator[Iterator[list[Row]]]:
        """For each day in order, the rows of each collector, type and source. A day is read once."""
        order = "day, collector, type, source"
        found = self.database.execute(f"SELECT {order}, row FROM rows ORDER BY {order}, number")
        for _day, its in itertools.groupby(found, key=lambda line: line[0]):
            yield (
                [Row(*pickle.loads(line[-1])) for line in visit]
                for _visit, visit in itertools.groupby(its, key=lambda line: line[1:4])
            )

    def reused_slips(self) -> Iterator[tuple[int, str, int]]:
        return self.database.execute(_SLIPS)


@contextmanager
def staged(rows: Iterable[Row]) -> Iterator[Staged]:
    with closing(sqlite3.connect("")) as database:  # With no name, it is a private temporary file.
        database.execute(_TABLE)
        database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", map(_line, rows))
        yield Staged(database)


def _line(row: Row) -> tuple:
    visit = row.when.toordinal(), row.collector, row.type, row.source_id
    return *visit, row.slip, row.number, pickle.dumps(tuple(row))
