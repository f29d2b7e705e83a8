"""The kinds of field. Each knows how its values are compared, read, shown, stored and loaded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

from records.values import quantities, times
from records.values.problems import Problem, Unreadable
from records.values.text import storable, text_problem


@dataclass(frozen=True)
class Setting:
    """What reading a field depends on, besides its text."""

    now: datetime
    blank_time: datetime
    # The rows that the content's codes name, if any.
    type: Any
    source: Any
    unlisted: bool = False
    # For the office, which mends old entries: what is retired is taken, and a required field may be lacking.
    retired_ok: bool = False


class Kind:
    # It names the form's control, in templates/records/kinds, and the phone's checker.
    name: ClassVar[str]
    longest: int | None = None
    # The path from a record's column to what an export holds.
    lookup: ClassVar = ""
    # The value of a field that was left empty, or that did not exist when its event was written.
    blank: ClassVar[str | None] = ""
    # For the API's document: what it takes, and what it gives.
    schema: ClassVar[dict[str, Any]] = {"type": ["string", "null"]}
    stored_as: ClassVar = "As it was typed."

    def normal_form(self, typed: str) -> str:
        """Frozen: fingerprints are made of it, so it may depend on nothing that can change."""
        return typed

    def parse(self, typed: str, setting: Setting) -> Any:
        """The value, or Unreadable."""
        return typed

    def objection(self, typed: str, value: Any, setting: Setting) -> Problem | None:
        """Why a value that could be read is still not accepted."""
        return text_problem(typed, self.longest) if self.longest and typed else None

    def from_json(self, text: str, *, is_string: bool) -> tuple[str, str]:
        """A program's value as if typed, and what is wrong with it."""
        return text, "" if is_string else "This must be a string."

    def editable(self, value: Any) -> str:
        """For a form: text that `parse` turns back into the value."""
        return self.store(value)

    def show(self, value: Any, unit: str) -> str:
        return str(value)

    def store(self, value: Any) -> str:
        """For events and the API."""
        return str(value)

    def load(self, stored: str) -> Any:
        return stored

    def cell(self, value: Any) -> Any:
        """For a spreadsheet."""
        return value


class Line(Kind):
    name = "line"

    def __init__(self, longest: int) -> None:
        self.longest = longest


class Paragraph(Line):
    name = "paragraph"


class Coded(Kind):
    """A row of the catalog. It is stored as its code, and loaded as that."""

    lookup = "__code"
    schema = {"type": "string"}
    stored_as = "Its code."

    def store(self, value: Any) -> str:
        return str(value.code)


class TypeCode(Coded):
    name = "type"

    def parse(self, typed: str, setting: Setting) -> Any:
        if not setting.type:
            raise Unreadable("type")
        return setting.type

    def objection(self, typed: str, value: Any, setting: Setting) -> Problem | None:
        if value.active or setting.retired_ok:
            return None
        return Problem("type-retired", name=value.name)


class SourceCode(Coded):
    name = "source"
    longest: int = 200

    def parse(self, typed: str, setting: Setting) -> Any:
        if not typed:
            raise Unreadable("source-unnamed" if setting.unlisted else "source-empty")
        if problem := text_problem(typed, self.longest):
            raise Unreadable(problem.code, **problem.values)
        if setting.unlisted:
            return None
        if not setting.source:
            raise Unreadable("source-unknown")
        return setting.source

    def objection(self, typed: str, value: Any, setting: Setting) -> Problem | None:
        if not value or value.active or setting.retired_ok:
            return None
        return Problem("source-retired", name=value.name)


class Quantity(Kind):
    """In thousandths of the type's unit."""

    name = "quantity"
    blank = None
    schema = {
        "type": ["string", "number"],
        "pattern": r"^\s*[0-9]+(\.[0-9]+)?\s*$",
        "minimum": 0,
        "exclusiveMaximum": quantities.LIMIT // 1000,
    }
    stored_as = "Exact, with a dot."

    def normal_form(self, typed: str) -> str:
        return quantities.normal_form(typed)

    def parse(self, typed: str, setting: Setting) -> int:
        return quantities.read(typed, setting.type.decimals if setting.type else 3)

    def from_json(self, text: str, *, is_string: bool) -> tuple[str, str]:
        plain = re.fullmatch(r"[0-9]+(\.[0-9]+)?", text)
        problem = "" if plain else "Give a number of 0 or more, with a dot as its decimal mark."
        return quantities.unambiguous(text) if "." in text else text, problem

    def editable(self, value: int) -> str:
        return quantities.editable(value)

    def show(self, value: int, unit: str) -> str:
        return quantities.with_unit(value, unit)

    def store(self, value: int) -> str:
        return quantities.plain(value)

    def load(self, stored: str) -> int:
        return quantities.from_plain(stored)

    def cell(self, value: int | None) -> Any:
        return None if value is None else quantities.exact(value)


class Number(Quantity):
    """A reading, such as fat. It is typed like a quantity, but has no unit and is never summed."""

    name = "number"

    def __init__(self, decimals: int) -> None:
        self.decimals = decimals

    def parse(self, typed: str, setting: Setting) -> int:
        try:
            return quantities.read(typed, self.decimals)
        except Unreadable as error:
            raise (Unreadable("number") if error.problem.code == "digits" else error) from None

    def show(self, value: int, unit: str) -> str:
        return quantities.shown(value)


class Choice(Kind):
    name = "choice"

    def __init__(self, choices: Sequence[str], retired: Sequence[str]) -> None:
        self.choices, self.retired = list(choices), list(retired)

    @property
    def offered(self) -> list[str]:
        return [choice for choice in self.choices if choice not in self.retired]

    def parse(self, typed: str, setting: Setting) -> str:
        if typed not in self.choices:
            raise Unreadable("choice", typed=storable(typed)[:40])
        return typed

    def objection(self, typed: str, value: str, setting: Setting) -> Problem | None:
        retired = value in self.retired and not setting.retired_ok
        return Problem("choice-retired", typed=value) if retired else None


class Time(Kind):
    name = "time"
    blank = None
    stored_as = "ISO 8601, with the site's offset."

    def normal_form(self, typed: str) -> str:
        return times.normal_form(typed)

    def parse(self, typed: str, setting: Setting) -> datetime:
        if not (when := times.read(typed) if typed else setting.blank_time):
            raise Unreadable("time")
        return when

    def objection(self, typed: str, value: datetime, setting: Setting) -> Problem | None:
        return Problem("future") if value > setting.now + times.AHEAD else None

    def editable(self, value: datetime) -> str:
        return times.editable(value)

    def show(self, value: datetime, unit: str) -> str:
        return times.moment(value)

    def store(self, value: datetime) -> str:
        return times.iso(value)

    def load(self, stored: str) -> datetime:
        return datetime.fromisoformat(stored)
