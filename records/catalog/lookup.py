"""The types and sources that content names."""

from collections.abc import Sequence
from dataclasses import dataclass

from records.models import Source, Type
from records.values.content import Content
from records.values.text import storable


@dataclass(frozen=True)
class Known:
    types: dict[str, Type]
    sources: dict[str, Source]  # A merged source's code names the one that it became.

    def named_in(self, content: Content) -> tuple[Type | None, Source | None]:
        return self.types.get(content["type"]), self.sources.get(content["source"])


def known(contents: Sequence[Content]) -> Known:
    types = {type.code: type for type in Type.objects.all()}
    named = Source.objects.filter(code__in={storable(content["source"]) for content in contents})
    return Known(types, {source.code: source.merged_into or source for source in named})
