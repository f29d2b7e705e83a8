"""From a sheet's cells to collections. Nothing here knows what has been recorded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.folding import fold
from records.catalog import source_details
from records.catalog.lookup import Known
from records.imports.columns import CODE_HEADINGS, NAME_HEADINGS, Layout, half_a_place
from records.imports.files import refusal
from records.imports.history import dates, names, numbers
from records.ledger import readings
from records.models import Record, Source, Type
from records.sheets import cells, reader
from records.sheets.reader import Table
from records.values import fields, kinds, places, quantities
from records.values.content import Content
from records.values.fields import OWN
from records.values.places import Place
from records.values.text import tidy

HEADINGS = {
    "collector": ["collector", "collected by", "agent", "driver"],
    "type": ["type"],
    "source": ["source", "source code", "farmer", "payer"],
    "quantity": ["quantity", "qty"],  # Not "amount": beside litres, that is their price.
    "collected_at": [
        "collected at",
        "collected",
        "date and time",
        "date time",
        "datetime",
        "timestamp",
        "date",
    ],
    "time": ["time"],
    "reference": ["reference", "slip", "slip number", "slip no"],
    "note": ["note", "notes", "comment", "comments", "remarks"],
    "latitude": ["latitude", "lat"],
    "longitude": ["longitude", "long", "lon", "lng"],
}
LIKELY = {
    "source": [*CODE_HEADINGS, "code", *NAME_HEADINGS],
    "quantity": ["litres", "liters", "ltrs", "kg", "kgs", "weight"],
    "note": ["shift", "session"],  # It tells a morning's row from an evening's that has no time either.
}
REQUIRED = ("collector", "source", "quantity", "collected_at")
MOST_MET = 5000
_BLANK = Content.of({})
_OF_OUR_EXPORT = {"id", "receipt", "version"}
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TOTAL = re.compile(r"\b(sub-?)?(totals?|totale?s?|totaux|sum|somme|suma|jumla)\b")


def layout() -> Layout:
    """With a column for each of the types' own fields."""
    own: dict[str, list[str]] = {}
    for type in Type.objects.all():
        for field in type.fields:
            own.setdefault(field.name, []).extend(map(reader.heading, (field.name, field.code, field.label)))
    return Layout(HEADINGS | own, REQUIRED, known_by="quantity", likely=LIKELY)


@dataclass(frozen=True)
class Options:
    type: str = ""  # For the rows that name none.
    dates: str = ""
    decimal_mark: str = ""
    repeats: str = ""  # keep or skip
    add_collectors: bool = False


class Row(NamedTuple):
    """A row that can be recorded."""

    number: int
    collector: str
    type: str
    source: str  # The code that it names, which stays the same if that source is merged.
    source_id: int  # Of the source that it now is.
    when: datetime  # In the site's zone.
    quantity: int
    details: dict[str, str]  # The slip number, the note and the type's own fields, where they are filled.
    place: Place | None
    exported: tuple[str, int] | None  # In a row of our own export: its record's id, and its version then.

    @property
    def slip(self) -> str:
        return self.details.get("reference", "").upper()

    def content(self) -> Content:
        """Each value is written one way, so every format of a file gives the same fingerprint."""
        core = {
            "type": self.type,
            "source": self.source,
            "collected_at": self.when.astimezone(UTC).isoformat(),
        }
        quantity = quantities.unambiguous(quantities.plain(self.quantity))
        return Content(_BLANK, **core, quantity=quantity, **self.details)


class Wrong(NamedTuple):
    number: int
    problem: str


class Skipped(NamedTuple):
    number: int
    why: str


class _Problem(ValueError):
    pass


