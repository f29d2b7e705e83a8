"""What a type or a source may be. A field added here reaches its page, its fingerprint and history."""

from copy import copy
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from accounts.folding import fold
from records.catalog import search, source_details
from records.catalog.setup import SetupForm, Typed
from records.models import Dispute, Handover, Record, Source, Type
from records.values import quantities
from records.values.problems import Unreadable

BLANK = _("This field cannot be blank.")
FROZEN = _("The unit and decimals are fixed, because it has records.")
_NUMBER_ERRORS = ["required", "invalid", "min_value", "max_value"]


def decimals_field() -> forms.IntegerField:
    return forms.IntegerField(
        label=_("Decimals"),
        help_text=_("0 to 3"),
        min_value=0,
        max_value=3,
        error_messages=dict.fromkeys(_NUMBER_ERRORS, _("Type 0, 1, 2 or 3.")),
        widget=forms.TextInput({"inputmode": "numeric"}),
    )


def as_sent(handover: str) -> str:
    """The usual way is blank, so that a page which does not have the field is not out of date."""
    return "" if handover == Type.Handover.NOTED else str(handover)


class CatalogForm(SetupForm, forms.ModelForm):
    """For a row that has a permanent code, and is retired and never deleted."""

    retired = forms.BooleanField(label=_("Retired: no longer collected"), required=False)

    def __init__(self, typed: Typed | None, row: Type | Source) -> None:
        # A copy, since a model form assigns to its instance as it validates.
        super().__init__(typed, instance=copy(row), initial={"retired": not row.active})
        self.row = row
        for name in self.fields.keys() & {"code", "name", "unit"}:
            self.fields[name].error_messages["required"] = BLANK
        if row.pk:
            self.fields["code"].disabled = True  # Phones and history hold it.
            self.fields["code"].widget.attrs["readonly"] = True
        else:
            del self.fields["retired"]

    def clean_code(self) -> str:
        code: str = self.cleaned_data["code"]
        if not self.row.pk and (twin := self.coded_like(code)):
            text = _("There is already a %(what)s with the code %(code)s.")
            raise ValidationError(text, params={"what": type(twin).__name__.lower(), "code": twin.code})
        return code

    def coded_like(self, code: str) -> Type | Source | None:
        if isinstance(self.row, Source):
            return Source.objects.filter(code=code).first() or search.coded_like(code).first()
        return next((each for each in Type.objects.all() if fold(each.code) == fold(code)), None)

    def clean(self) -> dict[str, Any]:
        self.cleaned_data["active"] = not self.cleaned_data.pop("retired", False)
        return self.cleaned_data


class TypeForm(CatalogForm):
    decimals = decimals_field()
    low = forms.CharField(label=_("Ask if below"), help_text=_("Optional"), required=False)
    high = forms.CharField(label=_("Ask if above"), help_text=_("Optional"), required=False)
    # A list and not a tick, since a form that leaves a tick out cannot be told from one that clears it.
    place = forms.ChoiceField(
        label=_("Place"),
        help_text=_("Where it was saved"),
        choices=[("", _("No place")), ("on", _("The phone attaches it"))],
        required=False,
    )
    photo = forms.ChoiceField(label=_("Photo"), choices=Type.Photo.choices, required=False)
    handover = forms.ChoiceField(
        label=_("Handover"),
        help_text=_("What is owed is carried to the next one"),
        choices=[(as_sent(way), way.label) for way in Type.Handover],
        required=False,
    )

    field_order = ["name", "code", "unit", "decimals", "low", "high", "lookalike_minutes", "handover"]

    class Meta:
        model = Type
        fields = ["name", "code", "unit", "decimals", "lookalike_minutes"]
        labels = {"lookalike_minutes": _("Look-alike window")}
        help_texts = {"code": _("Like milk. Permanent"), "lookalike_minutes": _("Minutes. 0 turns it off")}
        widgets = {"lookalike_minutes": forms.TextInput({"inputmode": "numeric"})}
        error_messages = {
            "lookalike_minutes": dict.fromkeys(
                _NUMBER_ERRORS, _("Type a whole number of minutes, from 0 to 1440.")
            ),
        }

    def __init__(self, typed: Typed | None, row: Type) -> None:
        super().__init__(typed, row)
        self.initial.update(place="on" if row.place else "", photo=row.photo, handover=as_sent(row.handover))
        self.keep_unsent("lookalike_minutes", "place", "photo", "handover")
        for name in ("low", "high"):
            if (limit := getattr(row, name)) is not None:
                self.initial[name] = quantities.editable(limit)
        self.frozen = ["unit", "decimals"] if row.pk and _is_used(row) else []
        for name in self.frozen:
            self.fields[name].widget.attrs["readonly"] = True
            self.fields[name].help_text = _("Fixed: it has records")

    def basics(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("place", "photo")]

    def clean_handover(self) -> str:
        way: str = self.cleaned_data["handover"] or Type.Handover.NOTED.value
        if way != Type.Handover.OWED and Handover.objects.filter(type=self.row.pk).balances():
            raise ValidationError(_("Something is still owed. Have it paid in, or write it off, first."))
        return way

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        values["place"] = bool(values.get("place"))
        for name in self.frozen:
            if name in values and values[name] != getattr(self.row, name):
                self.add_error(name, FROZEN)
        for name in ("low", "high"):
            try:
                text = values.get(name)
                values[name] = quantities.read(text, values.get("decimals", 3)) if text else None
            except Unreadable as error:
                self.add_error(name, str(error))
        low, high = values.get("low"), values.get("high")
        if low is not None and high is not None and low > high:
            self.add_error("high", _("The upper limit is below the lower."))
        return values


def _is_used(type: Type) -> bool:
    return any(model.objects.filter(type=type).exists() for model in (Record, Dispute, Handover))


class SourceForm(CatalogForm):
    retired = forms.BooleanField(label=_("Retired: no longer collected from"), required=False)
    phone = forms.CharField(label=_("Phone number"), required=False, widget=forms.TelInput)
    account = forms.CharField(label=_("Account"), help_text=_("Collectors never see it"), required=False)
    latitude = forms.CharField(label=_("Latitude"), help_text=_("Like -15.7751"), required=False)
    longitude = forms.CharField(label=_("Longitude"), help_text=_("Like 35.0506"), required=False)

    class Meta:
        model = Source
        fields = ["code", "name", "area", "shared"]
        labels = {"shared": _("Shared: leave it out of look-alikes")}
        help_texts = {
            "code": _("Permanent"),
            "area": _("Optional"),
            "shared": _("For one that stands for many people, like “walk-in”."),
        }

    def __init__(self, typed: Typed | None, row: Source) -> None:
        super().__init__(typed, row)
        if row.merged_into_id:  # It stays retired, whatever is sent.
            self.fields["retired"].disabled = True
        self.initial.update(source_details.as_typed(row))
        self.keep_unsent(*source_details.NAMES)

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        typed = {name: values.pop(name) for name in source_details.NAMES if name in values}
        assert isinstance(self.row, Source)
        details, problems = source_details.Reader().read(typed, self.row)
        for name, problem in problems.items():
            self.add_error(name, problem)
        return values | details

    def basics(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in source_details.NAMES]

    def has_details(self) -> bool:
        return any(self[name].value() for name in source_details.NAMES)
