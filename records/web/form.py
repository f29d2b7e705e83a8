"""Render the record form, empty or refilled."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog import lookup
from records.guard.answers import Implausible
from records.models import Type
from records.values.content import SENT
from records.values.fields import FIELDS, Field
from records.values.text import storable
from records.web import asked, own_controls, sources
from records.web.pages import signed_in

# Anything else would be blanked by the browser's date picker, so it goes in a text field.
_PICKABLE = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d)?")


def show(
    request: HttpRequest,
    typed: Mapping[str, Any],
    *,
    status: int = 200,
    errors: dict[str, str] | None = None,
    warning: str = "",
    question: Implausible | None = None,
    stops: dict[str, Any] | None = None,
) -> HttpResponse:
    values = {name: typed.get(name, "") for name in ("token", "owner", "confirmed", "round")}
    if user := signed_in(request):
        values["owner"] = user.uuid
    context = controls(user, typed, errors or {}, new=True) | {
        "hidden": values,
        "warning": warning,
        "question": question,
        "stops": stops,
    }
    return render(request, "records/form.html", context, status=status)


def controls(
    user: User | None, typed: Mapping[str, Any], errors: dict[str, str], *, new: bool = False
) -> dict[str, Any]:
    """The context for records/_content.html. What is not `new` is a record, or an entry that is held."""
    values = {name: typed.get(name, "") for name in SENT}
    types, type, offer = [], None, None
    if user:
        with suppress(Error):  # What was typed goes back on screen even with the database away.
            types = lookup.offered_types()
            type = _chosen(values["type"], types)
            if "source" in errors and values["source"]:
                offer = sources.offer(values["source"], user)
    own = own_controls.of(type, types, typed, errors, new=new)
    labels = {"quantity": _("Amount")} if type and "money" in asked.by(type) else {}
    return {
        "new": new,
        "own": own,
        "has_own": bool(own) or own_controls.FIELDS_OF in typed or any(each.fields for each in types),
        "fields_of": type.code if type else values["type"],
        "aside": own_controls.aside(typed),
        "values": values,
        "controls": [_control(field, values, errors, labels) for field in FIELDS if field.required],
        "more": [_control(field, values, errors, labels) for field in FIELDS if not field.required],
        "more_is_filled": any(values[field.name] for field in FIELDS if not field.required),
        "errors": errors,
        "types": types,
        "type_options": [(each, _asks(each)) for each in types],
        "unlisted_type_asks": _asks(type) if type and type not in types else "",
        "type_is_listed": type in types,
        "offer": offer,
    }


def _chosen(code: str, types: list[Type]) -> Type | None:
    """A record may be of one that is retired, or the form's only type may be chosen for want of another."""
    if not code:
        return types[0] if len(types) == 1 else None
    listed = next((type for type in types if type.code == code), None)
    return listed or Type.objects.filter(code=storable(code)).first()


def _asks(type: Type) -> str:
    return json.dumps(its) if (its := asked.by(type)) else ""


def _control(
    field: Field, values: dict[str, str], errors: dict[str, str], labels: dict[str, str]
) -> dict[str, Any]:
    return {
        "name": field.name,
        "label": labels.get(field.name, field.label),
        "kind": field.kind.name,
        "template": f"records/kinds/{field.kind.name}.html",
        "value": values[field.name],
        "error": errors.get(field.name, ""),
        "pickable": _PICKABLE.fullmatch(values[field.name]),
    }
