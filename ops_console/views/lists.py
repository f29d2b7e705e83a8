from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django_filters import FilterSet

from records.db import keyset


def filtered(filter: FilterSet) -> QuerySet:
    """Nothing, if a filter is not understood: ignoring it would pass off everything as the answer."""
    rows: QuerySet = filter.qs if filter.is_valid() else filter.queryset.none()
    return rows


def listing(request: HttpRequest, filter: FilterSet, order: Sequence[str]) -> dict[str, Any]:
    return {"filter": filter.form, "page": keyset.page(filtered(filter), order, request.GET)}
