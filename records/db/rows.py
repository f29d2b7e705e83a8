"""Unsaved rows, for the few that every collection makes."""

import functools
from typing import Any, TypeVar

from django.db.models import Field, Model

M = TypeVar("M", bound=Model)


def new(model: type[M], **values: Any) -> M:
    """As `model(**values)`, in half the time: Django is quick only when it is given every column in order."""
    defaults, made, places, relations = _layout(model)
    cells, related = defaults.copy(), []
    for place, field in made:
        if field.name not in values:
            cells[place] = field.get_default()
    for name, value in values.items():
        if value is not None and name in relations:
            related.append((relations[name], value))
            value = value.pk
        cells[places[name]] = value
    row = model(*cells)
    for field, value in related:
        field.set_cached_value(row, value)
    return row


@functools.cache
def _layout(model: type[Model]) -> tuple[list[Any], list[tuple[int, Field]], dict[str, int], dict[str, Any]]:
    """The columns' defaults, those that are made anew each time, each name's place, and the relations."""
    fields = list(enumerate(model._meta.fields))
    return (
        [field.get_default() for _, field in fields],
        [(place, field) for place, field in fields if callable(field.default) and field.has_default()],
        {name: place for place, field in fields for name in (field.name, field.attname)},
        {field.name: field for _, field in fields if field.is_relation},
    )
