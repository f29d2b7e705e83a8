"""Pages and batches that start at a row and not at an offset, so the thousandth costs what the first does."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.exceptions import BadRequest, ValidationError
from django.db.models import Model, Q, QuerySet

M = TypeVar("M", bound=Model)
BATCH = 2000
PAGE = 50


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
    while batch := list(rest[:BATCH]):
        yield batch
        rest = rows.filter(beyond(order, position_of(batch[-1], order)))


def stream(rows: QuerySet[M, Any], order: Sequence[str] = ("pk",)) -> Iterator[Any]:
    for batch in batches(rows, order):
        yield from batch


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    previous: str  # The value for ?before=, if there are earlier pages.
    next: str  # The value for ?after=, if there are later ones.


def page(rows: QuerySet, order: Sequence[str], query: Mapping[str, Any], size: int = PAGE) -> Page:
    backwards = bool(query.get("before"))
    cursor = query.get("before") or query.get("after")
    walk = [name[1:] if name.startswith("-") else f"-{name}" for name in order] if backwards else order
    try:
        rest = rows.filter(beyond(walk, cursor.split("~"))) if cursor else rows
        # The page's ids first, so that only its rows are joined. A subquery might be joined last.
        ids = list(rest.order_by(*walk).values_list("pk", flat=True)[: size + 1])
        # Without the filter, which could lead the database away from the primary key.
        everything = rows | rows.model._default_manager.all()
        found = list(everything.filter(pk__in=ids).order_by(*walk))
    except (ValidationError, ValueError, IndexError, OverflowError):
        raise BadRequest("No such page.") from None
    more, found = len(found) > size, found[:size]
    if backwards:
        found.reverse()
    earlier, later = (more, True) if backwards else (bool(cursor), more)
    return Page(
        found,
        previous=_cursor(found[0], order) if found and earlier else "",
        next=_cursor(found[-1], order) if found and later else "",
    )


def _cursor(row: Any, order: Sequence[str]) -> str:
    return "~".join(map(str, position_of(row, order)))
