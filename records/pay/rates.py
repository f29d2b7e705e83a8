"""Setting rates. Those of a closed day never change."""

import re
from datetime import date
from itertools import groupby
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from records.catalog import revision, setup
from records.catalog.setup import SetupForm, Typed
from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history.events import Act
from records.models import Period, Rate, Type
from records.pay import currency
from records.values import kinds, money, quantities, times
from records.values.content import fingerprint
from records.values.problems import Unreadable

_WHEN = re.compile(r"(?:x_)?(\w+)\s*(>=|≥|=)\s*(.+)")


class RateForm(SetupForm):
    amount = forms.CharField(
        label=gettext_lazy("Rate"),
        help_text=gettext_lazy("With a minus sign for a deduction"),
        error_messages={"required": gettext_lazy("Type what one unit is worth.")},
    )
    since = forms.DateField(
        label=gettext_lazy("From"),
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        error_messages=dict.fromkeys(["required", "invalid"], gettext_lazy("Give a date, like 2026-03-01.")),
    )
    when = forms.CharField(label=gettext_lazy("When"), required=False)

    def __init__(self, typed: Typed | None, type: Type, **options: Any) -> None:
        super().__init__(typed, **options)
        self.type = type

    def clean_amount(self) -> int:
        try:
            return money.read_rate(self.cleaned_data["amount"])
        except ValueError as error:
            raise ValidationError(str(error)) from None

    def clean_when(self) -> tuple[str, str]:
        """The field's code, and the threshold or the choice."""
        if not (typed := self.cleaned_data["when"]):
            return "", ""
        if typed.endswith(">="):
            raise ValidationError(_("Type the least reading that gets this rate."))
        if not (found := _WHEN.fullmatch(typed)):
            raise ValidationError(_("Write it like fat>=4 or grade=B."))
        code, sign, value = found.groups()
        kind = next((field.kind for field in self.type.fields if field.code == code), None)
        if isinstance(kind, kinds.Number) and sign != "=":
            try:
                return code, quantities.plain(quantities.read(value, kind.decimals))
            except Unreadable as error:
                raise ValidationError(str(error)) from None
        if isinstance(kind, kinds.Choice) and sign == "=":
            if value not in kind.choices:
                raise ValidationError(_("Its choices are %(all)s.") % {"all": ", ".join(kind.choices)})
            return code, value
        if not kind:
            text = _("%(type)s has no field with the code %(code)s.")
            raise ValidationError(text % {"type": self.type, "code": code})
        raise ValidationError(_("A rate depends on a number (fat>=4) or on a choice (grade=B)."))


def version(type: Type) -> str:
    """Of all its rates."""
    rows = Rate.objects.filter(type=type).values_list("since", "field", "value", "amount")
    return fingerprint("rates", type.code, {"rates": sorted(map(str, rows))})


def submit(arrival: Arrival, type: Type, typed: Typed) -> Answer:
    def change(act: Act) -> None:
        _check_version(type, typed)
        save(type, typed, act=act)

    return setup.guarded(arrival, fingerprint("rate", type.code, RateForm.sent(typed)), change)


def submit_removal(arrival: Arrival, type: Type, id: int, typed: Typed) -> Answer:
    def change(act: Act) -> None:
        _check_version(type, typed)
        if not (rate := Rate.objects.filter(type=type, id=id).first()):
            raise Stale
        _check_open(rate.since, "")
        rate.delete()
        revision.changed("rate", f"Removed the rate of {_described(rate, type)}", act)

    return setup.guarded(arrival, fingerprint("remove rate", type.code, {"id": str(id)}), change)


def _check_version(type: Type, typed: Typed) -> None:
    if typed.get("version") != version(type):
        raise Stale


@transaction.atomic
def save(type: Type, typed: Typed, *, act: Act) -> Rate:
    """Add it, or replace the one with the same date and condition. The same again changes nothing."""
    revision.lock()
    values = RateForm(typed, type).validated()
    (field, value), of_the_day = values["when"], Rate.objects.filter(type=type, since=values["since"])
    currency.require(currency.current())
    if field and (other := of_the_day.exclude(field__in=["", field]).first()):
        text = _("The rates from this date depend on %(field)s, and cannot depend on a second field.")
        raise Invalid({"when": text % {"field": other.field}})
    rate = of_the_day.filter(value=value).first()
    if rate and rate.amount == values["amount"]:
        return rate
    _check_open(values["since"], "since")
    was = f", which was {money.exact_rate(rate.amount):f}" if rate else ""
    rate = rate or Rate(type=type, since=values["since"], field=field, value=value)
    rate.amount = values["amount"]
    rate.save()
    revision.changed("rate", f"Set the rate of {_described(rate, type)}{was}", act)
    return rate


def _check_open(since: date, name: str) -> None:
    if (last := Period.objects.last()) and since <= last.through:
        text = _("The days through %(day)s are closed, so their rates cannot change.")
        raise Invalid({name: text % {"day": times.day(last.through)}})


def condition(rate: Rate, type: Type) -> str:
    """As it is typed."""
    kind = next((field.kind for field in type.fields if field.code == rate.field), None)
    return f"{rate.field}{'=' if isinstance(kind, kinds.Choice) else '>='}{rate.value}" if rate.field else ""


def _described(rate: Rate, type: Type) -> str:
    when = f" when {condition(rate, type)}" if rate.field else ""
    return f"{type} from {rate.since}{when}: {money.exact_rate(rate.amount):f}"


def sets(type: Type) -> list[list[Rate]]:
    """The latest first. In each, the bands come as they are tried, and then the fallback."""
    numbers = {field.code for field in type.fields if isinstance(field.kind, kinds.Number)}

    def as_tried(rate: Rate) -> tuple[bool, int, str]:
        return not rate.field, -quantities.from_plain(rate.value) if rate.field in numbers else 0, rate.value

    by_date = groupby(
        sorted(type.rates.all(), key=lambda rate: rate.since, reverse=True), lambda rate: rate.since
    )
    return [sorted(its, key=as_tried) for _since, its in by_date]


def in_force(day: date) -> list[tuple[Type, list[Rate]]]:
    """Each type in use, with its set for that day, if it has one."""
    types = Type.objects.filter(active=True).prefetch_related("rates")
    return [(type, next((its for its in sets(type) if its[0].since <= day), [])) for type in types]
