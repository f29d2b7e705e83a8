"""The types and sources that content names."""

from collections.abc import Callable

from records.models import Source, Type
from records.values.content import Content
from records.values.text import storable

Finder = Callable[[str, str], tuple[Type | None, Source | None]]


def finder(contents: list[Content]) -> Finder:
    """Look up a whole batch's types and sources at once."""
    types = {type.code: type for type in Type.objects.all()}
    sources = {
        each.code: each for each in Source.objects.filter(code__in={storable(c.source) for c in contents})
    }
    return lambda type_code, source_code: (types.get(type_code), sources.get(source_code))
