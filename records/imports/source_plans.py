"""What importing a table would do, row by row. Nothing is written here."""

import hashlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import cast

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.folding import fold
from records.catalog import search, source_details
from records.imports import detail_columns
from records.imports.columns import CODE_HEADINGS, NAME_HEADINGS, NO_COLUMN, Layout, half_a_place
from records.imports.columns import choose as choose_columns
from records.models import Source
from records.sheets import cells, reader
from records.sheets.cells import DATE
from records.sheets.reader import Table
from records.values.content import fingerprint
from records.values.text import text_problem

BASICS = ("code", "name", "area", "active")
COLUMNS = (*BASICS, *source_details.NAMES)
REQUIRED = ("code", "name")
MAKE_CODES = "(make codes)"
LAYOUT = Layout(
    {name: [name] if name in BASICS else [] for name in COLUMNS},
    REQUIRED,
    known_by="name",
    recognise=detail_columns.usual,
    instead={"code": (MAKE_CODES, cast(str, gettext_lazy("Choose its column, or have codes made.")))},
    likely={
        "code": CODE_HEADINGS,
        "name": [*NAME_HEADINGS, "full name", "names"],
        "area": ["route", "zone", "village"],
        "phone": ["mobile no", "tel no", "telephone no", "telephone number"],
        "account": ["bank account", "bank account no", "bank a c", "a c", "a c no"],
    },
)
_ACTIVE = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_LONGEST = {"code": 64, "name": 200, "area": 200}


@dataclass
class Row:
    number: int
    source: Source
    before: Source | None = None
    problem: str = ""
    left_out: dict[str, str] = field(default_factory=dict)  # Why, for each detail that cannot be read.

    @property
    def details(self) -> dict[str, str]:
        return {name: text for name, text in source_details.as_typed(self.source).items() if text}

    @property
    def changes(self) -> list[tuple[str, object, object]]:
        if not self.before:
            return []
        pairs = ((name, getattr(self.before, name), getattr(self.source, name)) for name in COLUMNS)
        return [(name, old, new) for name, old, new in pairs if old != new]

    @property
    def kind(self) -> str:
        if self.problem:
            return "wrong"
        if not self.before:
            return "new"
        if self.before.name != self.source.name:
            return "renamed"
        return "changed" if self.changes else "unchanged"


@dataclass
class Plan:
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))  # By kind.
    incomplete: list[Row] = field(default_factory=list)  # Those of which a detail is left out.

    @property
    def to_write(self) -> list[Row]:
        return [*self.rows["new"], *self.rows["renamed"], *self.rows["changed"]]

    @property
    def version(self) -> str:
        rows = [(row.number, row.source.code, row.changes) for row in self.to_write]
        return fingerprint("import", "", {"rows": rows})

    def summary(self) -> str:
        new, renamed, changed, unchanged = (
            len(self.rows[kind]) for kind in ("new", "renamed", "changed", "unchanged")
        )
        return f"{new} new, {renamed + changed} changed, {unchanged} unchanged"


def choose(tables: dict[str, Table], chosen: Mapping[str, str]) -> tuple[Table, dict[str, int]]:
    """The sheet to read, and where our columns are in it."""
    table, found = choose_columns(LAYOUT, tables, chosen)
    if len(alone := found.keys() & source_details.PLACE) == 1:
        if chosen.get(half := alone.pop()) and NO_COLUMN not in map(chosen.get, source_details.PLACE):
            raise half_a_place()
        del found[half]
    return table, found


def plan(table: Table, columns: dict[str, int], strict: Collection[str] = ()) -> Plan:
    """A detail that is `strict` makes its row wrong if it cannot be read."""
    basics = {name: index for name, index in columns.items() if name in BASICS}
    known = {source.code: source for source in Source.objects.all()}
    width = table.width
    rows = [_row(number, row, width, basics, known) for number, row in table.rows]
    if "code" in columns:
        _check_codes(rows, known)
    else:
        _make_codes(rows, table, basics, known)
    if details := {name: index for name, index in columns.items() if name not in BASICS}:
        _add_details(rows, table, details, strict)
    found = Plan(incomplete=[row for row in rows if row.left_out and not row.problem])
    for row in rows:
        found.rows[row.kind].append(row)
    return found


def _cells(row: list[str], columns: dict[str, int]) -> dict[str, str]:
    return {name: row[index] if index < len(row) else "" for name, index in columns.items()}


def _add_details(rows: list[Row], table: Table, columns: dict[str, int], strict: Collection[str]) -> None:
    details = source_details.Reader()
    for row, (_number, its_cells) in zip(rows, table.rows, strict=True):
        row.left_out = detail_columns.take(_cells(its_cells, columns), row.source, details)
        refused = (f"{name}: {why}" for name, why in row.left_out.items() if name in strict)
        row.problem = row.problem or next(refused, "")


