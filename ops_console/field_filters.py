"""Filters by a type's own fields. They are offered when one type is chosen, or the site has only one."""

from collections.abc import Callable, Iterator
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from records.models import Type
from records.reports import own_values
from records.values import kinds, own_fields, quantities
from records.values.fields import Field
from records.values.problems import Unreadable

# What follows a number's name. No code has a dot, so these are never another field's name.
FROM, TO = ".from", ".to"


class _NumberField(forms.CharField):
    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})

    def clean(self, value: Any) -> int | None:
        typed = super().clean(value)
        try:
            return quantities.read(typed, 3) if typed else None
        except Unreadable as error:
            text = _("Type a number.") if error.problem.code == "digits" else str(error.problem)
            raise forms.ValidationError(text) from None


class _UnknownField(forms.CharField):
    widget = forms.HiddenInput

    def validate(self, value: str) -> None:
        if value:
            raise forms.ValidationError(_("Choose a type that has this field."))


class _Own(filters.Filter):
    def __init__(
        self, field_class: type[forms.Field], test: Callable[..., Q], *of: Field | Type, **options: Any
    ) -> None:
        super().__init__(**options)
        self.field_class, self.test, self.of = field_class, test, of

    def filter(self, rows: QuerySet, value: Any) -> QuerySet:
        return rows if value in (None, "") else rows.filter(self.test(*self.of, value))


def of(type: Type, asked: set[str]) -> Iterator[tuple[str, filters.Filter]]:
    """By name. A retired field has none, unless the address asks for it."""
    for field in type.fields:
        its = dict(_for(field, type))
        if not field.retired or asked & its.keys():
            yield from its.items()


def _for(field: Field, type: Type) -> Iterator[tuple[str, filters.Filter]]:
    name, label = field.name, field.label
    if isinstance(field.kind, kinds.Number):
        least, most = (text % {"field": label} for text in (_("%(field)s from"), _("%(field)s to")))
        yield name + FROM, _Own(_NumberField, own_values.at_least, field, type, label=least)
        yield name + TO, _Own(_NumberField, own_values.at_most, field, type, label=most)
    elif isinstance(field.kind, kinds.Choice):
        choices = [("", _("All")), *((choice, choice) for choice in field.kind.choices)]
        yield name, _Own(forms.ChoiceField, own_values.equal_to, field, type, label=label, choices=choices)
    else:
        longest = own_fields.LONGEST_TEXT
        yield name, _Own(forms.CharField, own_values.containing, field, type, label=label, max_length=longest)


def unknown(name: str) -> filters.Filter:
    """It is always an error: to ignore it would pass off every record as the answer."""
    return _Own(_UnknownField, Q, label=name)
