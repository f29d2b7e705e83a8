"""Types and sources."""

import secrets
import unicodedata
from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils.translation import gettext as _

from accounts.models import User
from records import events, feed, quantities
from records.content import Content, storable
from records.events import Act
from records.models import Dispute, Handover, Progress, Record, Source, Type
from records.outcomes import Invalid
from records.validation import Finder

SUGGESTIONS = 8


def check(instance: models.Model, exclude: list[str] | None = None) -> None:
    """Hold a model to its fields' own rules, and name each field that breaks one."""
    errors = {
        name: ["This holds a character that cannot be stored."]
        for name, value in vars(instance).items()
        if isinstance(value, str) and storable(value) != value
    }
    try:
        instance.clean_fields(exclude)
    except ValidationError as error:
        errors |= error.message_dict
    if errors:
        raise Invalid({name: f"{name}: {texts[0]}" for name, texts in errors.items()})


def assign(instance: models.Model, values: Mapping[str, object]) -> list[str]:
    """Set these, and say which changed."""
    changes = [
        f"{name} {_shown(name, getattr(instance, name))} → {_shown(name, value)}"
        for name, value in values.items()
        if getattr(instance, name) != value
    ]
    for name, value in values.items():
        setattr(instance, name, value)
    return changes


def _shown(name: str, value: object) -> object:
    return quantities.plain(value) if name in ("low", "high") and isinstance(value, int) else value


def lock() -> None:
    """Set-up changes are rare, so they simply take turns."""
    Progress.objects.select_for_update().get_or_create(job="catalog")


def is_used(type: Type) -> bool:
    return any(model.objects.filter(type=type).exists() for model in (Record, Dispute, Handover))


@transaction.atomic
def save_type(id: int | None, typed: Mapping[str, str], *, active: bool = True, act: Act) -> Type:
    """Add a type, or assign to this one. Its code never changes: phones and history hold it."""
    lock()
    type = Type.objects.select_for_update().get(id=id) if id else Type(code=typed["code"])
    frozen = (type.unit, type.decimals)
    values: dict[str, object] = {"name": typed["name"], "unit": typed["unit"], "active": active}
    for name in typed.keys() & {"decimals", "lookalike_minutes"}:
        values[name] = int(typed[name]) if typed[name].isdecimal() and len(typed[name]) < 9 else typed[name]
    changes = assign(type, values)
    check(type)
    changes += assign(type, {name: _bound(name, typed.get(name, ""), type) for name in ("low", "high")})
    if type.low is not None and type.high is not None and type.low > type.high:
        raise Invalid({"high": _("The upper limit is below the lower.")})
    if id and frozen != (type.unit, type.decimals) and is_used(type):
        raise Invalid({"unit": _("The unit and decimals are fixed, because it has records.")})
    _save(type, changes, act)
    return type


def _bound(name: str, text: str, type: Type) -> int | None:
    try:
        return quantities.read(text, type.decimals) if text else None
    except quantities.Unreadable as error:
        raise Invalid({name: str(error)}) from None


@transaction.atomic
def save_source(id: int | None, typed: Mapping[str, str], *, active: bool = True, act: Act) -> Source:
    lock()
    source = Source.objects.get(id=id) if id else Source(code=typed["code"])
    changes = assign(
        source, {"name": typed["name"], "area": typed["area"], "active": active and not source.merged_into_id}
    )
    check(index(source))
    _save(source, changes, act)
    return source


def _save(row: Type | Source, changes: list[str], act: Act) -> None:
    what = type(row).__name__.lower()
    if not row.pk and type(row).objects.filter(code=row.code).exists():
        raise Invalid(
            {
                "code": _("There is already a %(what)s with the code %(code)s.")
                % {"what": what, "code": row.code}
            }
        )
    summary = f"{row}: {', '.join(changes)}" if row.pk else f"Added the {what} {row}"
    if changes:
        row.save()
        changed(what, summary, act)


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


def finder(contents: list[Content]) -> Finder:
    """Look up a whole batch's types and sources at once."""
    types = {type.code: type for type in Type.objects.all()}
    sources = {
        each.code: each for each in Source.objects.filter(code__in={storable(c.source) for c in contents})
    }
    return lambda type_code, source_code: (types.get(type_code), sources.get(source_code))
