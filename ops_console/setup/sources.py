import hashlib

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request, admins_only
from ops_console import exporting
from ops_console.setup import forms
from records import catalog, exports, merging, paging
from records.content import storable
from records.events import Act
from records.importing import applying, planning, sheets
from records.models import Source, Upload
from records.outcomes import Invalid, Stale
from records.web import acting, pages
from records.web.acting import Attempted

ROWS_SHOWN = 200


def _save(request: Request, id: int | None, act: Act) -> HttpResponse:
    typed = {name: acting.text(request, name) for name in ("code", "name", "area")}
    source = catalog.save_source(id, typed, active=not request.POST.get("retired"), act=act)
    return forms.done(request, reverse("setup-sources"), _("Saved %(source)s.") % {"source": source})


@forms.view
def index(request: Request) -> HttpResponseBase:
    found = catalog.matching(request.GET.get("q", ""))
    if "export" in request.GET:
        return exporting.download(request, exports.sources(found))

    def show(attempted: Attempted) -> HttpResponse:
        context = {"page": paging.page(found, ["code"], request.GET), "values": request.POST}
        return attempted.render(request, "setup/sources.html", context)

    return forms.handle(request, lambda act: _save(request, None, act), show)


@forms.view
def detail(request: Request, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id)

    def show(attempted: Attempted) -> HttpResponse:
        values = request.POST if "name" in request.POST else vars(source) | {"retired": not source.active}
        context: dict[str, object] = {"source": source, "values": values, "records": source.records.count()}
        if into := acting.text(request, "into") or storable(request.GET.get("into", "")).strip():
            context |= {
                "into_code": into,
                "into": Source.objects.filter(code=storable(into)).exclude(id=id).first(),
            }
        return attempted.render(request, "setup/source.html", context)

    if "into" in request.POST:
        into = acting.text(request, "into")
        return acting.handle(
            request,
            lambda: merging.merge(acting.arrival(request), source, into_code=into),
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
        sheets.read(data := file.read())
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
    tables = sheets.read(bytes(stored.data), acting.number(request.GET.get("header")))
    chosen = {name: request.GET.get(name, "") for name in planning.COLUMNS}
    table, columns, undecided = None, None, {}
    try:
        table = tables[planning.choose_sheet(tables, request.GET.get("sheet", ""))]
        columns = planning.choose_columns(table, chosen)
    except Invalid as invalid:
        undecided = invalid.errors

    def apply(act: Act) -> HttpResponse:
        if not (table and columns):
            raise Invalid(undecided)
        try:
            plan = applying.apply(table, columns, act, version=acting.text(request, "version"))
        except Stale:
            raise Invalid({"": _("The sources changed meanwhile. Check the preview again.")}) from None
        return forms.done(
            request, reverse("setup-sources"), _("Imported: %(summary)s.") % {"summary": plan.summary()}
        )

    def show(attempted: Attempted) -> HttpResponse:
        headings = [storable(cell) for cell in table.header if cell] if table else []
        named = {sheets.heading(cell): cell for cell in headings}
        extra = {
            "code": planning.MAKE_CODES,
            "name": "",
            "area": planning.NO_COLUMN,
            "active": planning.NO_COLUMN,
        }
        context = {
            "upload": stored,
            "sheets": list(tables) if len(tables) > 1 else [],
            "choices": [(name, chosen[name] or named.get(name), [*headings, extra[name]]) for name in chosen],
            "undecided": undecided.get("file"),
        }
        if table and columns:
            plan = planning.plan(table, columns)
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
