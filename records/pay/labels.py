"""The names on a closed period's pages are those of its closing, so that a statement reprints as it was."""

from typing import Any

from django.conf import settings

from records.models import Period, Type


def current() -> dict[str, Any]:
    types = Type.objects.values_list("code", "name", "own_fields")
    return {"site": settings.SITE_NAME, "types": {code: [name, fields] for code, name, fields in types}}


def types(period: Period) -> dict[int, Type]:
    """By id, and only to be shown. A period that kept no labels has today's."""
    found, kept = Type.objects.in_bulk(), period.labels["types"] if period.labels else {}
    for type in found.values():
        type.name, type.own_fields = kept.get(type.code, (type.name, type.own_fields))
    return found
