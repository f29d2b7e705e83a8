"""What a type asks for besides the usual fields, as the phone's scripts are told it."""

from typing import Any

from records.models import Type
from records.values import kinds
from records.values.fields import Field


def by(type: Type) -> dict[str, Any]:
    """Only what is set, so that a plain type costs a phone nothing."""
    fields = [described(field) for field in type.fields]
    asked = {"fields": fields, "place": type.place, "photo": type.photo, "money": type.is_money}
    return {name: value for name, value in asked.items() if value}


def described(field: Field) -> dict[str, Any]:
    """One of a type's own fields, as static/js/phone/kinds.js has it."""
    kind = field.kind
    about = {"name": field.name, "label": field.label, "kind": kind.name, "longest": kind.longest}
    about |= {"optional": not field.required, "retired": field.retired}
    if isinstance(kind, kinds.Number):
        about["decimals"] = kind.decimals
    if isinstance(kind, kinds.Choice):
        about["choices"] = kind.offered
    return about
