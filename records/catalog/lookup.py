"""The types and sources that content names."""

from collections.abc import Sequence
from dataclasses import dataclass

from records.catalog import search
from records.db import sql
from records.models import Source, Type
from records.values import quantities
from records.values.content import UNLISTED, Content
from records.values.kinds import Number
from records.values.text import storable


@dataclass(frozen=True)
class Known:
    types: dict[str, Type]
    sources: dict[str, Source]  # A merged source's code names the one that it became.

    def named_in(self, content: Content) -> tuple[Type | None, Source | None]:
        return self.types.get(content["type"]), self.sources.get(content["source"])


_NAMED = sql.Select(
    f"""FROM (SELECT 1) AS one
    LEFT JOIN {sql.among("records_type", "code")} t ON true
    LEFT JOIN {sql.among("records_source", "code")} s ON true""",
    t=Type,
    s=Source,
)
_OFFERED = sql.Select("FROM records_type t WHERE t.active ORDER BY t.name", t=Type)


def known(contents: Sequence[Content], *, by_hand: bool = False) -> Known:
    """Typed `by_hand`, text that is no source's exact code may name one in another case, or by its name."""
    pairs = _NAMED(*(sql.listed(storable(each[name]) for each in contents) for name in ("type", "source")))
    sources = {source.code: source.merged_into or source for _, source in pairs if source}
    if by_hand:
        unknown = {each["source"] for each in contents if not each[UNLISTED]} - {"", *sources}
        sources |= {text: source for text in unknown if (source := search.named(text))}
    return Known({type.code: type for type, _ in pairs if type}, sources)


def offered_types() -> list[Type]:
    return [type for [type] in _OFFERED()]


def settled(contents: Sequence[Content], *, dot_only: bool = False) -> list[Content]:
    """With the values of number fields written one way, so that 3,9 and 3.90 have one fingerprint.

    A text field's 007 stays as it is. A field's kind is permanent, so this never changes for one that exists.
    """
    rewritten = [_as_numbers(content, dot_only) for content in contents]
    if not any(rewritten):
        return list(contents)
    numbers = {
        (code, field.name)
        for code, type in known(contents).types.items()
        for field in type.fields
        if isinstance(field.kind, Number)
    }
    return [
        content.but(**{name: text for name, text in its.items() if (content["type"], name) in numbers})
        for content, its in zip(contents, rewritten, strict=True)
    ]


def _as_numbers(content: Content, dot_only: bool) -> dict[str, str]:
    """Those of its own fields that would be written otherwise if they were numbers."""
    texts = {
        name: quantities.canonical(quantities.unambiguous(text) if dot_only and "." in text else text)
        for name, text in content.own().items()
    }
    return {name: text for name, text in texts.items() if text != content[name]}
