from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts import api_keys
from accounts.access import Request
from accounts.models import ApiKey
from ops_console.setup import pages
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
        context = {
            "keys": ApiKey.objects.select_related("user").order_by("-id"),
            "secret": api_keys.new_secret(),
            "made": made,
        }
        return pages.render(request, attempted, "setup/keys.html", form, context)

    if "revoke" in request.POST:
        return actions.handle(request, revoke, show)
    return pages.make_secret(request, add, show)
