"""What every change to the set-up shares: a form that checks it, and the guard around both."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from records.catalog import revision
from records.guard.answers import Answer, Invalid, Outcome
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history.events import Act
from records.models import Source
from records.values import keys, quantities
from records.values.text import storable, tidy

Typed = Mapping[str, Any]  # What was sent, by field name: a POST, or a command's arguments.

DAMAGED = gettext_lazy("The page was damaged. Send it again.")


class SetupForm(forms.Form):
    """It validates and never saves. A rule makes one under the lock, and a page makes another to show."""

    use_required_attribute = False

    def __init__(self, typed: Typed | None = None, **options: Any) -> None:
        data = None if typed is None else {**self.sent(typed), **self._passwords(typed)}
        super().__init__(data, auto_id="%s", label_suffix="", **options)
        for field in self.fields.values():
            field.widget.attrs.setdefault("autocomplete", "off")
            field.widget.attrs.pop("maxlength", None)  # A browser would cut pasted text without a word.
            if isinstance(field, forms.CharField):
                field.validators = [_can_be_stored, *field.validators]

    @classmethod
    def sent(cls, typed: Typed) -> dict[str, str]:
        """Its values, tidied, for a fingerprint. That is a fast hash, so no password is among them."""
        names = cls.base_fields.keys() - cls._passwords(typed).keys()
        return {name: tidy(str(typed[name])) for name in names if name in typed}

    @classmethod
    def _passwords(cls, typed: Typed) -> dict[str, str]:
        fields = cls.base_fields.items()
        return {name: typed.get(name, "") for name, field in fields if isinstance(field, PasswordField)}

    def keep_unsent(self, *names: str) -> None:
        """A command or a program that does not send one of these leaves it as it is."""
        if self.is_bound:
            self.data = {**{name: self.initial.get(name) for name in names}, **self.data}

    def validated(self) -> dict[str, Any]:
        """The cleaned values, or a refusal that names each wrong field."""
        if not self.is_valid():
            raise Invalid({name: str(texts[0]) for name, texts in self.errors.items()})
        return self.cleaned_data

    def show(self, errors: Mapping[str, str]) -> dict[str, str]:
        """Carry the errors that a rule gave, and no others. Returns them with their labels, for a summary."""
        self.errors.clear()
        summary = dict(errors)
        for name in errors.keys() & self.fields.keys():
            if self.is_bound:
                self.add_error(name, errors[name])
            summary[name] = f"{self[name].label}: {errors[name]}"
        return summary


class PasswordField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(strip=False, widget=widget, **options)


def check_secret(*, sound: bool, used: bool) -> None:
    """A form that makes a secret brings it along, so that a repeat can show the same one."""
    if not sound:
        raise Invalid({"": str(DAMAGED)})
    if used:
        raise Invalid({"": _("This form was already sent. Check the list before you send it again.")})


def _can_be_stored(text: str) -> None:
    if storable(text) != text:
        raise ValidationError(_("This holds a character that cannot be stored. Type it again."))


def guarded(arrival: Arrival, fingerprint: str, change: Callable[[Act], object]) -> Answer:
    """Make a change once. It validates inside, so a repeat is answered before it could be refused."""

    def effect() -> Outcome:
        revision.lock()
        change(Act(arrival.actor, arrival.now))
        return Outcome()

    return once(arrival, fingerprint, effect)


def pressed(arrival: Arrival, button: str) -> Arrival:
    """The arrival under that button's own key."""
    return replace(arrival, key=keys.for_button(arrival.key, button))


def assign(row: models.Model, values: Mapping[str, object]) -> list[str]:
    """Set these, and say which changed."""
    changes = [
        f"{name} {_shown(name, getattr(row, name))} → {_shown(name, value)}"
        for name, value in values.items()
        if getattr(row, name) != value
    ]
    for name, value in values.items():
        setattr(row, name, value)
    return changes


def _shown(name: str, value: object) -> object:
    if value is None or value == "":
        return "—"
    return quantities.plain(value) if name in ("low", "high") and isinstance(value, int) else value


def require_unmerged(source: Source) -> None:
    """It reads the source again, since a page may be older than the merge."""
    source.refresh_from_db()
    if source.merged_into:
        raise Invalid({"": _("This was already merged into %(source)s.") % {"source": source.merged_into}})
