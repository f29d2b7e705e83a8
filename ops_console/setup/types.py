from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Request
from ops_console.setup import pages
from records.catalog import edits
from records.catalog.forms import TypeForm
from records.guard.answers import Answer
from records.models import Type
from records.web import actions
from records.web.actions import Attempted


@pages.view
def types(request: Request, id: int | None = None) -> HttpResponse:
    """The list, beside the form for a new type or for this one."""
    type = get_object_or_404(Type, id=id) if id else Type(decimals=1)

    def act() -> Answer:
        return edits.submit_type(actions.arrival(request, target=reverse("setup-types")), id, request.POST)

    def show(attempted: Attempted) -> HttpResponse:
        context = {"types": Type.objects.all(), "editing": type if id else None}
        return pages.render_edit(
            request, attempted, "setup/types.html", TypeForm(pages.typed(request), type), context
        )

    return actions.handle(request, act, show, done=_("Saved."))
