"""Many rows as the database has them. Django takes longer over a value than the database over a row."""

from collections import namedtuple
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Func, Model, QuerySet, TextField

from records.db import sql


class Instant(Func):
    """A time column, which SQLite gives in a tenth of Django's time if it is asked for as text."""

    template = "%(expressions)s"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra_context: Any) -> Any:
        return self.as_sql(compiler, connection, template="%(expressions)s || 'Z'")

    def get_db_converters(self, connection: Any) -> list[Any]:
        return [] if sql.POSTGRES else [lambda text, *_: text and datetime.fromisoformat(text)]


def join_by_index() -> None:
    """For the rest of this transaction. PostgreSQL would read a whole table for each of many batches."""
    if sql.POSTGRES:
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL enable_hashjoin = off")
            cursor.execute("SET LOCAL enable_mergejoin = off")


def named(rows: QuerySet, columns: Mapping[str, Any]) -> Iterator[Any]:
    """As `values_list(named=True)`, but an expression may have the name of a field."""
    row = namedtuple("row", columns)  # type: ignore[misc]
    return map(row._make, rows.values_list(*columns.values()).iterator())


def insert(model: type[Model], rows: Sequence[Sequence[Any]]) -> None:
    """Each row has numbers, text or None for the model's `sql.given` fields. An id is its 32 hex digits."""
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if not sql.POSTGRES:
            cursor.executemany(
                f"{sql.into(model)} VALUES ({', '.join('%s' for _ in sql.given(model))})", rows
            )
            return
        with cursor.copy(f"COPY {sql.into(model).removeprefix('INSERT INTO')} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
