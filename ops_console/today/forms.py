"""What an address asks for."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records.models import Round, Type
from records.rounds import schedule
from records.rounds.sheets import Sheet
from records.values import times


class DayForm(forms.Form):
    day = forms.DateField(
        label=_("Day"),
        required=False,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        validators=[MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(9000, 1, 1))],
    )
    round = forms.ModelChoiceField(
        Round.objects.all(), label=_("Round"), required=False, empty_label=_("No round")
    )

    def clean_day(self) -> date:
        return self.cleaned_data["day"] or timezone.localdate()


class _People(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return str(obj.label)


class SheetForm(DayForm):
    collector = _People(
        User.objects.who_may_collect().order_by("-is_active", "username"),
        label=_("Collector"),
        required=False,
    )
    type = forms.ModelChoiceField(Type.objects.all(), label=_("Type"), required=False)

    sheet: Sheet

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if Round.objects.exists():
            self.fields["collector"].help_text = self.fields["type"].help_text = _("If not the round's own")
        else:
            del self.fields["round"]

    def clean(self) -> None:
        if self.errors:
            return
        day, round, collector, type = map(self.cleaned_data.get, ("day", "round", "collector", "type"))
        assert day
        if when := schedule.as_if_on(day, round) if round else None:
            collector, type = collector or when.collector, type or when.edition.type
        elif not type and len(offered := Type.objects.filter(active=True)[:2]) == 1:
            type = offered[0]
        if not collector:
            self.add_error("collector", _("Choose whose sheet it is."))
        if not type:
            self.add_error("type", _("Choose what was collected."))
        if collector and type:
            self.sheet = Sheet(collector, type, day, when)
            if self.sheet.opens > timezone.now() + times.AHEAD:
                self.add_error("day", _("That is still to come. Give the day that is on the sheet."))
