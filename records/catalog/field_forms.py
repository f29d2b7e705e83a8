"""What one of a type's own fields may be."""

import re
from dataclasses import asdict
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.utils.translation import gettext_lazy as _

from accounts.folding import fold
from records.catalog.forms import BLANK, decimals_field
from records.catalog.setup import SetupForm, Typed
from records.models import Record, Type
from records.values import own_fields
from records.values.own_fields import Definition

KINDS = {"number": _("Number"), "choice": _("Choice"), "text": _("Text")}
MOST_CHOICES = 200
LONGEST_CHOICE = 64
# It stands unquoted in a form's names, a CSV heading and a JSON path, and __ divides Django's lookups.
_CODE = re.compile(r"[A-Za-z](_?[A-Za-z0-9])*")


def fields_of(type: Type) -> list[Definition]:
    return own_fields.definitions(type.own_fields)


def offered(field: Definition) -> list[str]:
    return [choice for choice in field.choices if choice not in field.retired_choices]


class FieldForm(SetupForm):
    """It asks only what the field's kind needs. A field that is being added has a kind and no code."""

    name = forms.CharField(
        label=_("Name"),
        help_text=_("As collectors see it"),
        max_length=60,
        error_messages={"required": BLANK},
    )
    code = forms.CharField(
        label=_("Code"), help_text=_("Like fat. Permanent"), max_length=32, error_messages={"required": BLANK}
    )
    decimals = decimals_field()
    choices = forms.CharField(
        label=_("Choices"),
        help_text=_("One on each line, in the order to show"),
        required=False,
        widget=forms.Textarea({"rows": 6}),
    )
    required = forms.BooleanField(label=_("Required: it must be filled in"), required=False)
    retired = forms.BooleanField(label=_("Retired: no longer asked for"), required=False)

    def __init__(self, typed: Typed | None, type: Type, field: Definition) -> None:
        super().__init__(typed, initial=asdict(field) | {"choices": "\n".join(offered(field))})
        self.type, self.field = type, field
        self.others = [each for each in fields_of(type) if each.code != field.code]
        if field.kind != "number":
            del self.fields["decimals"]
        if field.kind != "choice":
            del self.fields["choices"]
        if field.code:
            self.fields["code"].disabled = True
            self.fields["code"].widget.attrs["readonly"] = True
            self.fields["code"].help_text = _("Permanent")
        else:
            del self.fields["retired"]

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())

    def clean_code(self) -> str:
        code: str = self.cleaned_data["code"]
        if self.field.code:
            return code
        if not _CODE.fullmatch(code):
            raise ValidationError(_("Start with a letter, and use a to z and digits, with _ between words."))
        if twin := next((each for each in self.others if each.code.lower() == code.lower()), None):
            raise ValidationError(_("There is already a field with the code %s.") % twin.code)
        # Types that share a code share its column in an export.
        for type in Type.objects.all():
            for each in fields_of(type):
                if each.code != code and each.code.lower() == code.lower():
                    text = _("%(type)s has a field coded %(code)s. Write it the same way, or use another.")
                    raise ValidationError(text % {"type": type, "code": each.code})
        return code

    def clean_decimals(self) -> int:
        decimals: int = self.cleaned_data["decimals"]
        if decimals < self.field.decimals and self._is_held_finer_than(decimals):
            raise ValidationError(_("Some records have more decimals than that."))
        return decimals

    def _is_held_finer_than(self, decimals: int) -> bool:
        stored = Cast(KeyTextTransform(self.field.code, "extra"), TextField())  # It has no trailing zeros.
        records = Record.objects.filter(type=self.type).alias(stored=stored)
        return records.filter(stored__regex=rf"\.[0-9]{{{decimals + 1}}}").exists()

    def clean_choices(self) -> list[str]:
        lines = (" ".join(line.split()) for line in self.cleaned_data["choices"].splitlines())
        choices = list(dict.fromkeys(filter(None, lines)))
        if len(choices) > MOST_CHOICES:
            raise ValidationError(_("A field can offer up to %s choices.") % MOST_CHOICES)
        spelt = {fold(choice): choice for choice in self.field.choices}
        for choice in choices:
            if len(choice) > LONGEST_CHOICE:
                raise ValidationError(_("A choice can have up to %s characters.") % LONGEST_CHOICE)
            if (
                choice not in self.field.choices
                and (twin := spelt.setdefault(fold(choice), choice)) != choice
            ):
                text = _("%(choice)s is the choice %(other)s, written another way. Use that one.")
                raise ValidationError(text % {"choice": choice, "other": twin})
        return choices

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not values.get("retired"):
            self._check_it_can_be_asked(values)
        if "choices" in values:
            left_out = [choice for choice in self.field.choices if choice not in values["choices"]]
            values |= {"choices": values["choices"] + left_out, "retired_choices": left_out}
        return values

    def _check_it_can_be_asked(self, values: dict[str, Any]) -> None:
        asked = [each for each in self.others if not each.retired]
        if len(asked) >= own_fields.MOST:
            text = _("A type can ask for up to %s fields. Retire one first.") % own_fields.MOST
            self.add_error("retired" if self.field.code else "name", text)
        if "name" in values and any(fold(each.name) == fold(values["name"]) for each in asked):
            self.add_error("name", _("Another field of this type has that name."))
        if values.get("choices") == []:
            keep = _("Keep at least one choice, or retire the field.")
            self.add_error("choices", keep if self.field.code else _("Give at least one choice."))
