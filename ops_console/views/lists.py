from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django_filters import FilterSet

from accounts.folding import fold
from accounts.models import User
from records.db import keyset

LINES = 200
PEOPLE = 100  # As many QR cards as one page can hold.


def filtered(filter: FilterSet) -> QuerySet:
    """Nothing, if a filter is not understood: ignoring it would pass off everything as the answer."""
    rows: QuerySet = filter.qs if filter.is_valid() else filter.queryset.none()
    return rows


def listing(request: HttpRequest, filter: FilterSet, order: Sequence[str]) -> dict[str, Any]:
    return {"filter": filter.form, "page": keyset.page(filtered(filter), order, request.GET)}


def numbered(request: HttpRequest, rows: Any, size: int | None = None, name: str = "page") -> Page:
    """For _numbered_pager.html. It counts the rows, so a table that grows daily takes `listing`."""
    return Paginator(rows, size or LINES).get_page(request.GET.get(name))


def people(request: HttpRequest, *, who_may_collect: bool = False) -> Page:
    """For ops/_find_person.html. Matched here, since no column holds a folded name."""
    words = fold(request.GET.get("q", "")).split()
    among = User.objects.who_may_collect() if who_may_collect else User.objects.all()
    everyone = among.order_by("-is_active", "username")
    if not words:
        return numbered(request, everyone, PEOPLE)
    named = ((person, fold(f"{person.name} {person.username}")) for person in everyone)
    return numbered(
        request, [person for person, text in named if all(word in text for word in words)], PEOPLE
    )
