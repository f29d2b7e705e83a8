"""What the console's filters are made of."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from typing import Any, cast
from urllib.parse import urlencode

import django_filters as filters
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from ops_console import field_filters
from records.models import Record, Type
from records.reports import maps
from records.values import quantities, times
from records.values.earth import Box
from records.values.fields import OWN

# What Totals narrows by as it drills down. They have no control, so each is named above the results.
NARROWING = ("from_source", "area", "round", "no_area", "without")


def day_options() -> dict[str, Any]:
    return {
        "widget": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        "validators": [MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(9000, 1, 1))],
    }


class FilterForm(forms.Form):
    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            text = _("%(until)s is before the first day, %(since)s. Change one of the two dates.")
            self.add_error("until", text % {"since": times.day(since), "until": times.day(until)})
        for name in self.fields:
            if name.endswith(field_filters.FROM):
                other = name.removesuffix(field_filters.FROM) + field_filters.TO
                least, most = self.cleaned_data.get(name), self.cleaned_data.get(other)
                if least is not None and most is not None and most < least:
                    text = _("%(most)s is less than %(least)s. Change one of the two numbers.")
                    self.add_error(other, text % {"least": self.data[name], "most": self.data[other]})

    def limit_days(self, most: int, text: Any) -> None:
        """For an answer that reads every record of its days."""
        if self.has_error("since") or self.has_error("until"):
            return
        since, until = self.cleaned_data["since"], self.cleaned_data["until"]
        if not since or not until or (until - since).days >= most:
            self.add_error("until", text % {"days": most})

    def common(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith(OWN)]

    def own(self) -> list[forms.BoundField]:
        """The filters by the chosen type's fields."""
        return [field for field in self.visible_fields() if field.name.startswith(OWN)]

    def narrowed(self) -> list[tuple[Any, Any, str]]:
        """The filters that a link of Totals set: the label, the words, and the address without it."""
        found = []
        for name in NARROWING:
            for label, words in self.chosen([name]):
                rest = [
                    pair for pair in self.data.items() if pair[0] not in (name, "page", "after", "before")
                ]
                found.append((label, words, f"?{urlencode(rest)}"))
        return found

    def chosen(self, names: Collection[str] = ()) -> Iterator[tuple[Any, Any]]:
        """The label of each filter in force, and its value in words."""
        for name, field in self.fields.items():
            if name == "sort" or (names and name not in names):
                continue
            match self.cleaned_data.get(name):
                case None | "" | False:
                    continue
                case True:
                    yield field.label, _("Yes")
                case date() as day:
                    yield field.label, times.day(day)
                case int() as thousandths:
                    yield field.label, quantities.shown(thousandths)
                case Box():
                    yield field.label, _("A part of the map")
                case str() if name == "within":
                    yield field.label, _("No place")
                case User() as person:
                    yield field.label, person.label
                case str() as code if isinstance(field, forms.ChoiceField):
                    yield field.label, dict(cast(Any, field.choices))[code]
                case value:
                    yield field.label, value


class FilterSet(filters.FilterSet):
    """What every list's filters share."""

    class Meta:
        form = FilterForm


class WithFields(FilterSet):
    """Filters of records, which gain those of the chosen type's own fields."""

    def __init__(self, query: QueryDict, rows: QuerySet[Record]) -> None:
        super().__init__(query, rows)
        self.types = list(Type.objects.all())
        named = [type for type in self.types if type.code == query.get("type") or len(self.types) == 1]
        self.one_type = named[0] if named else None
        asked = {name for name, text in query.items() if text and name.startswith(OWN)}
        if self.one_type:
            self.filters.update(field_filters.of(self.one_type, asked))
        # Just after the type is changed, the form still sends the filters of the one before.
        if not (self.type_changed and query.get("fields_of")):
            self.filters.update({name: field_filters.unknown(name) for name in asked - self.filters.keys()})

    @property
    def any_fields(self) -> bool:
        return any(type.fields for type in self.types)

    @property
    def type_changed(self) -> bool:
        code = self.one_type.code if self.one_type else ""
        return bool(self.data.get("fields_of", code) != code)


class AreaField(forms.CharField):
    """South, west, north and east, or "none". The map's links set it."""

    widget = forms.HiddenInput

    def clean(self, value: Any) -> Box | str:
        text: str = super().clean(value)
        try:
            return text if text in ("", "none") else Box.read(text)
        except ValueError:
            raise forms.ValidationError(_("This is not a part of the map.")) from None


class Area(filters.Filter):
    field_class = AreaField

    def filter(self, rows: QuerySet, area: Box | str) -> QuerySet:
        if isinstance(area, Box):
            return rows.filter(maps.within(area))
        return rows.exclude(maps.PLACED) if area else rows


class Since(filters.DateFilter):
    def __init__(self, field_name: str) -> None:
        super().__init__(field_name, label=_("From"), **day_options())

    def filter(self, rows: QuerySet, day: date | None) -> QuerySet:
        return rows.filter(**{f"{self.field_name}__gte": times.start_of(day)}) if day else rows


class Until(filters.DateFilter):
    def __init__(self, field_name: str) -> None:
        super().__init__(field_name, label=_("To"), **day_options())

    def filter(self, rows: QuerySet, day: date | None) -> QuerySet:
        return rows.filter(**{f"{self.field_name}__lt": times.end_of(day)}) if day else rows


def search_box(hint: Any) -> filters.Filter:
    return filters.CharFilter(
        method="search", label=_("Search"), widget=forms.SearchInput({"placeholder": hint})
    )


def choice(field_name: str, label: Any, choices: Any, **options: Any) -> filters.Filter:
    return filters.ChoiceFilter(field_name, label=label, choices=choices, empty_label=_("All"), **options)


def of_type() -> filters.Filter:
    types = Type.objects.all()
    return filters.ModelChoiceFilter(
        "type", label=_("Type"), queryset=types, to_field_name="code", empty_label=_("All")
    )


def read_elsewhere(rows: QuerySet, name: str, value: str) -> QuerySet:
    return rows


def this_month_unless_given(query: QueryDict) -> QueryDict:
    """With only a last day, the period is that day's month so far."""
    last, query = timezone.localdate(), query.copy()
    with suppress(ValueError):  # The form will say what is wrong with it.
        last = date.fromisoformat(query.get("until") or "")
    query["since"] = query.get("since") or last.replace(day=1).isoformat()
    query["until"] = query.get("until") or last.isoformat()
    return query
