"""The filters that Totals sets as it drills down. The list of records takes them too."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import QuerySet
from django.db.models.lookups import IsNull
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from accounts.folding import fold
from ops_console.filter_parts import WithFields, read_elsewhere
from records.models import Record, Round, Source
from records.reports import on_rounds, own_values
from records.values import kinds

NO_ROUND = "none"
GROUPINGS = {
    "source": _("Source"),
    "area": _("Area"),
    "collector": _("Collector"),
    "round": _("Round"),
    "day": _("Day"),
    "month": _("Month"),
}


def _hidden_choice(label: Any, choices: Any, method: Any) -> filters.Filter:
    return filters.ChoiceFilter(label=label, choices=choices, method=method, widget=forms.HiddenInput)


class Narrowed(WithFields):
    def __init__(self, query: QueryDict, rows: QuerySet[Record]) -> None:
        super().__init__(query, rows)
        self.choices = {
            field.name: (field, types) for field, types in own_values.of_kind(kinds.Choice, self.types)
        }
        rounds = Round.objects.all() if query.get("round") else []
        named_rounds = [(NO_ROUND, _("On no round")), *((str(round.id), round.name) for round in rounds)]
        self.choice_labels = list(self._choice_labels())
        self.filters.update(
            from_source=filters.ModelChoiceFilter(
                "source", label=_("Source"), queryset=Source.objects.all(), widget=forms.HiddenInput
            ),
            area=filters.CharFilter("source__area", "exact", label=_("Area"), widget=forms.HiddenInput),
            no_area=_hidden_choice(_("Area"), [("1", _("Not given"))], self._with_no_area),
            without=_hidden_choice(_("Not given"), self.choice_labels, self._without),
            round=_hidden_choice(_("Round"), named_rounds, read_elsewhere),
        )

    def _choice_labels(self) -> Iterator[tuple[str, str]]:
        """One that reads like another way of grouping says whose it is."""
        labels = [*GROUPINGS.values(), *(field.label for field, _types in self.choices.values())]
        uses = Counter(fold(str(label)) for label in labels)
        for name, (field, types) in self.choices.items():
            whose = ", ".join(type.name for type in types)
            yield name, f"{field.label} ({whose})" if uses[fold(field.label)] > 1 else field.label

    def _with_no_area(self, rows: QuerySet, name: str, value: str) -> QuerySet:
        return rows.filter(source__area="")

    def _without(self, rows: QuerySet, name: str, choice: str) -> QuerySet:
        return rows.filter(IsNull(own_values.stored(*self.choices[choice]), True))

    def filter_queryset(self, rows: QuerySet) -> QuerySet:
        """The round comes last, since it reads each record that the others keep."""
        found: QuerySet = super().filter_queryset(rows)
        if not (round := self.form.cleaned_data.get("round")):
            return found
        return found.filter(on_rounds.counted_for(None if round == NO_ROUND else int(round), found))
