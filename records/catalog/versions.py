"""The version of something in the set-up: the values that its form showed.

A form carries them, so an edit made on an old page changes nothing, and can be told what is new.
"""

import json
from contextlib import suppress
from dataclasses import dataclass

from django import forms
from django.utils.translation import gettext as _

from records.catalog.setup import PasswordField, SetupForm, Typed
from records.guard.answers import Stale
from records.values.text import storable, tidy


@dataclass(frozen=True)
class Change:
    label: str
    before: str
    now: str


def of(form: SetupForm) -> str:
    return json.dumps(_stored(form), sort_keys=True)


def check(form: SetupForm, typed: Typed) -> None:
    """Call it under the set-up lock, with a form for the row as it is now."""
    before = seen(typed)
    # As in a fingerprint, a blank counts as absent, so a field that is added later outdates no page.
    if not before or any(before.get(name, "") != now for name, now in _stored(form).items()):
        raise Stale


def seen(typed: Typed) -> dict[str, str]:
    """What the page showed. Nothing, if its version cannot be read."""
    with suppress(ValueError, AttributeError, RecursionError):
        return {name: storable(str(text)) for name, text in json.loads(typed.get("version", "")).items()}
    return {}


def changes(form: SetupForm, typed: Typed) -> list[Change]:
    before = seen(typed)
    return [
        Change(str(form[name].label), _said(form.fields[name], before[name]), _said(form.fields[name], now))
        for name, now in _stored(form).items()
        if before.get(name, now) != now
    ]


def catch_up(form: SetupForm, typed: Typed) -> None:
    """Keep what the person edited, and bring the form's other fields up to date."""
    before = seen(typed)
    untouched = {
        name: now
        for name, now in _stored(form).items()
        if _text(form.fields[name], form[name].data) == tidy(before.get(name, ""))
    }
    form.data = {**form.data, **untouched}


def _stored(form: SetupForm) -> dict[str, str]:
    return {
        name: _text(field, form[name].initial)
        for name, field in form.fields.items()
        if not field.disabled and not isinstance(field, PasswordField)
    }


def _text(field: forms.Field, value: object) -> str:
    """As a browser would send it."""
    if isinstance(field, forms.BooleanField):
        return "on" if value else ""
    return "" if value is None else str(value)


def _said(field: forms.Field, text: str) -> str:
    if isinstance(field, forms.BooleanField):
        return _("Yes") if text else _("No")
    return str(dict(getattr(field, "choices", [])).get(text, text))
