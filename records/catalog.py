"""Types and sources."""

import secrets
import unicodedata

from django.core.exceptions import ValidationError
from django.db import models, transaction

from accounts.models import User
from records import events, feed
from records.content import storable
from records.events import Act
from records.models import Progress, Record, Source, Type
from records.outcomes import Invalid

SUGGESTIONS = 8


def check(instance: models.Model, exclude: list[str] | None = None) -> None:
    """Hold a model to its fields' own rules, and name each field that breaks one."""
    try:
        instance.clean_fields(exclude)
    except ValidationError as error:
        raise Invalid({name: f"{name}: {texts[0]}" for name, texts in error.message_dict.items()}) from None


@transaction.atomic
def add_type(*, code: str, name: str, unit: str, decimals: int, act: Act) -> Type:
    type = Type(code=code, name=name, unit=unit, decimals=decimals)
    check(type)
    if Type.objects.filter(code=code).exists():
        raise Invalid({"code": f"There is already a type with the code {code}."})
    type.save()
    changed("type", f"Added the type {name} ({code}), in {unit}", act)
    return type


def changed(what: str, summary: str, act: Act) -> None:
    """Every change to types or sources ends here, so that phones fetch them again."""
    # Random, since a count would repeat itself after a restore.
    Progress.objects.update_or_create(job="catalog", defaults={"number": secrets.randbits(50)})
    events.of_setup(what, summary, act).save()


def version() -> int:
    return feed.position("catalog")


def fold(text: str) -> str:
    """Without case or accents, for searching."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))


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
