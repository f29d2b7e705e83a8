"""The choices of how to read an uploaded file."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from records.catalog.setup import SetupForm
from records.guard.answers import Invalid
from records.imports import columns
from records.imports.columns import Layout
from records.imports.history import rows
from records.models import Type
from records.sheets import charsets, reader
from records.sheets.reader import Table
from records.values.fields import OWN
from records.values.text import storable


def chosen(layout: Layout, query: Mapping[str, str]) -> dict[str, str]:
    """What an address chooses. Columns that were chosen for another sheet are forgotten."""
    found = {name: query.get(name, "") for name in ("sheet", "header", *layout.headings)}
    if query.get("for_sheet", found["sheet"]) != found["sheet"]:
        found = dict.fromkeys(found, "") | {"sheet": found["sheet"]}
    if query.get("encoding") in charsets.ENCODINGS:
        found["encoding"] = query["encoding"]
    return found


class ReadingForm(SetupForm):
    """Its choices are the file's own sheets and headings. There are no `tables` if it could not be read."""

    def __init__(
        self, layout: Layout, tables: dict[str, Table], chosen: Mapping[str, str], *, is_text: bool
    ) -> None:
        super().__init__(initial=dict(chosen))
        if is_text:
            self._ask_for_encoding(tables[""].encoding if tables else chosen.get("encoding", ""))
        sheet = None
        if tables:
            with suppress(Invalid):  # None is chosen yet.
                sheet = columns.choose_sheet(layout, tables, chosen["sheet"])
        if len(tables) > 1:
            self._ask("sheet", _("Sheet"), _options(tables), sheet or "")
            self.fields["for_sheet"] = forms.CharField(widget=forms.HiddenInput, initial=sheet)
        if sheet is not None:
            self._ask_for_columns(layout, tables[sheet], chosen)

    def _ask(self, name: str, label: object, choices: list[tuple[str, str]], selected: str) -> None:
        unchosen = [] if selected in dict(choices) else [("", "—")]
        self.fields[name] = forms.ChoiceField(label=str(label), choices=unchosen + choices)
        self.initial[name] = selected

    def _ask_for_encoding(self, current: str) -> None:
        choices = [(each, charsets.encoding_name(each)) for each in charsets.ENCODINGS]
        self._ask("encoding", _("Encoding"), choices, current)

    def _ask_for_columns(self, layout: Layout, table: Table, chosen: Mapping[str, str]) -> None:
        self.fields["header"] = forms.CharField(
            label=_("Row of the headings"),
            widget=forms.TextInput({"inputmode": "numeric", "placeholder": _("Found by itself")}),
        )
        headings = [storable(cell) for cell in table.header if cell]
        named = {reader.heading(cell): cell for cell in headings}
        for name, heading in columns.suggested(layout, table, chosen).items():
            instead = layout.without(name)
            selected = heading if heading in instead else named.get(reader.heading(heading), "")
            spoken = "date" if name == "collected_at" else name.removeprefix(OWN)
            self._ask(
                name, _("Column for %(name)s") % {"name": spoken}, _options(headings + instead), selected
            )


def _options(texts: Iterable[str]) -> list[tuple[str, str]]:
    return [(text, text) for text in texts]


def how_read(table: Table, found: Mapping[str, int]) -> dict[str, object]:
    """The context for setup/_reading.html."""
    return {
        "encoding": charsets.encoding_name(table.encoding),
        "accented": table.accented(list(found.values())),
        "ignored": ", ".join(columns.ignored(table, found)),
    }


class TypeForm(SetupForm):
    """For a file that has no column for the type."""

    usual_type = forms.ChoiceField(label=_("Type, if a row names none"), required=False)

    def __init__(self, query: Mapping[str, str]) -> None:
        super().__init__(query)
        types: Any = self.fields["usual_type"]
        known = list(Type.objects.values_list("code", "name"))
        types.choices, self.has_a_choice = [("", "—"), *known], len(known) > 1

    def given(self, name: str) -> str:
        self.is_valid()  # A value that is none of the choices is as good as none.
        return str(self.cleaned_data.get(name, ""))

    def reworded(self, text: str) -> str:
        """A message that names a command's option, with the choice that stands for it on the page."""
        for name, field in self.fields.items():
            option = name.removeprefix("usual_").replace("_", "-")
            text = text.replace(f"(--{option})", f"(“{field.label}”)")
        return text


class OptionsForm(TypeForm):
    """What a file of past collections may leave open."""

    dates = forms.ChoiceField(
        label=_("Dates"),
        required=False,
        choices=[("", "—"), ("dmy", _("Day first: 30/03")), ("mdy", _("Month first: 03/30"))],
    )
    decimal_mark = forms.ChoiceField(
        label=_("Decimal mark"),
        required=False,
        choices=[("", "—"), (".", _("Dot: 2.5")), (",", _("Comma: 2,5"))],
    )
    repeats = forms.ChoiceField(
        label=_("Rows that repeat another"),
        required=False,
        choices=[
            ("", "—"),
            ("keep", _("Keep them all")),
            ("skip", _("Count one of each")),
        ],
    )
    add_collectors = forms.ChoiceField(
        label=_("Collectors with no account"),
        required=False,
        choices=[("", "—"), ("yes", _("Add them, disabled"))],
    )

    def options(self) -> rows.Options:
        given = {name: self.given(name) for name in self.fields}
        usual_type, add = given.pop("usual_type"), given.pop("add_collectors")
        return rows.Options(type=usual_type, add_collectors=bool(add), **given)
