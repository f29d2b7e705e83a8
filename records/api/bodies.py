"""A request's JSON as if typed, and what is wrong with it. The guard raises that: a repeat comes first."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from records.values import places
from records.values.fields import CORE, FIELDS, OWN
from records.values.kinds import Kind
from records.values.places import Place
from records.values.text import as_text, storable, tidy

CONTENT = {each.name: each.kind for each in FIELDS}
REASON = {"reason": Kind()}


@dataclass
class Sent:
    typed: dict[str, str] = field(default_factory=dict)
    objections: dict[str, str] = field(default_factory=dict)
    place: Place | None = None


def new_record(body: dict[str, Any]) -> Sent:
    location = body.pop("location", None)
    sent = _with_extra(body, CONTENT)
    try:
        sent.place = None if location is None else places.read(location)
    except ValueError as error:
        sent.objections["location"] = str(error)
    return sent


def correction(body: dict[str, Any]) -> Sent:
    return _with_extra(body, CONTENT | REASON)


def reason(body: dict[str, Any]) -> Sent:
    return _texts(body, REASON)


def named(errors: Mapping[str, str]) -> dict[str, str]:
    """By the names that a program uses."""
    return {
        f"extra.{name.removeprefix(OWN)}" if name.startswith(OWN) else name: text
        for name, text in errors.items()
    }


def _with_extra(body: dict[str, Any], kinds: Mapping[str, Kind]) -> Sent:
    extra = body.pop("extra", None)
    sent = _texts(body, kinds)
    if not isinstance(extra, dict | None):
        sent.objections["extra"] = "This must be an object, by each field's code."
        return sent
    for code, value in (extra or {}).items():
        sent.typed[OWN + code] = tidy(as_text(value))
        if not isinstance(value, str | None):
            sent.objections[OWN + storable(code)[:64]] = "This must be a string or a number."
    return sent


def _texts(body: dict[str, Any], kinds: Mapping[str, Kind]) -> Sent:
    sent = Sent()
    for name, value in body.items():
        if name not in kinds:
            hint = " A type's own fields go in extra." if name.startswith(OWN) else ""
            sent.objections[name[:64]] = f"There is no such field.{hint}"
            continue
        text, is_string = tidy(as_text(value)), value is None or type(value) is str
        sent.typed[name], problem = kinds[name].from_json(text, is_string=is_string)
        if problem and (text or name in CORE):  # A null leaves an optional field blank.
            sent.objections[name] = problem
    return sent
