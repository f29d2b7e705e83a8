import functools
from collections.abc import Collection, Iterator
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request, admins_only
from ops_console.setup import import_forms, pages
from ops_console.setup.forms import UploadForm
from records.catalog import source_details
from records.guard.answers import Answer, Invalid, Repeat
from records.imports import files, source_import, source_plans
from records.imports.columns import Layout, choose_sheet, guessed
from records.models import Upload
from records.sheets import charsets, workbook
from records.sheets.limits import Limits
from records.sheets.reader import USUAL, Table
from records.values.text import storable
from records.web import actions, share
from records.web import pages as web
from records.web.actions import Attempted

ROWS_SHOWN = 200


@web.takes_a_file
@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def upload(request: Request) -> HttpResponseBase:
    return take_file(request, "setup/upload.html", "setup-import", {})


def take_file(request: Request, template: str, preview: str, context: dict[str, Any]) -> HttpResponseBase:
    """Ask for a file; or keep it, and go on to the route of its `preview`."""
    if request.method != "POST":
        return pages.render(request, Attempted(), template, UploadForm(), context)
    return _keep(request, template, preview, context)


@share.heavy
def _keep(request: Request, template: str, preview: str, context: dict[str, Any]) -> HttpResponse:
    try:
        file = web.upload(request)
        kept = files.keep(file.name or "", file.read(), now=timezone.now())
    except Invalid as invalid:
        return pages.render(request, Attempted(422, invalid.errors), template, UploadForm({}), context)
    return web.see_other(request, reverse(preview, args=[kept.id]))


class Previewed:
    """An uploaded file, read as its preview's address says: the encoding, the sheet and the columns."""

    def __init__(
        self, request: Request, id: str, layout: Layout, signs: Collection[str], limits: Limits = USUAL
    ) -> None:
        self.request, self.layout, self.signs, self.limits = request, layout, signs, limits
        self.upload = get_object_or_404(Upload, id=storable(id))
        self.asked = import_forms.chosen(layout, request.GET.dict())

    @functools.cached_property
    def tables(self) -> dict[str, Table]:
        header, encoding = actions.number(self.asked["header"]), self.asked.get("encoding", "")
        watch = functools.partial(share.watched, self.request)
        return files.read(bytes(self.upload.data), self.signs, header, encoding, watch, self.limits)

    @functools.cached_property
    def chosen(self) -> dict[str, str]:
        """What the address chooses, and a guess at what it leaves open."""
        try:
            sheet = choose_sheet(self.layout, self.tables, self.asked["sheet"])
        except Invalid:
            return self.asked
        return self.asked | guessed(self.layout, self.tables[sheet], self.asked)

    def render(
        self,
        attempted: Attempted,
        template: str,
        described: Iterator[dict[str, Any]],
        options: import_forms.TypeForm | None = None,
    ) -> HttpResponse:
        """The page has as much as is `described` before the file is refused, and then says why."""
        context: dict[str, Any] = {"upload": self.upload, "options": options}
        tables = {}
        try:
            tables = self.tables
            for part in described:
                context |= part
        except Invalid as invalid:
            why = str(invalid).partition(charsets.FOR_A_COMMAND)[0]
            context["undecided"] = options.reworded(why) if options else why
        is_text = not bytes(self.upload.data[:4]).startswith(workbook.SIGNATURES)
        form = import_forms.ReadingForm(
            self.layout, tables, self.chosen if tables else self.asked, is_text=is_text
        )
        return pages.render(self.request, attempted, template, form, context)


@pages.view
@share.heavy
def preview(request: Request, id: str) -> HttpResponse:
    file = Previewed(request, id, source_plans.LAYOUT, source_plans.REQUIRED)

    def act() -> Answer:
        arrival = actions.arrival(request, target=reverse("setup-sources"))
        version = actions.text(request, "version")
        answer, summary = source_import.submit(
            arrival, file.upload.id, file.tables, file.chosen, version=version
        )
        if summary:
            messages.success(request, _("Imported: %(summary)s.") % {"summary": summary})
        elif isinstance(answer, Repeat):
            messages.success(request, _("Imported."))
        return answer

    def describe() -> Iterator[dict[str, Any]]:
        yield _described(*source_plans.choose(file.tables, file.chosen))

    return actions.handle(
        request, act, lambda attempted: file.render(attempted, "setup/import.html", describe())
    )


def _described(table: Table, columns: dict[str, int]) -> dict[str, Any]:
    plan = source_plans.plan(table, columns)
    titles = {
        "wrong": _("Wrong"),
        "renamed": _("Renamed"),
        "changed": _("Changed"),
        "new": _("New"),
        "unchanged": _("Unchanged"),
    }
    groups = [
        (kind, title, len(plan.rows[kind]), plan.rows[kind][:ROWS_SHOWN]) for kind, title in titles.items()
    ]
    return {
        "plan": plan,
        "groups": groups,
        "incomplete": plan.incomplete[:ROWS_SHOWN],
        "details": [name for name in source_details.NAMES if name in columns],
        "wrong": len(plan.rows["wrong"]),
        **import_forms.how_read(table, columns),
    }
