"""The office's reasons, as a source may read them. One reason can cover many records, and name anybody."""

import functools
import re
from collections.abc import Collection, Iterable
from uuid import UUID

from django.utils.text import Truncator

from accounts.folding import fold
from records.catalog import revision
from records.models import Event, Source, Type

LONGEST = 200
_WORD = re.compile(r"[^\s,;:!?()\[\]\"“”«»]+")
_PART = re.compile(r"[^\W_]+")
_PHONE_OR_ACCOUNT = re.compile(r"\+?\d(?:[ -]?\d){8,}")


class Discreet:
    """Blanks out other sources' codes and the words of their names, and any phone or account number."""

    @functools.cached_property
    def _private(self) -> frozenset[str]:
        return _codes_and_names(revision.current())

    @functools.cached_property
    def _common(self) -> set[str]:
        return {word for name in Type.objects.values_list("name", flat=True) for word in _words(name)}

    def told(self, reason: str, to: Source) -> str:
        own = {fold(to.code), *_words(to.name)}

        def shown(found: re.Match[str]) -> str:
            word = fold(found[0]).strip(".'#")
            parts = {word, *_PART.findall(word)}
            named = word not in own and (parts & self._private) - own - self._common
            return "…" if named else found[0]

        blanked = _WORD.sub(shown, _PHONE_OR_ACCOUNT.sub("…", reason))
        return Truncator(re.sub("…( …)+", "…", blanked)).chars(LONGEST)


@functools.lru_cache(1)
def _codes_and_names(version: int) -> frozenset[str]:
    """Read once for each version of the catalog."""
    found: set[str] = set()
    for code, name in Source.objects.values_list("code", "name").iterator():
        found.update([fold(code), *_words(name)])
    return frozenset(found)


def _words(name: str) -> Iterable[str]:
    """But for numbers and the shortest Latin ones, which name nobody."""
    words = _PART.findall(fold(name))
    return (word for word in words if not word.isdecimal() and (len(word) > 2 or not word.isascii()))


def moved(records: Collection[UUID]) -> set[UUID]:
    """Those that have been another source's, other than by a merge. Their reasons are about that one too."""
    moves = Event.objects.filter(record__in=records, former_source__isnull=False, routine=False)
    return set(moves.values_list("record", flat=True))
