from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Request
from ops_console.setup import forms
from records.catalog import edits
from records.history.events import Act
from records.models import Type
from records.values import quantities
from records.web import actions
from records.web.actions import Attempted

FIELDS = ("code", "name", "unit", "decimals", "lookalike_minutes", "low", "high")


@forms.view
def types(request: Request, id: int | None = None) -> HttpResponse:
    """The list, beside the form for a new type or for this one."""
    type = get_object_or_404(Type, id=id) if id else Type(decimals=1)

    def apply(act: Act) -> HttpResponse:
        typed = {name: actions.text(request, name) for name in FIELDS}
        edits.save_type(id, typed, active=not request.POST.get("retired"), act=act)
        return forms.done(request, reverse("setup-types"), _("Saved."))

    def show(attempted: Attempted) -> HttpResponse:
        stored = vars(type) | {"retired": not type.active}
        stored |= {
            name: quantities.editable(stored[name]) for name in ("low", "high") if stored[name] is not None
        }
        context = {
            "types": Type.objects.all(),
            "editing": id and type,
            "frozen": id and edits.is_used(type),
            "values": request.POST or stored,
        }
        return attempted.render(request, "setup/types.html", context)

    return forms.handle(request, apply, show)
