"""Render the record form, empty or refilled."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.models import User
from records.catalog import lookup
from records.guard.answers import Implausible
from records.values.content import SENT
from records.values.fields import FIELDS, Field
from records.web import asked, sources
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
) -> HttpResponse:
    values = {name: typed.get(name, "") for name in ("token", "owner", "confirmed")}
    if user := signed_in(request):
        values["owner"] = user.uuid
    context = controls(user, typed, errors or {}) | {
        "hidden": values,
        "warning": warning,
        "question": question,
    }
    return render(request, "records/form.html", context, status=status)


def controls(user: User | None, typed: Mapping[str, Any], errors: dict[str, str]) -> dict[str, Any]:
    """The context for records/_content.html."""
    values = {name: typed.get(name, "") for name in SENT}
    types, offer = [], None
    if user:
        with suppress(Error):  # What was typed goes back on screen even with the database away.
            types = lookup.offered_types()
            if "source" in errors and values["source"]:
                offer = sources.offer(values["source"], user)
    return {
        "values": values,
        "controls": [_control(field, values, errors) for field in FIELDS if field.required],
        "more": [_control(field, values, errors) for field in FIELDS if not field.required],
        "more_is_filled": any(values[field.name] for field in FIELDS if not field.required),
        "errors": errors,
        "types": types,
        "type_options": [(type, json.dumps(its) if (its := asked.by(type)) else "") for type in types],
        "type_is_listed": any(type.code == values["type"] for type in types),
        "offer": offer,
    }


def _control(field: Field, values: dict[str, str], errors: dict[str, str]) -> dict[str, Any]:
    return {
        "name": field.name,
        "label": field.label,
        "kind": field.kind.name,
        "template": f"records/kinds/{field.kind.name}.html",
        "value": values[field.name],
        "error": errors.get(field.name, ""),
        "pickable": _PICKABLE.fullmatch(values[field.name]),
    }
