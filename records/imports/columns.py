"""Which sheet of a file is read, and which of its columns are ours. Every import chooses in this way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from records.guard.answers import Invalid
from records.imports.files import refusal
from records.sheets import reader
from records.sheets.cells import DATE
from records.sheets.reader import Table
from records.values import source_words

NO_COLUMN = "(none)"
_OWNERS = [word for word in source_words.LABELS if word != source_words.USUAL]
# How a clerk heads a source's code and its name.
CODE_HEADINGS = [f"{who} {what}" for who in _OWNERS for what in ("code", "no", "number", "id")]
NAME_HEADINGS = [f"{who} name" for who in _OWNERS]


@dataclass(frozen=True)
class Layout:
    """The columns that an import reads."""

    headings: Mapping[str, Sequence[str]]  # Each one's usual headings, the likeliest first.
    required: Sequence[str]
    known_by: str  # A sheet that has this column is the one, unless another is chosen.
    # Columns that take more than a heading to recognise. These have no usual headings.
    recognise: Callable[[Table], dict[str, int]] = lambda table: {}
    # For a required column that can be done without: the choice that says so, and advice that offers it.
    instead: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # Headings that are only likely. A preview starts on them, since a person sees it. A command never does.
    likely: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def signs(self) -> list[str]:
        """The headings by which the header is told from a title above it."""
        return [heading for name in self.required for heading in self.headings[name]]

    def without(self, name: str) -> list[str]:
        """The choices that name no column."""
        if name in self.instead:
            return [self.instead[name][0]]
        return [] if name in self.required else [NO_COLUMN]


def choose_sheet(layout: Layout, tables: dict[str, Table], name: str) -> str:
    signs = set(layout.headings[layout.known_by])
    fitting = [each for each, table in tables.items() if signs & set(_headings(table))] or list(tables)
    if name not in tables and (name or len(fitting) > 1):
        raise refusal(_("Choose one of the sheets: %(names)s.") % {"names": ", ".join(tables)})
    return name or fitting[0]


def choose(
    layout: Layout, tables: dict[str, Table], chosen: Mapping[str, str]
) -> tuple[Table, dict[str, int]]:
    """The sheet to read, and where each column is: under the heading chosen for it, or else its usual one."""
    table = tables[choose_sheet(layout, tables, chosen.get("sheet", ""))]
    headings, found = _headings(table), {}
    for name, heading in suggested(layout, table, chosen).items():
        if heading in layout.without(name):
            continue
        places = [index for index, each in enumerate(headings) if heading and each == reader.heading(heading)]
        if len(places) > 1:
            raise refusal(_("Two columns are headed %(heading)s.") % {"heading": heading})
        if places:
            found[name] = places[0]
        elif heading or name in layout.required:
            text = _("No column is headed %(heading)s. The headings are: %(all)s.")
            advice = layout.instead[name][1] if name in layout.instead else _("Choose its column.")
            listed = ", ".join(filter(None, table.header))[:300]
            raise refusal(f"{text % {'heading': heading or name, 'all': listed}} {advice}")
    return table, found


def suggested(layout: Layout, table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """Each column's heading: the one that was chosen, a usual one that nothing else has, or none."""
    headings, found = _headings(table), {}
    taken = {reader.heading(chosen[name]) for name in layout.headings if chosen.get(name)}
    recognised = {name: [headings[index]] for name, index in layout.recognise(table).items()}
    for name, usual in layout.headings.items():
        fitting = (each for each in recognised.get(name, usual) if each in headings)
        # A column may serve twice, as a name and a code, but only under its own heading.
        free = (each for each in fitting if each not in taken or each == name)
        found[name] = chosen.get(name) or next(free, "")
        taken.add(found[name])
    return found


def guessed(layout: Layout, table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    """A likely heading for each column that has neither a chosen nor a usual one."""
    headings, settled = _headings(table), suggested(layout, table, chosen)
    free = {each for each in headings if headings.count(each) == 1} - set(
        map(reader.heading, settled.values())
    )
    found = {name: [each for each in likely if each in free] for name, likely in layout.likely.items()}
    return {name: fitting[0] for name, fitting in found.items() if fitting and not settled[name]}


def half_a_place() -> Invalid:
    return refusal(_("Choose columns for both the latitude and the longitude, or for neither."))


def ignored(table: Table, columns: Mapping[str, int]) -> list[str]:
    """The columns that are not imported, by heading."""
    headings = {index: cell.removeprefix(DATE) for index, cell in enumerate(table.header) if cell}
    return [
        headings.get(index) or _("column %(letter)s") % {"letter": reader.column_letter(index)}
        for index in sorted((table.filled | headings.keys()) - set(columns.values()))
    ]


def _headings(table: Table) -> list[str]:
    return list(map(reader.heading, table.header))
