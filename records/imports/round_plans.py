"""What a file of rounds would change. It only reads."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from records.catalog.versions import Change
from records.imports import columns
from records.imports.columns import Layout
from records.imports.files import refusal
from records.imports.history import numbers
from records.imports.round_rows import Listed, Reading
from records.models import Edition, Round, Source, Type
from records.rounds import editions, listing, outlines
from records.rounds.editions import Draft
from records.sheets.cells import DATE
from records.sheets.reader import Table
from records.values import hours, quantities
from records.values.content import fingerprint
from records.values.problems import Unreadable

LAYOUT = Layout(
    {
        "round": ["round", "round name", "route", "route name"],
        "collector": ["collector", "collector name", "username", "agent", "driver"],
        "type": ["type", "type code", "product"],
        "days": ["days", "day", "weekdays", "weekday"],
        "from": ["from", "start", "start time", "starts", "opens"],
        "until": ["until", "to", "till", "end", "end time", "ends", "closes"],
        "source": ["source", "source code", "code", "stop", "source name", "farmer", "name"],
        "usual": ["usual", "usual quantity", "usual amount", "quantity", "amount"],
    },
    required=["round", "source"],
    known_by="round",
    likely={"source": [*columns.CODE_HEADINGS, *columns.NAME_HEADINGS]},
)


@dataclass(frozen=True)
class Entry:
    """One round of the file."""

    row: int
    draft: Draft
    round: Round | None
    before: Draft | None
    retired: bool

    @cached_property
    def kind(self) -> str:
        if not self.round:
            return "new"
        return "changed" if self.retired or self.draft != self.before else "unchanged"

    @property
    def changes(self) -> list[Change]:
        if not self.before or self.kind == "unchanged":
            return []
        revived = [Change(_("State"), _("Retired"), _("In use"))] if self.retired else []
        return revived + outlines.changes(outlines.of(self.before), outlines.of(self.draft))

    def item(self) -> dict[str, Any]:
        """As a job stores it."""
        draft = self.draft
        return {
            "id": self.round and self.round.id,
            "version": self.round and self.round.version,
            "name": draft.name,
            "collector": draft.collector.id,
            "type": draft.type.id,
            "hours": [draft.weekdays, draft.opens, draft.closes],
            "stops": [[source.id, usual] for source, usual in draft.stops],
        }


@dataclass
class Plan:
    entries: list[Entry] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)  # By row.

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(entry.kind for entry in self.entries)

    @cached_property
    def items(self) -> list[dict[str, Any]]:
        return [entry.item() for entry in self.entries if entry.kind != "unchanged"]

    @property
    def version(self) -> str:
        return fingerprint("rounds", "", {"items": self.items})

    def summary(self) -> str:
        counts = {kind: self.counts[kind] for kind in ("new", "changed", "unchanged")}
        return _("%(new)s new, %(changed)s changed, %(unchanged)s unchanged") % counts

    def said_problems(self) -> list[str]:
        return [_("Row %(row)s: %(problem)s") % {"row": row, "problem": text} for row, text in self.problems]


def choose(tables: dict[str, Table], chosen: Mapping[str, str]) -> tuple[Table, dict[str, int]]:
    return columns.choose(LAYOUT, tables, chosen)


def plan(table: Table, found: Mapping[str, int], usual_type: str = "") -> Plan:
    """`usual_type` is the code of the type for a new round that names none."""
    reading = Reading(table, found)
    if not reading.rounds and not reading.problems and Edition.objects.latest_of_each().exists():
        raise refusal(_("There are no rows below the headings."))
    planner = _Planner(reading, usual_type)
    entries = [entry for name in reading.rounds if (entry := planner.entry(name))]
    return Plan(entries, sorted(reading.problems, key=lambda problem: problem[0]))


class _Planner:
    """What the file leaves out of a round that exists stays as it is."""

    def __init__(self, reading: Reading, usual_type: str) -> None:
        self.reading, self.problems = reading, reading.problems
        self.all_read = not reading.problems
        self.sources = Source.objects.in_bulk({id for each in reading.rounds.values() for id in each.stops})
        self.known = {edition.round.folded_name: edition for edition in listing.last_editions()}
        in_use = Type.objects.filter(active=True)
        self.types = list(in_use.filter(code=usual_type) if usual_type else in_use)

    def entry(self, folded_name: str) -> Entry | None:
        listed, edition = self.reading.rounds[folded_name], self.known.get(folded_name)
        before = editions.draft_of(edition) if edition else None
        details = self._fallbacks(listed, before) | listed.details
        if missing := [name for name in self.reading.readers if name not in details]:
            text = _("%(round)s is new, so it needs: %(columns)s.")
            self.problems.append((listed.row, text % {"round": listed.name, "columns": ", ".join(missing)}))
        self._check(listed, details, before)
        stops = self._stops(listed, details["type"], before) if details.get("type") else ()
        if missing or None in details.values():
            return None
        name = before.name if before else listed.name
        opens, closes = hours.window(details["from"], details["until"])
        draft = Draft(name, details["collector"], details["type"], details["days"], opens, closes, stops)
        if not edition:
            return Entry(listed.row, draft, None, None, retired=False)
        return Entry(listed.row, draft, edition.round, before, retired=bool(edition.ended))

    def _fallbacks(self, listed: Listed, before: Draft | None) -> dict[str, Any]:
        if before:
            times = {"from": before.opens, "until": before.closes % hours.DAY}
            return {"collector": before.collector, "type": before.type, "days": before.weekdays, **times}
        all_day = {} if listed.details.keys() & {"from", "until"} else {"from": 0, "until": 0}
        return {**all_day, **({"type": self.types[0]} if len(self.types) == 1 else {})}

    def _check(self, listed: Listed, details: dict[str, Any], before: Draft | None) -> None:
        collector, type = details.get("collector"), details.get("type")
        if collector and not collector.is_active and collector != (before and before.collector):
            text = _("%(name)s is disabled.") % {"name": collector.label}
            self.problems.append((listed.detail_rows["collector"], text))
        elif collector and collector.is_viewer and collector != (before and before.collector):
            text = _("%(name)s is a viewer, and records nothing.") % {"name": collector.label}
            self.problems.append((listed.detail_rows["collector"], text))
        if type and not type.active and type != (before and before.type):
            text = _("%(name)s is no longer collected.") % {"name": type.name}
            self.problems.append((listed.detail_rows["type"], text))
        if before and before.stops and not listed.stops and self.all_read:
            text = _("%(round)s would be left with no stops. Retire it in the console.")
            self.problems.append((listed.row, text % {"round": listed.name}))

    def _stops(
        self, listed: Listed, type: Type, before: Draft | None
    ) -> tuple[tuple[Source, int | None], ...]:
        keeps = before and before.type == type and "usual" not in self.reading.columns
        usuals = {source.id: usual for source, usual in before.stops} if before and keeps else {}
        return tuple(
            (self.sources[id], self._usual(row, cell, type) if cell else usuals.get(id))
            for id, (row, cell) in listed.stops.items()
        )

    def _usual(self, row: int, cell: str, type: Type) -> int | None:
        if cell in ("-", "–", "—"):
            return None
        try:
            text = self.reading.amounts.read(cell, type.decimals, type.unit)
            return quantities.read(text, type.decimals) or None
        except numbers.InDoubt:
            problem = _("It reads two ways. Leave out a thousands mark, or end decimals with another 0.")
        except Unreadable as error:
            problem = str(error)
        usual = _("Usual amount %(text)s") % {"text": cell.removeprefix(DATE)[:40]}
        self.problems.append((row, f"{usual}: {problem}"))
        return None