class Reader:
    """It looks down the whole of each column first, for what its rows settle."""

    def __init__(self, table: Table, columns: Mapping[str, int], options: Options, now: datetime) -> None:
        self.table, self.columns, self.setting = table, dict(columns), kinds.Setting(now, now, None, None)
        self.width, self.zone = table.width, timezone.get_default_timezone()
        self.types = names.Types()
        self.sources = names.Sources(cell for _number, cell in self._column("source"))
        self.collectors = names.Collectors(may_add=options.add_collectors)
        self.type = self._usual_type(options.type)
        self.own = [name for name in columns if name.startswith(OWN)]
        if len(self.columns.keys() & {"latitude", "longitude"}) == 1:
            raise half_a_place()
        headings = list(map(reader.heading, table.header))
        if set(headings) >= _OF_OUR_EXPORT:
            ours = (name for name in ("id", "version", "status") if name in headings)
            self.columns |= {name: headings.index(name) for name in ours}
        self.order = dates.settle(self._column("collected_at"), options.dates)
        self.numbers = {
            name: numbers.Column(self._column(name), options.decimal_mark, in_workbook=not table.encoding)
            for name in ("quantity", *self.own)
        }
        self.stand_in = Source()  # Its source is known by now, and the reading asks only that there be one.
        self.met: dict[tuple, tuple[int, dict[str, str]]] = {}  # What `_amounts` has answered.

    def _usual_type(self, code: str) -> Type | None:
        every = list(self.types.index.exact.values())
        if not every:
            raise refusal(_("The site has no type yet. Add the sheet's types and sources first."))
        try:
            if code or "type" in self.columns:
                return self.types.named(code) if code else None
        except names.Unknown as error:
            raise refusal(str(error)) from None
        if len(every) != 1:
            raise refusal(_("No column is headed type. Say which type the rows are of (--type)."))
        return every[0]

    def _column(self, name: str) -> Iterator[tuple[int, str]]:
        index = self.columns[name]
        return ((number, row[index]) for number, row in self.table.rows if index < len(row) and row[index])

    def __iter__(self) -> Iterator[Row | Wrong | Skipped]:
        for number, row in self.table.rows:
            given = {name: row[index] if index < len(row) else "" for name, index in self.columns.items()}
            if given.get("status") == Record.Status.VOID:
                yield Skipped(number, _("It was exported as void, and is left out."))
                continue
            try:
                if any(row[self.width :]):
                    raise _Problem(cells.too_many())
                yield self._row(number, given)
            except (_Problem, names.Unknown, numbers.InDoubt) as error:
                if self._is_no_collection(row, given):
                    yield Skipped(number, _("It holds totals or headings, and is left out."))
                else:
                    yield Wrong(number, str(error))

    def _is_no_collection(self, row: list[str], given: dict[str, str]) -> bool:
        if list(map(reader.heading, row)) == list(map(reader.heading, self.table.header)):
            return True
        naming = [given[name] for name in ("collector", "source", "collected_at")]
        if any(cell and not _TOTAL.search(fold(cell)) for cell in naming):
            return False
        # A bare number is a sum only at the foot. Elsewhere it may be a collection that lacks the rest.
        return any(_TOTAL.search(fold(cell)) for cell in row) or row == self.table.rows[-1][1]

    def _row(self, number: int, given: dict[str, str]) -> Row:
        for name, cell in given.items():
            if not cell and name in REQUIRED:
                raise _Problem(_("The %(column)s is empty.") % {"column": name})
            if cell and (problem := _spoiled(name, cell)):
                raise _Problem(f"{name}: {problem}")
        type = self.types.named(given["type"]) if given.get("type") else self.type
        if not type:
            raise _Problem(_("The %(column)s is empty.") % {"column": "type"})
        when = self._when(given["collected_at"], given.get("time", ""))
        code, source_id, _now = self.sources.named(given["source"])
        quantity, details = self._amounts(type, self._typed(type, given))
        place, exported = _place(given), _exported(given)
        collector = self.collectors.named(given["collector"])  # Last, so that no wrong row adds one.
        return Row(
            number, collector.username, type.code, code, source_id, when, quantity, details, place, exported
        )

    def _when(self, day: str, time: str) -> datetime:
        try:
            when = dates.read(day, time, self.order)
            when = when.astimezone(self.zone) if when.tzinfo else when.replace(tzinfo=self.zone)
            if when.year < 1900:
                raise ValueError
        except (ValueError, OverflowError):
            text = _("%(text)s is no date and time. Write it like 2015-03-30 14:05.")
            raise _Problem(text % {"text": f"{day} {time}".replace(cells.DATE, "").strip()[:60]}) from None
        if problem := kinds.Time().objection("", when, self.setting):
            raise _Problem(f"{when:%Y-%m-%d}: {problem}")
        return when

    def _typed(self, type: Type, given: dict[str, str]) -> dict[str, str]:
        """Its quantity and details, as text that reads one way."""
        typed = {"quantity": self.numbers["quantity"].read(given["quantity"], type.decimals, type.unit)}
        typed |= {name: tidy(given[name]) for name in ("reference", "note") if given.get(name)}
        for name in self.own:
            if given[name]:
                kind = next((field.kind for field in type.fields if field.name == name), None)
                typed[name] = self._own(given[name], name, kind)
        return typed

    def _amounts(self, type: Type, typed: dict[str, str]) -> tuple[int, dict[str, str]]:
        """Most rows say the same as an earlier one, which need not be read again."""
        if not (found := self.met.get(said := (type.code, *typed.items()))):
            found = self._read(type, typed)
            if len(self.met) < MOST_MET:
                self.met[said] = found
        return found

    def _read(self, type: Type, typed: dict[str, str]) -> tuple[int, dict[str, str]]:
        """By the rules of any other entry, but that what has been retired since is taken."""
        content = Content(_BLANK, type=type.code, source="-", **typed)
        known = Known({type.code: type}, {"-": self.stand_in})
        reading = readings.read(content, now=self.setting.now, retired_ok=True, known=known)
        for name, problem in reading.errors.items():
            raise _Problem(problem if name in self.own else f"{name} {content[name][:40]}: {problem}")
        values = reading.found
        details = {name: values[name] for name in ("reference", "note") if values[name]}
        for field, value in fields.filled({"extra": values["extra"]}, type.fields):
            stored = field.kind.store(value)
            details[field.name] = quantities.unambiguous(stored) if field.kind.name == "number" else stored
        return values["quantity"], details

    def _own(self, cell: str, name: str, kind: kinds.Kind | None) -> str:
        if isinstance(kind, kinds.Number):
            # 3.9% is shown, and 0.039 is stored. What is meant is what is shown.
            return self.numbers[name].read(cell[:-1].strip() if cell.endswith("%") else cell, kind.decimals)
        if isinstance(kind, kinds.Choice) and cell not in kind.choices:
            alike = [choice for choice in kind.choices if fold(choice) == fold(cell)]
            return alike[0] if len(alike) == 1 else cell
        return tidy(cell)


def _spoiled(name: str, cell: str) -> str:
    if name in ("collected_at", "time"):
        return "" if cell[0].isdigit() or cell[0] == cells.DATE else cells.problem(cell)
    if cell.startswith(cells.DATE) or (
        name in ("source", "reference") and source_details.ROUNDED.fullmatch(cell)
    ):
        return _("The spreadsheet turned it into a date or a rounded number.")
    return cells.problem(str(cell) if name == "quantity" else cell)


def _place(given: dict[str, str]) -> Place | None:
    if "latitude" not in given:
        return None
    sent = {name: cells.value(given[name]).replace(",", ".") for name in ("latitude", "longitude")}
    try:
        return places.read(sent) if any(sent.values()) else None
    except ValueError as error:
        raise _Problem(str(error)) from None


def _exported(given: dict[str, str]) -> tuple[str, int] | None:
    is_ours = _ID.fullmatch(given.get("id", "")) and re.fullmatch("[0-9]{1,10}", given["version"])
    return (given["id"], int(given["version"])) if is_ours else None
