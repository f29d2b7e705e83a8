"""The controls for a type's own fields. A page has those of one type, which it names in `fields_of`.

With scripts, static/js/phone/own.js exchanges them as the type changes. Without, the page is shown again.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from records.models import Type
from records.values import kinds
from records.values.content import Content
from records.values.fields import OWN, Field
from records.values.text import storable

FIELDS_OF = "fields_of"
ASIDE = "aside "  # Then a type's code and a field's name: what was typed for a type that is no longer chosen.
MOST_BUTTONS = 5  # More choices are a list. own.js has the same number.


def of(
    type: Type | None,
    types: Sequence[Type],
    typed: Mapping[str, Any],
    errors: Mapping[str, str],
    *,
    new: bool,
) -> list[dict[str, Any]]:
    """What the type asks for, and whatever else has a value, so that it can be seen and emptied."""
    values = {storable(name): text for name, text in typed.items() if name.startswith(OWN) and text}
    fields = {field.name: field for field in (type.fields if type else ())}
    # A retired one that a correction has emptied must be sent again, or the record would keep its value.
    present = values if new else typed
    shown = [field for field in fields.values() if not field.retired or field.name in present]
    shown += [stray(name, types) for name in values if name not in fields]
    return [_control(field, values.get(field.name, ""), errors.get(field.name, ""), new) for field in shown]


def stray(name: str, types: Sequence[Type]) -> Field:
    """For a value that its type has no field for. Another type may know what to call it."""
    labels = (field.label for type in types for field in type.fields if field.name == name)
    return Field(name, kinds.Line(0), next(labels, name.removeprefix(OWN)), "", retired=True)


def _control(field: Field, value: str, error: str, new: bool) -> dict[str, Any]:
    control = {
        "name": field.name,
        "label": field.label,
        "hint": _("Not asked now") if field.retired else "" if field.required else _("Optional"),
        "template": f"records/kinds/{field.kind.name}.html",
        "value": value,
        "error": error,
    }
    if isinstance(field.kind, kinds.Choice):
        offered = field.kind.offered
        control["choices"] = offered if not value or value in offered else [*offered, value]
        control["as_buttons"] = len(offered) <= MOST_BUTTONS
        # An old record may lack what is required now.
        control["may_be_blank"] = not (field.required and (new or value))
    return control


def aside(typed: Mapping[str, Any]) -> dict[str, str]:
    return {name: text for name, text in typed.items() if name.startswith(ASIDE)}


def _type_was_changed(request: HttpRequest, typed: Mapping[str, Any]) -> bool:
    """By a person. A program sends the fields of the type that it names, whatever page it read."""
    differs = typed.get(FIELDS_OF, typed.get("type")) != typed.get("type")
    return differs and "text/html" in request.headers.get("Accept", "")


def for_chosen_type(request: HttpRequest, typed: Mapping[str, Any]) -> dict[str, Any]:
    """After a change of type, the former's values are put aside and this one's are brought back."""
    if not _type_was_changed(request, typed):
        return dict(typed.items())
    former, chosen = f"{ASIDE}{typed[FIELDS_OF]} ", f"{ASIDE}{typed.get('type')} "
    return {
        former + name if name.startswith(OWN) else name.removeprefix(chosen): text
        for name, text in typed.items()
    }


def unseen(request: HttpRequest) -> dict[str, str]:
    """An objection, if the fields on the screen were not those of the type that was sent."""
    if not _type_was_changed(request, request.POST):
        return {}
    sent = Content.of(request.POST)
    type = Type.objects.filter(code=storable(sent["type"])).first()
    if not type or not (sent.own() or any(not field.retired for field in type.fields)):
        return {}
    return {"type": _("%(type)s has other fields. Check the form, then send it again.") % {"type": type.name}}
