"""Pages that start at a row and not at an offset, so the thousandth costs what the first does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import BadRequest, ValidationError
from django.db.models import QuerySet

from records import batches

SIZE = 50


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    previous: str  # The value for ?before=, if there are earlier pages.
    next: str  # The value for ?after=, if there are later ones.


def page(rows: QuerySet, order: Sequence[str], query: Mapping[str, Any], size: int = SIZE) -> Page:
    everything = rows.all()
    everything.query.clear_where()
    backwards = bool(query.get("before"))
    cursor = query.get("before") or query.get("after")
    walk = [name[1:] if name.startswith("-") else f"-{name}" for name in order] if backwards else order
    try:
        if cursor:
            rows = rows.filter(batches.beyond(walk, cursor.split("~")))
        # The page's ids first, so that only its rows are joined. A subquery might be joined last.
        ids = list(rows.order_by(*walk).values_list("pk", flat=True)[: size + 1])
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
    return "~".join(map(str, batches.position_of(row, order)))
