from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Request
from ops_console.setup import pages
from records.catalog import edits, field_edits, setup
from records.catalog.field_forms import KINDS, FieldForm, fields_of, offered
from records.catalog.forms import TypeForm
from records.guard.answers import Answer
from records.models import Type
from records.values import own_fields
from records.values.text import storable
from records.web import actions
from records.web.actions import Attempted


def _save(request: Request, id: int | None) -> Answer:
    return edits.submit_type(actions.arrival(request, target=reverse("setup-types")), id, request.POST)


def _also_asks(type: Type) -> list[str]:
    names = [field.label for field in type.fields if not field.retired]
    return names + [name for name, asked in ((_("Place"), type.place), (_("Photo"), type.photo)) if asked]


@pages.view
def index(request: Request) -> HttpResponse:
    def show(attempted: Attempted) -> HttpResponse:
        form = TypeForm(pages.typed(request), Type(decimals=1))
        types = [(type, _also_asks(type)) for type in Type.objects.all()]
        return pages.render(request, attempted, "setup/types.html", form, {"types": types})

    return actions.handle(request, lambda: _save(request, None), show, done=_("Saved."))


@pages.view
def detail(request: Request, id: int) -> HttpResponse:
    """The type beside its fields. With ?field=CODE it is one of them, and with ?add=KIND a new one."""
    type = get_object_or_404(Type, id=id)
    if "field" in request.GET or "add" in request.GET:
        return _field(request, type)

    def move() -> Answer:
        code, seen = storable(actions.text(request, "up")), actions.text(request, "order").split()
        return field_edits.move_up(setup.pressed(actions.arrival(request), code), id, code, seen=seen)

    def show(attempted: Attempted) -> HttpResponse:
        type.refresh_from_db()
        fields = sorted(fields_of(type), key=lambda field: field.retired)
        context = {
            "type": type,
            "fields": [(field, KINDS[field.kind], offered(field)) for field in fields],
            "order": field_edits.order(type),
            "most": own_fields.MOST,
        }
        form = TypeForm(None if "up" in request.POST else pages.typed(request), type)
        return pages.render_edit(request, attempted, "setup/type.html", form, context)

    if "up" in request.POST:
        return actions.handle(request, move, show, done=_("Moved."))
    return actions.handle(request, lambda: _save(request, id), show, done=_("Saved."))


def _field(request: Request, type: Type) -> HttpResponse:
    code, kind = request.GET.get("field", ""), request.GET.get("add", "")
    if not (found := field_edits.find(type, code=code, kind=kind)):
        raise Http404

    def save() -> Answer:
        return field_edits.submit(actions.arrival(request), type.id, request.POST, code=code, kind=kind)

    def show(attempted: Attempted) -> HttpResponse:
        type.refresh_from_db()
        field = field_edits.find(type, code=code, kind=kind) or found
        form = FieldForm(pages.typed(request), type, field)
        context = {"type": type, "field": field, "kind": KINDS[field.kind]}
        render = pages.render_edit if code else pages.render
        return render(request, attempted, "setup/field.html", form, context)

    return actions.handle(request, save, show, done=_("Saved."))
