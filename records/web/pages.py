"""What every page shares, and the pages that only say what went wrong."""

from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from accounts.access import View
from accounts.models import User
from records.guard.answers import Invalid
from records.web import words


def site(request: HttpRequest) -> dict[str, Any]:
    return {"me": signed_in(request), "demo": settings.DEMO, "words": words.address(get_language())}


def user_of(request: HttpRequest) -> User | None:
    return request.user if request.user.is_authenticated else None


def signed_in(request: HttpRequest) -> User | None:
    """The user, if there is one. A page must still render when the database is away."""
    try:
        return user_of(request) if hasattr(request, "user") else None
    except Error:
        return None


def see_other(request: HttpRequest, target: str) -> HttpResponse:
    if "HX-Request" in request.headers:
        return HttpResponseClientRedirect(target)
    return HttpResponseRedirect(target, status=303)


def takes_a_file(view: View) -> View:
    """An operator may send this view a larger body than the rest."""
    vars(view)["takes_a_file"] = True
    return view


def upload(request: HttpRequest) -> UploadedFile:
    if not (file := request.FILES.get("file")):
        raise Invalid({"file": _("Choose a file.")})
    return file


def notice(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    return render(request, "notice.html", {"title": title, "text": text}, status=status)
