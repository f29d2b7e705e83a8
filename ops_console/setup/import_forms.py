"""The choices of how to read an uploaded file."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from django import forms
from django.utils.translation import gettext_lazy as _

from records.catalog.setup import SetupForm
from records.guard.answers import Invalid
from records.imports import detail_columns, source_plans
from records.sheets import delimited, reader
from records.sheets.reader import Table
from records.values.text import storable


def chosen(query: Mapping[str, str]) -> dict[str, str]:
    """What an address chooses. Columns that were chosen for another sheet are forgotten."""
    found = {name: query.get(name, "") for name in ("sheet", "header", *source_plans.COLUMNS)}
    if query.get("for_sheet", found["sheet"]) != found["sheet"]:
        found = dict.fromkeys(found, "") | {"sheet": found["sheet"]}
    if query.get("encoding") in delimited.ENCODINGS:
        found["encoding"] = query["encoding"]
    return found


class ReadingForm(SetupForm):
    """Its choices are the file's own sheets and headings. There are no `tables` if it could not be read."""

    def __init__(self, tables: dict[str, Table], chosen: Mapping[str, str], *, is_text: bool) -> None:
        super().__init__(initial=dict(chosen))
        if is_text:
            self._ask_for_encoding(tables[""].encoding if tables else chosen.get("encoding", ""))
        sheet = None
        if tables:
            with suppress(Invalid):  # None is chosen yet.
                sheet = source_plans.choose_sheet(tables, chosen["sheet"])
        if len(tables) > 1:
            self._ask("sheet", _("Sheet"), _options(tables), sheet or "")
            self.fields["for_sheet"] = forms.CharField(widget=forms.HiddenInput, initial=sheet)
        if sheet is not None:
            self._ask_for_columns(tables[sheet], chosen)

    def _ask(self, name: str, label: object, choices: list[tuple[str, str]], selected: str) -> None:
        unchosen = [] if selected in dict(choices) else [("", "—")]
        self.fields[name] = forms.ChoiceField(label=str(label), choices=unchosen + choices)
        self.initial[name] = selected

    def _ask_for_encoding(self, current: str) -> None:
        choices = [(each, delimited.encoding_name(each)) for each in delimited.ENCODINGS]
        self._ask("encoding", _("Encoding"), choices, current)

    def _ask_for_columns(self, table: Table, chosen: Mapping[str, str]) -> None:
        self.fields["header"] = forms.CharField(
            label=_("Row of the headings"),
            widget=forms.TextInput({"inputmode": "numeric", "placeholder": _("Found by itself")}),
        )
        headings = [storable(cell) for cell in table.header if cell]
        named = {reader.heading(cell): cell for cell in headings}
        found = {name: storable(table.header[index]) for name, index in detail_columns.usual(table).items()}
        for name in source_plans.COLUMNS:
            instead = {"code": [source_plans.MAKE_CODES], "name": []}.get(name, [source_plans.NO_COLUMN])
            label = _("Column for %(name)s") % {"name": name}
            selected = named.get(reader.heading(chosen[name] or name), "")
            if name in detail_columns.HEADINGS and not chosen[name]:
                selected = found.get(name, "")
            self._ask(
                name,
                label,
                _options(headings + instead),
                chosen[name] if chosen[name] in instead else selected,
            )


def _options(texts: Iterable[str]) -> list[tuple[str, str]]:
    return [(text, text) for text in texts]
