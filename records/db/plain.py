"""Many rows as the database has them. Django takes longer over a value than the database over a row."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model

from records.db import sql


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
