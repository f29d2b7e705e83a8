"""Forms that only ask a question. Those that validate a change are beside its rule, for commands too."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from django import forms
from django.utils.translation import gettext_lazy as _

from records.catalog.setup import SetupForm
from records.guard.answers import Invalid
from records.imports import source_plans
from records.sheets import reader
from records.sheets.reader import Table
from records.values.text import storable


class MergeForm(SetupForm):
    into = forms.CharField(label=_("Code of the source to keep"))


class UploadForm(SetupForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_("Up to 20 MB and 100,000 rows"),
        widget=forms.FileInput({"required": True}),
    )


class ColumnsForm(SetupForm):
    """How to read an uploaded file. Its choices are the file's own sheets and headings."""

    sheet = forms.ChoiceField(label=_("Sheet"))
    header = forms.CharField(
        label=_("Row of the headings"),
        widget=forms.TextInput({"inputmode": "numeric", "placeholder": _("Found by itself")}),
    )

    def __init__(self, tables: dict[str, Table], chosen: Mapping[str, str]) -> None:
        super().__init__(initial=dict(chosen))
        if len(tables) > 1:
            self.fields["sheet"].widget.choices = [("", _("Choose…")), *_options(tables)]
        else:
            del self.fields["sheet"]
        headings: list[str] = []
        with suppress(Invalid):  # No sheet is chosen yet.
            table = tables[source_plans.choose_sheet(tables, chosen["sheet"])]
            headings = [storable(cell) for cell in table.header if cell]
        named = {reader.heading(cell): cell for cell in headings}
        for name in source_plans.COLUMNS:
            self.initial[name] = chosen[name] or named.get(name, "")
            instead = {"code": [source_plans.MAKE_CODES], "name": []}.get(name, [source_plans.NO_COLUMN])
            unchosen = [] if self.initial[name] else [("", "—")]
            self.fields[name] = forms.ChoiceField(
                label=_("Column for %(name)s") % {"name": name},
                choices=unchosen + _options(headings + instead),
            )


def _options(texts: Iterable[str]) -> list[tuple[str, str]]:
    return [(text, text) for text in texts]
