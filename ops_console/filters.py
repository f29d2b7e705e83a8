"""The console's searches and filters. Every one is in the address, so a view can be shared."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

import django_filters as filters
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Upper
from django.http import QueryDict
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django_filters.fields import ModelChoiceField

from accounts.models import User
from ops_console import field_filters
from records.catalog import search
from records.models import Dispute, Import, Record, Token, Type
from records.reports import maps, own_values, totals
from records.values import keys, kinds, quantities, times
from records.values.earth import Box
from records.values.fields import OWN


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

    def common(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith(OWN)]

    def own(self) -> list[forms.BoundField]:
        """The filters by the chosen type's fields."""
        return [field for field in self.visible_fields() if field.name.startswith(OWN)]

    def chosen(self) -> Iterator[tuple[Any, Any]]:
        """The label of each filter in force, and its value in words."""
        for name, field in self.fields.items():
            match self.cleaned_data.get(name):
                case None | "":
                    continue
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
                    yield field.label, dict(field.widget.choices)[code]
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


MOST_OFFERED = 1500


class PersonSelect(forms.Select):
    """With more people than a page can offer, the username is typed."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        if User.objects.all()[MOST_OFFERED:].exists():
            return forms.TextInput({"placeholder": _("Username")}).render(name, value, attrs, renderer)
        return super().render(name, value, attrs, renderer)


class PersonField(ModelChoiceField):
    widget = PersonSelect

    def label_from_instance(self, person: User) -> str:
        return person.label


class Person(filters.ModelChoiceFilter):
    field_class = PersonField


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


def person(field_name: str, label: Any = None) -> filters.Filter:
    people = User.objects.all()
    return Person(
        field_name,
        label=label or _("Collector"),
        queryset=people,
        to_field_name="username",
        empty_label=_("All"),
    )


def of_type() -> filters.Filter:
    types = Type.objects.all()
    return filters.ModelChoiceFilter(
        "type", label=_("Type"), queryset=types, to_field_name="code", empty_label=_("All")
    )


def read_elsewhere(rows: QuerySet, name: str, value: str) -> QuerySet:
    return rows


def key_or_receipt(text: str) -> Q:
    # A receipt derives from its key, so one index finds both.
    return Q(receipt=keys.receipt_as_heard(text)) | Q(receipt__in=keys.receipts(text), key=text)


def records_under(text: str) -> list[UUID]:
    """What a key or a receipt was spent on, and the record that its held content may have become."""
    tokens = Token.objects.filter(key_or_receipt(text)).select_related("user")
    return [token.record_id or keys.record_id(token.user, token.key) for token in tokens]


class Tokens(FilterSet):
    q = search_box(_("Key or receipt"))
    owner = person("user", _("Owner"))
    state = choice("state", _("State"), [*Token.State.choices, ("expired", _("Expired"))], method="in_state")

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        return rows.filter(key_or_receipt(text))

    def in_state(self, rows: QuerySet, name: str, state: str) -> QuerySet:
        if state == Token.State.SPENT:
            return rows.filter(state=state)
        lookup = "expires_at__lte" if state == "expired" else "expires_at__gt"
        return rows.filter(state=Token.State.OPEN, **{lookup: timezone.now()})


class Records(WithFields):
    q = search_box(_("Receipt, key, slip or source"))
    collector = person("collector")
    type = of_type()
    status = choice("status", _("Status"), Record.Status.choices)
    since = Since("collected_at")
    until = Until("collected_at")
    within = Area(label=_("Place"))
    imported = filters.ModelChoiceFilter(
        label=_("Import"), queryset=Import.objects.all(), widget=forms.HiddenInput
    )

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        # Looked up one by one, because a database scans the table for an OR across them.
        by_slip = (
            Record.objects.exclude(reference="")
            .alias(slip=Upper("reference"))
            .filter(slip=Upper(Value(text)))
        )
        named = Record.objects.filter(id__in=records_under(text)).values_list("id", flat=True)
        if ids := [*named, *by_slip.values_list("id", flat=True)[:500]]:
            return rows.filter(Q(id__in=ids) | Q(source__in=search.by_code(text)))
        return rows.filter(source__in=search.by_code(text) or search.matching(text))

    def tally(self) -> totals.Tally | None:
        """The count and the sums of what it finds."""
        if not self.is_valid():
            return None
        among = self.queryset
        for name in ("q", "collector", "since", "until", "imported"):  # Those that an index serves.
            among = self.filters[name].filter(among, self.form.cleaned_data[name])
        return totals.tally(self.qs, among=among)


class Disputes(FilterSet):
    q = search_box(_("Key or receipt"))
    state = filters.ChoiceFilter(
        label=_("State"),
        choices=[("decided", _("Decided")), ("all", _("All"))],
        empty_label=_("Open"),
        method=read_elsewhere,
    )
    kind = choice("kind", _("Kind"), Dispute.Kind.choices)
    collector = person("collector")
    type = of_type()
    source = filters.CharFilter(label=_("Source code"), method="from_source")
    since = Since("opened_at")
    until = Until("opened_at")

    def kept(self) -> str:
        """For a link that keeps the filter, and drops the page, whose rows may be decided by then."""
        chosen = {name: text for name, text in self.data.items() if text and name in self.filters}
        return f"?{urlencode(chosen)}" if chosen else ""

    def from_source(self, rows: QuerySet, name: str, code: str) -> QuerySet:
        return rows.filter(source__in=search.by_code(code))

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        return rows.filter(key_or_receipt(text) | Q(record__in=records_under(text)))

    def filter_queryset(self, rows: QuerySet) -> QuerySet:
        """The queue shows what is open, unless asked for more or searched."""
        chosen = self.form.cleaned_data
        state = chosen.get("state") or ("all" if chosen.get("q") else Dispute.State.OPEN)
        found: QuerySet = super().filter_queryset(rows)
        return found if state == "all" else found.filter(state=state)


class Handovers(FilterSet):
    collector = person("collector")
    type = of_type()
    since = Since("signed_at")
    until = Until("signed_at")


class Totals(WithFields):
    by = filters.ChoiceFilter(
        label=_("By"),
        choices=[("collector", _("Collector")), ("day", _("Day"))],
        empty_label=_("Source"),
        method=read_elsewhere,
    )
    collector = person("collector")
    type = of_type()
    since = Since("collected_at")
    until = Until("collected_at")

    def __init__(self, query: QueryDict, rows: QuerySet[Record]) -> None:
        super().__init__(query, rows)
        self.choices = {
            field.name: (field, types) for field, types in own_values.of_kind(kinds.Choice, self.types)
        }
        by = self.filters["by"].extra
        by["choices"] = [*by["choices"], *((name, field.label) for name, (field, _) in self.choices.items())]

    def lookups(self) -> dict[str, Any]:
        chosen = self.form.cleaned_data
        period = {
            "collected_at__gte": times.start_of(chosen["since"]),
            "collected_at__lt": times.end_of(chosen["until"]),
        }
        return period | {name: chosen[name] for name in ("collector", "type") if chosen[name]}


class Period(FilterSet):
    since = Since("collected_at")
    until = Until("collected_at")


class Activity(FilterSet):
    person = person("actor", _("Person"))
    about = choice(
        "type",
        _("About"),
        [
            ("record", _("Records")),
            ("dispute", _("Disputes")),
            ("handover", _("Handovers")),
            ("setup", _("Set-up")),
        ],
        lookup_expr="startswith",
    )
    since = Since("at")
    until = Until("at")


def this_month_unless_given(query: QueryDict) -> QueryDict:
    """With only a last day, the period is that day's month so far."""
    last, query = timezone.localdate(), query.copy()
    with suppress(ValueError):  # The form will say what is wrong with it.
        last = date.fromisoformat(query.get("until") or "")
    query["since"] = query.get("since") or last.replace(day=1).isoformat()
    query["until"] = query.get("until") or last.isoformat()
    return query
