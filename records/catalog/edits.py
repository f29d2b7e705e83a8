"""Adding and changing types and sources."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils.translation import gettext as _

from records.catalog import revision, search
from records.guard.answers import Invalid
from records.history.events import Act
from records.models import Dispute, Handover, Record, Source, Type
from records.values import quantities
from records.values.text import Unreadable, storable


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


def is_used(type: Type) -> bool:
    return any(model.objects.filter(type=type).exists() for model in (Record, Dispute, Handover))


@transaction.atomic
def save_type(id: int | None, typed: Mapping[str, str], *, active: bool = True, act: Act) -> Type:
    """Add a type, or assign to this one. Its code never changes: phones and history hold it."""
    revision.lock()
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
    except Unreadable as error:
        raise Invalid({name: str(error)}) from None


@transaction.atomic
def save_source(id: int | None, typed: Mapping[str, str], *, active: bool = True, act: Act) -> Source:
    revision.lock()
    source = Source.objects.get(id=id) if id else Source(code=typed["code"])
    changes = assign(
        source, {"name": typed["name"], "area": typed["area"], "active": active and not source.merged_into_id}
    )
    check(search.index(source))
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
        revision.changed(what, summary, act)
