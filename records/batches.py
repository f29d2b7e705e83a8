"""Read a table of any size in constant memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, Q, QuerySet

M = TypeVar("M", bound=Model)
SIZE = 2000


def beyond(order: Sequence[str], position: Sequence[Any]) -> Q:
    """The rows that come after `position` in this order."""
    name, sign = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    strictly = Q(**{f"{name}__{sign}": position[0]})
    if len(order) == 1:
        return strictly
    # The first term lets the database seek in its index; the OR alone would make it scan.
    return Q(**{f"{name}__{sign}e": position[0]}) & (strictly | beyond(order[1:], position[1:]))


def position_of(row: Any, order: Sequence[str]) -> list[Any]:
    return [getattr(row, name.lstrip("-")) for name in order]


def batches(rows: QuerySet[M, Any], order: Sequence[str] = ("pk",)) -> Iterator[list[Any]]:
    rows = rest = rows.order_by(*order)
    while batch := list(rest[:SIZE]):
        yield batch
        rest = rows.filter(beyond(order, position_of(batch[-1], order)))


def stream(rows: QuerySet[M, Any], order: Sequence[str] = ("pk",)) -> Iterator[Any]:
    for batch in batches(rows, order):
        yield from batch


@contextmanager
def snapshot() -> Iterator[None]:
    """See the database as it stands now, for many queries, without making any writer wait."""
    # Not `atomic`, which takes SQLite's write lock.
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
