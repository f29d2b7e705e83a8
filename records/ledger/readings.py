"""Turn content into the values of a record, or say what is wrong with each field."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from records.catalog import lookup
from records.catalog.lookup import Known
from records.guard.answers import Invalid
from records.values.content import UNLISTED, Content
from records.values.fields import CORE, FIELDS, OWN, Field, Values
from records.values.kinds import Setting
from records.values.problems import Problem, Unreadable
from records.values.text import storable, text_problem


@dataclass
class Reading:
    content: Content
    found: Values  # As much as could be read.
    errors: dict[str, Problem]

    def values(self) -> Values:
        if self.errors:
            raise Invalid(dict(self.errors))
        return self.found

    def core(self) -> Values:
        """What a dispute that holds this is listed by."""
        return {name: self.found.get(name) for name in CORE}


def read(
    content: Content,
    *,
    now: datetime,
    blank_time: datetime | None = None,
    retired_ok: bool = False,
    known: Known | None = None,
) -> Reading:
    """Given what is `known` of the catalog, it asks the database nothing."""
    type, source = (known or lookup.known([content])).named_in(content)
    setting = Setting(now, blank_time or now, type, source, bool(content[UNLISTED]), retired_ok)
    # Held content is listed by its time, so it has one even if none can be read.
    reading = Reading(content, {"collected_at": setting.blank_time}, {})
    for field in FIELDS:
        if not (typed := content[field.name]) and field.may_be_blank:
            reading.found[field.name] = field.kind.blank
        elif problem := _take(field, typed, setting, reading.found):
            reading.errors[field.name] = problem
    reading.found["extra"] = _own(content, setting, reading) if type else None
    if setting.unlisted and content["source"]:
        reading.errors[UNLISTED] = Problem("unlisted")
    return reading


def _take(field: Field, typed: str, setting: Setting, found: Values) -> Problem | None:
    """Put its value in `found` if it can be read, and say what is wrong with it."""
    try:
        value = found[field.name] = field.kind.parse(typed, setting)
    except Unreadable as error:
        return error.problem
    return field.kind.objection(typed, value, setting)


def _own(content: Content, setting: Setting, reading: Reading) -> dict[str, str] | None:
    """The type's own fields, as a record keeps them. A problem names its field, since there may be twelve."""
    unread, found, own = content.own(), Values(), setting.type.fields
    # Where nothing was collected there is nothing to measure.
    errors, insist = reading.errors, not setting.retired_ok and reading.found.get("quantity") != 0
    for field in own:
        if not (typed := unread.pop(field.name, "")):
            problem = Problem("required") if field.required and insist else None
        elif field.retired and not setting.retired_ok:
            problem = Problem("field-retired")
        else:
            problem = _take(field, typed, setting, found)
        if problem:
            errors[field.name] = problem.about(field.label)
    for name in unread:
        unknown = Problem("field-unknown", type=setting.type.name)
        errors[storable(name)[:66]] = unknown.about(storable(name).removeprefix(OWN)[:64])
    return {field.code: field.kind.store(found[field.name]) for field in own if field.name in found} or None


def require_reason(reason: str) -> None:
    if problem := text_problem(reason, 500) if reason else _("Give a reason."):
        raise Invalid({"reason": problem})
