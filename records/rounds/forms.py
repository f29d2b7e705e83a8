"""The forms for a round's own details, and for lending it."""

from collections.abc import Iterable
from datetime import time
from typing import Any

from django import forms
from django.db.models import Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import User
from records.catalog.setup import SetupForm, Typed
from records.models import Source, Type
from records.rounds.editions import LONGEST_NAME
from records.rounds.outlines import Outline
from records.values import hours


class PersonField(forms.ModelChoiceField):
    def __init__(self, **options: Any) -> None:
        people = User.objects.who_may_collect().filter(is_active=True)
        super().__init__(people, to_field_name="username", **options)

    def label_from_instance(self, person: User) -> str:
        return person.label


def _minutes(clock: time) -> int:
    return clock.hour * 60 + clock.minute


class RoundForm(SetupForm):
    """A collector or type that is no longer in use is a choice only where the round has it already."""

    name = forms.CharField(label=gettext_lazy("Name"), max_length=LONGEST_NAME)
    collector = PersonField(label=gettext_lazy("Collector"), empty_label="—")
    type = forms.ModelChoiceField(
        Type.objects.all(), label=gettext_lazy("Type"), to_field_name="code", empty_label="—"
    )
    opens = forms.TimeField(label=gettext_lazy("From"), widget=forms.TimeInput({"type": "time"}))
    closes = forms.TimeField(label=gettext_lazy("Until"), widget=forms.TimeInput({"type": "time"}))
    mon, tue, wed, thu, fri, sat, sun = (forms.BooleanField(required=False) for _day in hours.WEEKDAYS)

    area = forms.CharField(label=gettext_lazy("A whole area"), required=False, widget=forms.Select)
    codes = forms.CharField(
        label=gettext_lazy("Paste codes"),
        help_text=gettext_lazy("In order. From a spreadsheet, a second column is the usual amount."),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 3}),
    )
    at = forms.IntegerField(
        label=gettext_lazy("Put them at position"),
        required=False,
        min_value=1,
        widget=forms.TextInput({"inputmode": "numeric", "placeholder": gettext_lazy("At the end")}),
    )
    fill = forms.CharField(
        label=gettext_lazy("Usual amount for every stop that has none"),
        required=False,
        widget=forms.TextInput({"inputmode": "decimal"}),
    )

    def __init__(self, typed: Typed, stored: Outline) -> None:
        super().__init__(typed)
        fields: dict[str, Any] = self.fields
        fields["mon"].label = _("Days")  # It carries the error for all seven.
        fields["collector"].queryset |= User.objects.filter(username=stored.get("collector", ""))
        fields["type"].queryset = Type.objects.filter(Q(active=True) | Q(code=stored.get("type", "")))

    def offer_areas(self) -> None:
        """Only for a page, since it reads every source."""
        sources = Source.objects.filter(active=True).exclude(area="")
        counted = sources.values_list("area").annotate(Count("id")).order_by("area")
        widget: Any = self.fields["area"].widget
        widget.choices = [("", "—"), *((area, f"{area} ({count})") for area, count in counted)]

    def days(self) -> Iterable[tuple[forms.BoundField, str]]:
        return zip((self[day] for day in hours.WEEKDAYS), hours.weekday_names(), strict=True)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        values["name"] = " ".join(values.get("name", "").split())
        values["weekdays"] = "".join(str(n) for n, day in enumerate(hours.WEEKDAYS) if values.get(day))
        if not values["weekdays"]:
            self.add_error("mon", _("Choose at least one day."))
        if not {"opens", "closes"} & self.errors.keys():
            values["window"] = hours.window(_minutes(values["opens"]), _minutes(values["closes"]))
        return values


class LoanForm(SetupForm):
    day = forms.DateField(
        label=gettext_lazy("Day"), input_formats=["%Y-%m-%d"], widget=forms.TextInput({"type": "date"})
    )
    stand_in = PersonField(label=gettext_lazy("Stand-in"), empty_label="—")
