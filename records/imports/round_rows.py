"""A file's rows, gathered into the rounds that they name. Whatever cannot be read is noted by its row."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from accounts.folding import fold
from accounts.models import User
from records.imports import round_cells
from records.imports.files import refusal
from records.imports.history import names, numbers
from records.rounds import editions, stop_lists
from records.sheets import cells
from records.sheets.cells import DATE
from records.sheets.limits import Limits
from records.sheets.reader import Table
from records.values.text import text_problem

LIMITS = Limits(rows=50_000)
MOST_ROUNDS = 2000


@dataclass
class Listed:
    """What a file says of one round."""

    name: str
    row: int  # Its first.
    details: dict[str, Any] = field(default_factory=dict)  # By column. One that cannot be read is None.
    detail_rows: dict[str, int] = field(default_factory=dict)
    stops: dict[int, tuple[int, str]] = field(default_factory=dict)  # A source's id: its row and usual cell.


class Reading:
    def __init__(self, table: Table, columns: Mapping[str, int]) -> None:
        self.table, self.columns = table, columns
        self.rounds: dict[str, Listed] = {}  # By folded name.
        self.problems: list[tuple[int, str]] = []
        self.sources = names.Sources(cell for _number, cell in self._column("source"))
        self.amounts = numbers.Column(self._column("usual"), "", in_workbook=not table.encoding)
        self.people = names.Collectors(may_add=False)
        # Most files repeat the same few details on every row.
        self.readers: dict[str, Callable[[str], Any]] = {
            "collector": functools.cache(self._collector),
            "type": functools.cache(names.Types().named),
            "days": functools.cache(round_cells.weekdays),
            "from": functools.cache(round_cells.minutes),
            "until": functools.cache(round_cells.minutes),
        }
        self._read()

    def _column(self, name: str) -> list[tuple[int, str]]:
        return [(number, self._cell(row, name)) for number, row in self.table.rows]

    def _cell(self, row: list[str], name: str) -> str:
        index = self.columns.get(name, len(row))
        return row[index] if index < len(row) else ""

    def _read(self) -> None:
        listed = None
        for number, row in self.table.rows:
            given = {name: cell for name in self.columns if (cell := self._cell(row, name))}
            if not given or row == self.table.header:  # A long list may repeat its headings on each page.
                continue
            if "round" in given:
                listed = self._round(number, given["round"])
            if any(row[self.table.width :]):
                self.problems.append((number, cells.too_many()))
            elif not listed:
                self.problems.append((number, _("It names no round, and no row above it does.")))
            elif spoiled := [problem for cell in given.values() if (problem := cells.problem(cell))]:
                self.problems.append((number, " ".join(spoiled)))
                listed.details = dict.fromkeys(given.keys() & self.readers.keys()) | listed.details
            else:
                self._details(listed, number, given)
                self._stop(listed, number, given)

    def _round(self, number: int, cell: str) -> Listed:
        name = " ".join(cell.split())
        if (folded := fold(name)) not in self.rounds:
            if len(self.rounds) == MOST_ROUNDS:
                text = _("The limit is %(n)s rounds in a file. Check which column has their names.")
                raise refusal(text % {"n": f"{MOST_ROUNDS:,}"})
            self.rounds[folded] = Listed(name, number)
            if name.startswith(DATE):
                self.problems.append((number, _("The spreadsheet has made a date of the round's name.")))
            elif problem := text_problem(name, editions.LONGEST_NAME):
                self.problems.append((number, f"{_('Round')}: {problem}"))
        return self.rounds[folded]

    def _details(self, listed: Listed, number: int, given: dict[str, str]) -> None:
        for name in (name for name in self.readers if name in given):
            try:
                value = self.readers[name](given[name])
            except ValueError as error:
                self.problems.append((number, str(error)))
                listed.details.setdefault(name, None)
                continue
            if listed.details.get(name) is None:
                listed.details[name], listed.detail_rows[name] = value, number
            elif listed.details[name] != value:
                text = _("Row %(row)s gives %(round)s another value for “%(column)s”. Make it two rounds.")
                other = {"row": listed.detail_rows[name], "round": listed.name, "column": name}
                self.problems.append((number, text % other))

    def _stop(self, listed: Listed, number: int, given: dict[str, str]) -> None:
        if "source" not in given:
            if "usual" in given or number != listed.row:  # A round's first row may be only its heading.
                self.problems.append((number, _("It names no source.")))
            return
        try:
            _code, id, code = self.sources.named(given["source"])
        except names.Unknown as error:
            self.problems.append((number, str(error)))
            return
        if id in listed.stops:
            text = _("%(code)s is a stop of %(round)s already, in row %(row)s.")
            again = {"code": code, "round": listed.name, "row": listed.stops[id][0]}
            self.problems.append((number, text % again))
            return
        listed.stops[id] = number, given.get("usual", "")
        if len(listed.stops) == editions.MOST_STOPS + 1:
            self.problems.append((number, stop_lists.too_many()))

    def _collector(self, cell: str) -> User:
        if not self.people.index.find(text := " ".join(cell.split())):
            raise names.Unknown(_("Nobody has the username or name %(text)s.") % {"text": text[:60]})
        return self.people.named(text)
