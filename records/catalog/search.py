"""Finding sources by what someone types. static/js/phone/search.js does the same on the phone."""

import re

from django.db import models

from accounts.folding import fold
from accounts.models import User
from records.models import Record, Source
from records.values.text import storable

SUGGESTIONS = 8
MOST_WORDS = 5
LONGEST_CODE = 64


def index(source: Source) -> Source:
    source.search_text = search_text(source.code, source.name, source.area)
    return source


def search_text(code: str, name: str, area: str) -> str:
    """Every word stands between spaces and the name between tabs, so that whole matches can be told."""
    return f" {fold(code)} \t {fold(name)} \t {fold(area)} "


def matching(text: str) -> models.QuerySet[Source]:
    sources = Source.objects.order_by("code")
    for word in _words(text):
        sources = sources.filter(search_text__contains=word)
    return sources


def coded_like(code: str) -> models.QuerySet[Source]:
    """Those whose own code is this one, however it is written."""
    return Source.objects.filter(search_text__startswith=f" {fold(storable(code))} \t").order_by("code")


def by_code(text: str) -> list[Source]:
    """The sources that a typed code names: a merged one's code names the source that it became.

    Case counts only between codes that differ in nothing else, and then the exact one wins.
    """
    exact = Source.objects.filter(code=storable(text).strip())
    found = exact.select_related("merged_into") or coded_like(text).select_related("merged_into")
    return list(dict.fromkeys(source.merged_into or source for source in found))


def named(text: str) -> Source | None:
    """The one source that this code or whole name can mean."""
    found = by_code(text) or list(_by_name(text)[:2])
    return found[0] if len(found) == 1 else None


def suggest(text: str, *, collector: User, most: int = SUGGESTIONS) -> list[Source]:
    """Active sources that fit: the code, the whole name, the collector's recent ones, whole words, others."""
    latest = Record.objects.filter(collector=collector).order_by("-collected_at")
    recent = list(dict.fromkeys(latest.values_list("source_id", flat=True)[:200]))
    whole = fitting = matching(text).filter(active=True)
    found = sorted(fitting.filter(id__in=recent), key=lambda source: recent.index(source.id))
    if words := _words(text):
        coded = [source for source in by_code(text) if source.active] or _with_zeros(text)
        for word in words:
            whole = whole.filter(search_text__contains=f" {word} ")
        found = [*coded, *_by_name(text)[:most], *found, *whole[:most]]
    return list(dict.fromkeys([*found, *fitting[:most]]))[:most]


def _words(text: str) -> list[str]:
    return fold(storable(text)).split()[:MOST_WORDS]


def _by_name(text: str) -> models.QuerySet[Source]:
    whole = f"\t {fold(storable(text))} \t"
    return Source.objects.filter(active=True, search_text__contains=whole).order_by("code")


def _with_zeros(text: str) -> list[Source]:
    """033 for 33. It is only offered, never taken, since those may be two sources."""
    if not re.fullmatch("[0-9]+", digits := fold(text)):
        return []
    codes = [digits.zfill(length) for length in range(len(digits) + 1, LONGEST_CODE + 1)]
    return list(Source.objects.filter(active=True, code__in=codes).order_by("code"))
