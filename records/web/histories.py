"""A record's history, a page at a time."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from records.db import keyset
from records.models import Event, Type
from records.web import comparisons

LATEST = 10


def paged(events: QuerySet[Event], query: Mapping[str, Any], *, with_first: bool = True) -> dict[str, Any]:
    """For _history.html and _pager.html."""
    page = keyset.page(events.select_related("actor"), ["id"], query)
    # A step shows what it changed, so a later page needs the event before its first.
    earlier = list(events.filter(id__lt=page.rows[0].id).order_by("-id")[:1]) if page.previous else []
    steps = comparisons.history([*earlier, *page.rows], _types())
    return {"page": page, "history": steps[1:] if earlier or not with_first else steps}


def since(events: QuerySet[Event], version: int) -> list[comparisons.Step]:
    """The latest page of what has happened since a version that somebody saw."""
    latest = list(events.select_related("actor").order_by("-id")[: keyset.PAGE + 1])
    return comparisons.history(reversed(latest), _types(), version)[-keyset.PAGE :]


def latest(histories: list[list[Event]]) -> list[list[comparisons.Step]]:
    """Each record's last few changes, for under its line in a list. Its own page has the rest."""
    types = _types()
    return [comparisons.history(events[-LATEST - 1 :], types)[1:] for events in histories]


def _types() -> dict[str, Type]:
    return Type.objects.in_bulk(field_name="code")
