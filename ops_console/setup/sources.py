import hashlib

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request, admins_only
from ops_console import downloads
from ops_console.setup import forms
from records.catalog import edits, search
from records.db import keyset
from records.guard.answers import Invalid, Stale
from records.history.events import Act
from records.imports import files, source_import, source_plans
from records.ledger import merges
from records.models import Source, Upload
from records.reports import exports
from records.sheets import reader
from records.values.text import storable
from records.web import actions, pages
from records.web.actions import Attempted

ROWS_SHOWN = 200


def _save(request: Request, id: int | None, act: Act) -> HttpResponse:
    typed = {name: actions.text(request, name) for name in ("code", "name", "area")}
    source = edits.save_source(id, typed, active=not request.POST.get("retired"), act=act)
    return forms.done(request, reverse("setup-sources"), _("Saved %(source)s.") % {"source": source})


@forms.view
def index(request: Request) -> HttpResponseBase:
    found = search.matching(request.GET.get("q", ""))
    if "export" in request.GET:
        return downloads.download(request, exports.sources(found))

    def show(attempted: Attempted) -> HttpResponse:
        context = {"page": keyset.page(found, ["code"], request.GET), "values": request.POST}
        return attempted.render(request, "setup/sources.html", context)

    return forms.handle(request, lambda act: _save(request, None, act), show)


@forms.view
def detail(request: Request, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id)

    def show(attempted: Attempted) -> HttpResponse:
        values = request.POST if "name" in request.POST else vars(source) | {"retired": not source.active}
        context: dict[str, object] = {"source": source, "values": values, "records": source.records.count()}
        if into := actions.text(request, "into") or storable(request.GET.get("into", "")).strip():
            context |= {
                "into_code": into,
                "into": Source.objects.filter(code=storable(into)).exclude(id=id).first(),
            }
        return attempted.render(request, "setup/source.html", context)

    if "into" in request.POST:
        into = actions.text(request, "into")
        kept = Source.objects.filter(code=storable(into)).first() or source
        target = reverse("setup-source", args=[kept.id])
        return actions.handle(
            request,
            lambda: merges.merge(actions.arrival(request, target=target), source, into_code=into),
            show,
            done=_("Merged."),
        )
    return forms.handle(request, lambda act: _save(request, id, act), show)


@pages.takes_a_file
@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def upload(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "setup/upload.html")
    try:
        file = pages.upload(request)
        files.read(data := file.read())
    except Invalid as invalid:
        return render(request, "setup/upload.html", {"errors": invalid.errors}, status=422)
    stored = Upload(hashlib.sha256(data).hexdigest(), storable(file.name or "")[:255], data, timezone.now())
    Upload.objects.bulk_create(
        [stored], update_conflicts=True, unique_fields=["id"], update_fields=["name", "at"]
    )
    return pages.see_other(request, reverse("setup-import", args=[stored.id]))


@forms.view
def preview(request: Request, id: str) -> HttpResponse:
    """The sheet and the columns are chosen in the address."""
    stored = get_object_or_404(Upload, id=storable(id))
    tables = files.read(bytes(stored.data), actions.number(request.GET.get("header")))
    chosen = {name: request.GET.get(name, "") for name in source_plans.COLUMNS}
    table, columns, undecided = None, None, {}
    try:
        table = tables[source_plans.choose_sheet(tables, request.GET.get("sheet", ""))]
        columns = source_plans.choose_columns(table, chosen)
    except Invalid as invalid:
        undecided = invalid.errors

    def apply(act: Act) -> HttpResponse:
        if not (table and columns):
            raise Invalid(undecided)
        try:
            plan = source_import.apply(table, columns, act, version=actions.text(request, "version"))
        except Stale:
            raise Invalid({"": _("The sources changed meanwhile. Check the preview again.")}) from None
        return forms.done(
            request, reverse("setup-sources"), _("Imported: %(summary)s.") % {"summary": plan.summary()}
        )

    def show(attempted: Attempted) -> HttpResponse:
        headings = [storable(cell) for cell in table.header if cell] if table else []
        named = {reader.heading(cell): cell for cell in headings}
        extra = {
            "code": source_plans.MAKE_CODES,
            "name": "",
            "area": source_plans.NO_COLUMN,
            "active": source_plans.NO_COLUMN,
        }
        context = {
            "upload": stored,
            "sheets": list(tables) if len(tables) > 1 else [],
            "choices": [(name, chosen[name] or named.get(name), [*headings, extra[name]]) for name in chosen],
            "undecided": undecided.get("file"),
        }
        if table and columns:
            plan = source_plans.plan(table, columns)
            titles = {
                "wrong": _("Wrong"),
                "renamed": _("Renamed"),
                "changed": _("Changed"),
                "new": _("New"),
                "unchanged": _("Unchanged"),
            }
            groups = [
                (kind, title, len(plan.rows[kind]), plan.rows[kind][:ROWS_SHOWN])
                for kind, title in titles.items()
            ]
            context |= {"plan": plan, "groups": groups, "wrong": len(plan.rows["wrong"])}
        return attempted.render(request, "setup/import.html", context)

    return forms.handle(request, apply, show)
