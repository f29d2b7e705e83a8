"""Turn content into the values of a record, or say what is wrong with each field."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from records.catalog.lookup import Finder
from records.db import sql
from records.guard.answers import Invalid
from records.models import Source, Type
from records.values import quantities, times
from records.values.content import Content
from records.values.text import storable, text_problem

LONGEST = {"source": 200, "reference": 64, "note": 2000}


@dataclass(frozen=True)
class Values:
    type: Type
    source: Source
    quantity: int
    collected_at: datetime
    reference: str
    note: str


@dataclass
class Reading:
    """As much of the content as could be read."""

    content: Content
    errors: dict[str, str]
    collected_at: datetime
    type: Type | None = None
    source: Source | None = None
    quantity: int | None = None

    def values(self) -> Values:
        if self.errors:
            raise Invalid(self.errors)
        assert self.type and self.source and self.quantity is not None
        text = self.content
        return Values(self.type, self.source, self.quantity, self.collected_at, text.reference, text.note)


def read(
    content: Content,
    *,
    now: datetime,
    blank_time: datetime | None = None,
    retired_ok: bool = False,
    find: Finder = sql.type_and_source,
) -> Reading:
    reading = Reading(content, {}, collected_at=blank_time or now)
    errors = reading.errors

    reading.type, source = find(storable(content.type), storable(content.source))
    if not reading.type:
        errors["type"] = _("Choose what was collected.")
    elif not (reading.type.active or retired_ok):
        errors["type"] = _("%(name)s is no longer collected.") % {"name": reading.type.name}

    reading.source = None if content.unlisted else source
    if reading.source and reading.source.merged_into:
        reading.source = reading.source.merged_into
    if not content.source:
        errors["source"] = _("Type the source's name.") if content.unlisted else _("Type the source's code.")
    elif content.unlisted:
        errors["unlisted"] = gettext_noop("The source is not listed.")
    elif not reading.source:
        errors["source"] = _("No source has this code. Check it, with any zeros at the start.")
    elif not (reading.source.active or retired_ok):
        errors["source"] = _("%(name)s is retired. Ask the office.") % {"name": reading.source.name}

    try:
        reading.quantity = quantities.read(content.quantity, reading.type.decimals if reading.type else 3)
    except quantities.Unreadable as error:
        errors["quantity"] = str(error)

    if when := times.read(content.collected_at):
        reading.collected_at = when
    elif content.collected_at:
        errors["collected_at"] = _("Type the date and time like 2025-03-30 14:05.")
    if reading.collected_at > now + times.AHEAD:
        errors["collected_at"] = _("That time is in the future. Check the date.")

    for name, longest in LONGEST.items():
        if problem := text_problem(getattr(content, name), longest):
            errors[name] = problem
    return reading


def require_reason(reason: str) -> None:
    if problem := text_problem(reason, 500) if reason else _("Give a reason."):
        raise Invalid({"reason": problem})
