"""Write rows straight into the tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Model

from records.db import sql
from records.models import Attempt, Cursor, Event

Cells = dict[type[Model], list[list[Any]]]


def cells(rows: Iterable[Model]) -> Cells:
    by_model = defaultdict(list)
    for row in rows:
        by_model[type(row)].append(row)
    return {model: sql.cells(its) for model, its in by_model.items()}


def store(found: Cells) -> None:
    for model, rows in found.items():
        columns = [f'"{field.column}"' for field in sql.given(model)]
        raw, into = connection.connection, f"{model._meta.db_table} ({', '.join(columns)})"
        if sql.POSTGRES:
            with raw.cursor().copy(f"COPY {into} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            raw.executemany(f"INSERT INTO {into} VALUES ({', '.join('?' * len(columns))})", rows)


def number_events(found: Cells, after: int) -> int:
    """As the worker would have. Returns the last number."""
    place = [field.name for field in sql.given(Event)].index("number")
    for number, row in enumerate(found[Event], after + 1):
        row[place] = number
    return after + len(found[Event])


@contextmanager
def loading() -> Iterator[None]:
    """With no foreign keys and no indexes, which are quicker to build once than to keep up.

    The worker then finds nothing left to do for what was stored.
    """
    with connection.cursor() as cursor:
        if sql.POSTGRES:
            cursor.execute("SET session_replication_role = replica")
            cursor.execute("SET maintenance_work_mem = '512MB'")
            cursor.execute(
                "SELECT indexname, indexdef FROM pg_indexes WHERE tablename LIKE 'records%' "
                "AND indexname NOT IN (SELECT conname FROM pg_constraint)"
            )
        else:
            for pragma in ("foreign_keys = OFF", "cache_size = -2000000", "journal_mode = OFF"):
                cursor.execute(f"PRAGMA {pragma}")
            cursor.execute(
                "SELECT name, sql FROM sqlite_master WHERE type = 'index' "
                "AND tbl_name LIKE 'records%' AND sql NOT NULL"
            )
        indexes = cursor.fetchall()
        with transaction.atomic():
            for name, _ in indexes:
                cursor.execute(f"DROP INDEX {name}")
            yield
            for _, definition in indexes:
                cursor.execute(definition)
        cursor.execute("VACUUM ANALYZE" if sql.POSTGRES else "PRAGMA journal_mode = WAL")
    connection.close()  # The next has the usual settings.
    head = Event.objects.filter(number__isnull=False).aggregate(last=Max("number"))["last"]
    positions = dict.fromkeys(("numbering", "lookalikes", "outbox", "tally"), head)
    for job, position in (positions | {"tally attempts": Attempt.objects.count()}).items():
        Cursor.objects.update_or_create(job=job, defaults={"position": position})
