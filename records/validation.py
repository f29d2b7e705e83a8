"""Turn content into the values of a record, or say what is wrong with each field."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from records import quantities, times
from records.content import Content, storable
from records.models import Source, Type
from records.outcomes import Invalid

LONGEST = {"reference": 64, "note": 2000}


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


def read(content: Content, *, now: datetime) -> Reading:
    reading = Reading(content, {}, collected_at=now)
    errors = reading.errors

    reading.type = Type.objects.filter(code=storable(content.type)).first()
    if not reading.type:
        errors["type"] = _("Choose what was collected.")
    elif not reading.type.active:
        errors["type"] = _("%(name)s is no longer collected.") % {"name": reading.type.name}

    reading.source = Source.objects.filter(code=storable(content.source)).first()
    if not content.source:
        errors["source"] = _("Type the source's code.")
    elif not reading.source:
        errors["source"] = _("No source has this code. Check it, with any zeros at the start.")
    elif not reading.source.active:
        errors["source"] = _("%(name)s is retired. Ask the office.") % {"name": reading.source.name}

    try:
        reading.quantity = quantities.read(content.quantity, reading.type.decimals if reading.type else 3)
    except quantities.Unreadable as error:
        errors["quantity"] = str(error)

    try:
        if content.collected_at:
            reading.collected_at = times.read(content.collected_at, now=now)
    except ValueError as error:
        errors["collected_at"] = str(error)

    for name, longest in LONGEST.items():
        if problem := text_problem(getattr(content, name), longest):
            errors[name] = problem
    return reading


def text_problem(text: str, longest: int) -> str:
    if len(text) > longest:
        return _("Shorten this to %(longest)s characters.") % {"longest": longest}
    if storable(text) != text:
        return _("This holds a character that cannot be stored. Type it again.")
    return ""
