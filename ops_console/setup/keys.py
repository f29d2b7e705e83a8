from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import api_keys
from accounts.access import Request
from accounts.models import ApiKey, User
from ops_console.setup import forms
from records.guard.answers import Invalid
from records.history.events import Act
from records.site import credentials
from records.web import actions, pages
from records.web.actions import Attempted


@forms.view
def keys(request: Request) -> HttpResponse:
    def apply(act: Act) -> HttpResponse:
        if "revoke" in request.POST:
            credentials.revoke_key(get_object_or_404(ApiKey, id=actions.number(request.POST["revoke"])), act)
            return pages.see_other(request, request.path)
        if not (user := User.objects.filter(id=actions.number(request.POST.get("user"))).first()):
            raise Invalid({"user": _("Choose whose key it is.")})
        # The secret came with the form, so a repeat shows the same one and adds nothing.
        secret = actions.text(request, "secret")
        credentials.add_key(user, name=actions.text(request, "name"), secret=secret, act=act)
        return show(Attempted(), made=secret)

    def show(attempted: Attempted, made: str = "") -> HttpResponse:
        context = {
            "keys": ApiKey.objects.select_related("user").order_by("-id"),
            "people": User.objects.filter(is_active=True),
            "secret": api_keys.new_secret(),
            "made": made,
        }
        return attempted.render(request, "setup/keys.html", context | ({"typed": None} if made else {}))

    return forms.handle(request, apply, show)
