"""Following a one-time link. Only a POST spends it, so a chat app's preview of the link cannot."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts import codes
from accounts.models import Role
from records.guard.answers import Invalid
from records.site import links, people
from records.site.people_forms import FirstAdminForm
from records.web import pages


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def follow(request: HttpRequest, secret: str) -> HttpResponse:
    browser, now = request.META.get("CSRF_COOKIE", ""), timezone.now()
    link, errors = links.find(secret, browser=browser, now=now), {}
    if link and not link.user:  # The first admin's page is in the console's language.
        translation.activate(settings.LANGUAGE_CODE)
    elif language := links.language(secret):
        translation.activate(language)
    if link and request.method == "POST":
        try:
            admin = None if link.user else _first_admin(request)
            if user := links.spend(secret, browser=browser, now=now, first_admin=admin):
                login(request, user, "django.contrib.auth.backends.ModelBackend")
                return pages.see_other(request, "/")
            link = None
        except Invalid as invalid:
            errors = invalid.errors
    if not link:
        return pages.notice(
            request,
            410,
            _("This link no longer works"),
            _("It works once, and not for long. Ask for a new one."),
        )
    if link.user:
        return render(request, "accounts/link.html", {"link": link, "code": codes.for_link(secret)})
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    context = {"form": form, "errors": form.show(errors)}
    return render(request, "setup/first.html", context, status=422 if errors else 200)


def _first_admin(request: HttpRequest) -> people.Newcomer:
    values = FirstAdminForm(request.POST).validated()
    return people.newcomer(values["people"], values["name"], role=Role.ADMIN, password=values["password"])
