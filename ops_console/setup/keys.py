from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import api_keys
from accounts.access import Request
from accounts.models import ApiKey
from ops_console.setup import pages
from ops_console.views import lists
from records.guard.answers import Answer
from records.site import credentials
from records.web import actions
from records.web.actions import Attempted


@pages.view
def keys(request: Request) -> HttpResponse:
    def add(secret: str) -> Answer:
        return credentials.submit_key(actions.arrival(request), request.POST, secret=secret)

    def revoke() -> Answer:
        key = get_object_or_404(ApiKey, id=actions.number(request.POST["revoke"]))
        return credentials.revoke_key(actions.arrival(request), key)

    def show(attempted: Attempted, made: str = "") -> HttpResponse:
        form = credentials.KeyForm(None if made else pages.typed(request, "secret"))
        people = lists.people(request).paginator.page(1)  # The page in the address is that of the keys.
        form.offer([person.id for person in people], more=people.has_next())
        live = ApiKey.objects.filter(revoked_at=None)
        context = {
            "numbered": lists.numbered(request, ApiKey.objects.select_related("user").order_by("-id")),
            "people": people,
            "secret": api_keys.new_secret(),
            "made": made,
            "revoking": live.filter(id=actions.number(request.GET.get("revoke"))).first(),
        }
        return pages.render(request, attempted, "setup/keys.html", form, context)

    if "revoke" in request.POST:
        return actions.handle(request, revoke, show, done=_("Revoked."))
    return pages.make_secret(request, add, show)
