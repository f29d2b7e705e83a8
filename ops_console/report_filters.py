"""The filters of Totals, a statement and Exceptions."""

from typing import Any

import django_filters as filters
from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from ops_console.drill_filters import GROUPINGS, NO_ROUND, Narrowed
from ops_console.filter_parts import FilterForm, FilterSet, Since, Until, choice, of_type, read_elsewhere
from ops_console.filters import person
from records.models import Record, Round, Type
from records.reports import groupings, own_values
from records.reports.exceptions.findings import Reason
from records.values import kinds, times


class Tick(filters.Filter):
    field_class = forms.BooleanField


class Totals(Narrowed):
    by = filters.ChoiceFilter(label=_("By"), empty_label=_("Source"), method=read_elsewhere)
    collector = person("collector")
    type = of_type()
    since = Since("collected_at")
    until = Until("collected_at")
    nothing = Tick(label=_("Include those with nothing"), method=read_elsewhere)
    last = Tick(label=_("Last collected, by source"), method=read_elsewhere)
    sort = filters.ChoiceFilter(label=_("Order"), method=read_elsewhere, widget=forms.HiddenInput)

    def __init__(self, query: QueryDict, rows: QuerySet[Record]) -> None:
        if query.get("by") == "source":  # The control's first option, which has no value.
            query = query.copy()
            query["by"] = ""
        super().__init__(query, rows)
        self.labels: dict[str, Any] = {**GROUPINGS, **dict(self.choice_labels)}
        if query.get("by") != "round" and not Round.objects.exists():
            del self.labels["round"]
        self.filters["by"].extra["choices"] = [each for each in self.labels.items() if each[0] != "source"]
        numbers = [field.name for field, _types in own_values.of_kind(kinds.Number, self.types)]
        columns = ["name", "records", "total", "last", *numbers]
        self.filters["sort"].extra["choices"] = [(way + name, name) for name in columns for way in ("", "-")]

    @property
    def grouped_by(self) -> str:
        return (self.is_valid() and self.form.cleaned_data["by"]) or "source"

    @property
    def with_last(self) -> bool:
        """Of a source with nothing, it is the first thing that anyone asks."""
        chosen = self.form.cleaned_data
        return self.is_valid() and self.grouped_by == "source" and (chosen["last"] or chosen["nothing"])

    def lookups(self) -> dict[str, Any]:
        chosen = self.form.cleaned_data
        period = {
            "collected_at__gte": times.start_of(chosen["since"]),
            "collected_at__lt": times.end_of(chosen["until"]),
        }
        return period | {name: chosen[name] for name in ("collector", "type") if chosen[name]}

    def scope(self) -> groupings.Scope:
        chosen = self.form.cleaned_data
        return groupings.Scope(
            chosen["since"],
            chosen["until"],
            type=self.one_type,
            collector=chosen["collector"],
            source=chosen["from_source"],
            area="" if chosen["no_area"] else chosen["area"] or None,
            round_id=int(chosen["round"]) if chosen["round"] not in ("", NO_ROUND) else None,
        )


class Period(FilterSet):
    since = Since("collected_at")
    until = Until("collected_at")


class ExceptionsForm(FilterForm):
    def clean(self) -> None:
        super().clean()
        self.limit_days(366, _("Choose up to %(days)s days."))


class Exceptions(FilterSet):
    """Only its form is used: a record is judged beside its neighbours, whoever collected them."""

    collector = person("collector")
    reason = choice("reason", _("Reason"), Reason.choices)
    type = of_type()
    since = Since("collected_at")
    until = Until("collected_at")

    class Meta:
        form = ExceptionsForm

    def __init__(self, query: QueryDict, rows: QuerySet[Record]) -> None:
        super().__init__(query, rows)
        unused = _unused_reasons() - {query.get("reason", "")}
        self.filters["reason"].extra["choices"] = [each for each in Reason.choices if each[0] not in unused]


def _unused_reasons() -> set[str]:
    """Those about rounds, places or photos, on a site that has none."""
    types = Type.objects.all()
    unused: set[str] = set()
    if not Round.objects.exists():
        unused |= {Reason.AMOUNT, Reason.OFF_ROUND}
    if not any(type.place for type in types):
        unused.add(Reason.FAR)
    if not any(type.photo for type in types):
        unused |= {Reason.PHOTO_REUSED, Reason.PHOTO_OVERDUE}
    return unused
