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