def _row(number: int, row: list[str], width: int, columns: dict[str, int], known: dict[str, Source]) -> Row:
    given = _cells(row, columns)
    typed = {name: " ".join(cell.split()) for name, cell in given.items()}
    if "active" in given:
        typed["active"] = cells.value(given["active"]) or typed["active"]
    before = known.get(typed.get("code", ""))
    source = copy(before) if before else Source()
    for name in typed.keys() & _LONGEST.keys():
        setattr(source, name, typed[name].removeprefix(DATE))
    source.active = _ACTIVE.get(typed.get("active", "").lower(), source.active)
    spoiled = (f"{name}: {problem}" for name, cell in given.items() if (problem := cells.problem(cell)))
    problem = next(itertools.chain(spoiled, _problems(typed, source)), "")
    unformatted = known.get(cells.value(given.get("code", "")))
    if not before and unformatted and fold(unformatted.name) == fold(source.name):
        text = _("%(code)s looks like the source %(other)s, but for its cell's format. Use that one.")
        problem = problem or text % {"code": source.code, "other": unformatted.code}
    if any(row[width:]):
        problem = cells.too_many()
    return Row(number, search.index(source), before, problem)


def _problems(typed: dict[str, str], source: Source) -> Iterator[str]:
    for name, text in typed.items():
        if text.startswith(DATE) or (name == "code" and source_details.ROUNDED.fullmatch(text)):
            yield _(
                "The spreadsheet turned the %(column)s into a date or a rounded number. Make it text."
            ) % {"column": name}
        elif not text and name in REQUIRED:
            yield _("The %(column)s is empty.") % {"column": name}
        elif name == "active" and text and text.lower() not in _ACTIVE:
            yield _("active must be yes or no, not %(text)s.") % {"text": text[:40]}
        elif name in _LONGEST and (problem := text_problem(text, _LONGEST[name])):
            yield f"{name}: {problem}"
    if reader.heading(typed["name"]) == "name" and reader.heading(typed.get("code", "code")) == "code":
        yield _("It repeats the header.")
    if source.merged_into_id and source.active:
        yield _("This source was merged into another, so it cannot be active.")


def _check_codes(rows: list[Row], known: dict[str, Source]) -> None:
    first: dict[str, int] = {}
    listed = {row.source.code for row in rows}
    padded = {code.lstrip("0"): code for code in known.keys() - listed if code.isdecimal()}
    spelt = {fold(code): code for code in known}
    for row in rows:
        code = row.source.code
        if (earlier := first.setdefault(code, row.number)) != row.number:
            text = _("The code %(code)s is also on row %(row)s.")
            row.problem = row.problem or text % {"code": code, "row": earlier}
        elif not row.before and (twin := spelt.setdefault(fold(code), code)) != code:
            text = _("%(code)s is the code %(other)s, written another way. Use that one, or a new code.")
            row.problem = row.problem or text % {"code": code, "other": twin}
        elif row.kind in ("new", "renamed") and code.isdecimal() and (other := padded.get(code.lstrip("0"))):
            text = _(
                "%(code)s looks like the source %(other)s, but for its zeros. Use that one, or a new code."
            )
            row.problem = row.problem or text % {"code": code, "other": other}


def _make_codes(rows: list[Row], table: Table, columns: dict[str, int], known: dict[str, Source]) -> None:
    """Names repeat, so a source with a made code is known again by its whole row."""
    made = {source.origin: source for source in known.values() if source.origin}
    seen: Counter[str] = Counter()
    for row, (_number, its_cells) in zip(rows, table.rows, strict=True):
        whole = "\0".join(sorted(map(_comparable, filter(None, map(cells.value, its_cells)))))
        seen[whole] += 1
        row.source.origin = hashlib.sha256(f"{seen[whole]} {whole}".encode(errors="replace")).hexdigest()
        if before := made.pop(row.source.origin, None):
            typed, row.source, row.before = row.source, copy(before), before
            for name in columns:
                setattr(row.source, name, getattr(typed, name))
            row.source.active &= not before.merged_into_id
            search.index(row.source)
    unmatched = {fold(source.name): source for source in made.values() if source.active}
    taken = set(map(fold, known))
    free = (code for n in itertools.count(1) if fold(code := f"S{n:03}") not in taken)
    for row in rows:
        if not row.before and (other := unmatched.get(fold(row.source.name))):
            text = _(
                "This may be %(code)s with other details, or a new source. "
                "Export the sources, and use their codes."
            )
            row.problem = text % {"code": other.code}
        elif not row.before:
            row.source.code = next(free)
            search.index(row.source)


def _comparable(cell: str) -> str:
    """A workbook and its CSV write the same number with different digits and marks."""
    return (
        f"{float(cell.replace(',', '.')):.10g}"
        if re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", cell)
        else " ".join(cell.split())
    )
