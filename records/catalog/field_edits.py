"""Adding, changing and moving a type's own fields."""

from dataclasses import asdict, replace

from django.db import transaction

from records.catalog import revision, setup, versions
from records.catalog.field_forms import FieldForm, fields_of, offered
from records.catalog.setup import Typed
from records.guard.answers import Answer, Stale
from records.guard.tokens import Arrival
from records.history.events import Act
from records.models import Type
from records.values import own_fields
from records.values.content import fingerprint
from records.values.own_fields import Definition


def find(type: Type, *, code: str = "", kind: str = "") -> Definition | None:
    """The field that has this code. With no code, a blank one of this kind."""
    if code:
        return next((each for each in fields_of(type) if each.code == code), None)
    return Definition("", "", kind) if kind in own_fields.KINDS else None


def submit(arrival: Arrival, type_id: int, typed: Typed, *, code: str = "", kind: str = "") -> Answer:
    sent = fingerprint("field", f"{type_id} {code}", FieldForm.sent(typed) | {"kind": kind})
    return setup.guarded(arrival, sent, lambda act: save(type_id, typed, code=code, kind=kind, act=act))


@transaction.atomic
def save(type_id: int, typed: Typed, *, code: str = "", kind: str = "", act: Act) -> Definition:
    """Change the field that has this code, or add one of this kind."""
    revision.lock()
    type = Type.objects.get(id=type_id)
    if not (before := find(type, code=code, kind=kind)):
        raise Stale
    if code:
        versions.check(FieldForm(None, type, before), typed)
    field = replace(before, **FieldForm(typed, type, before).validated())
    if not code:
        _store(type, [*fields_of(type), field], f"added the field {field.name} ({field.code})", act)
    elif changes := _changes(before, field):
        fields = [field if each.code == code else each for each in fields_of(type)]
        _store(type, fields, f"field {code}: {changes}", act)
    return field


def _changes(before: Definition, after: Definition) -> str:
    old, new = (
        asdict(each) | {"choices": f"[{', '.join(offered(each))}]", "retired_choices": None}
        for each in (before, after)
    )
    return ", ".join(f"{name} {old[name]} → {new[name]}" for name in old if old[name] != new[name])


def order(type: Type) -> list[str]:
    """The codes of the fields that are asked for. It is the version of a move."""
    return [each.code for each in fields_of(type) if not each.retired]


def move_up(arrival: Arrival, type_id: int, code: str, *, seen: list[str]) -> Answer:
    """Change places with the field that is asked for before it."""

    def move(act: Act) -> None:
        type = Type.objects.get(id=type_id)
        if seen != order(type) or code not in seen[1:]:
            raise Stale
        above = seen[seen.index(code) - 1]
        fields = {each.code: each for each in fields_of(type)}
        fields[code], fields[above] = fields[above], fields[code]
        _store(type, list(fields.values()), f"moved the field {code} above {above}", act)

    return setup.guarded(arrival, fingerprint("move field", f"{type_id} {code}", {"seen": seen}), move)


def _store(type: Type, fields: list[Definition], summary: str, act: Act) -> None:
    type.own_fields = own_fields.dump(fields)
    type.save(update_fields=["own_fields"])
    revision.changed("type", f"{type}: {summary}", act)
