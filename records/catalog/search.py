"""Finding sources by what someone types."""

from django.db import models

from accounts.models import User
from records.models import Record, Source
from records.values.folding import fold
from records.values.text import storable

SUGGESTIONS = 8


def index(source: Source) -> Source:
    source.search_text = fold(f"{source.code} {source.name} {source.area}")
    return source


def matching(text: str) -> models.QuerySet[Source]:
    sources = Source.objects.order_by("code")
    for word in fold(storable(text)).split()[:5]:
        sources = sources.filter(search_text__contains=word)
    return sources


def by_code(text: str) -> list[Source]:
    """The sources that a typed code names: a merged one's code names the source that it became.

    Case counts only between codes that differ in nothing else, and then the exact one wins.
    """
    code = storable(text).strip()
    sources = Source.objects.select_related("merged_into").order_by("code")
    named = list(sources.filter(code=code))
    if not named:
        starting = sources.filter(search_text__startswith=f"{fold(code)} ")
        named = [source for source in starting if fold(source.code) == fold(code)]
    return list(dict.fromkeys(source.merged_into or source for source in named))


def suggest(text: str, *, collector: User) -> list[Source]:
    """Active sources that fit: the exact code, then the collector's recent ones, then others."""
    latest = Record.objects.filter(collector=collector).order_by("-collected_at")
    recent = list(dict.fromkeys(latest.values_list("source_id", flat=True)[:200]))
    fitting = matching(text).filter(active=True)
    found = [
        *fitting.filter(code=storable(text).strip()),
        *sorted(fitting.filter(id__in=recent), key=lambda source: recent.index(source.id)),
        *fitting[:SUGGESTIONS],
    ]
    return list(dict.fromkeys(found))[:SUGGESTIONS]
