"""Bring what was typed back to its owner, across a sign-in, a stale page or a failed database."""

from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.urls import is_valid_path, reverse
from django.utils.translation import gettext as _

from accounts import rate
from accounts.access import Request, View
from accounts.models import User
from accounts.views import SignIn
from records.db import transactions
from records.models import Type
from records.values.fields import FIELDS, OWN
from records.values.text import storable
from records.web import form, own_controls, pages

_HIDDEN = ("token", "owner", "rows", "back", "secret", "sure", own_controls.FIELDS_OF)


@dataclass(frozen=True)
class Draft:
    """A form's values and address. It travels in the page, so a stranger can store nothing here."""

    path: str
    typed: QueryDict

    @classmethod
    def of(cls, request: HttpRequest) -> "Draft":
        if request.path == reverse("resume"):
            path, typed = request.POST.get("path", ""), QueryDict(request.POST.get("draft", ""), mutable=True)
        else:
            path, typed = request.get_full_path(), request.POST.copy()
        for name in ("csrfmiddlewaretoken", "password"):
            typed.pop(name, None)
        ours = is_valid_path(path.partition("?")[0])
        return cls(path if ours else reverse("records"), typed)

    def lines(self) -> list[tuple[str, str]]:
        """What was typed, by its label. The console is in English, so there a field's name will do."""
        labels = {field.name: field.label for field in FIELDS} | self._own_labels() | {"reason": _("Reason")}
        if self.path.startswith("/ops/"):
            typed = (name for name in self.typed if name not in _HIDDEN and not name.endswith("version"))
            aside = own_controls.aside(self.typed)
            labels = {
                name: name.replace("_", " ").capitalize() for name in typed if name not in aside
            } | labels
        return [(label, str(self.typed[name])) for name, label in labels.items() if self.typed.get(name)]

    def _own_labels(self) -> dict[str, str]:
        names, types = [name for name in self.typed if name.startswith(OWN)], []
        if names:
            with suppress(Error):  # With the database away, their codes will do.
                types = list(Type.objects.filter(code=storable(self.typed.get("type", ""))))
        return {name: own_controls.stray(name, types).label for name in names}

    def owner(self) -> User | None:
        with suppress(ValidationError):
            return User.objects.filter(uuid=self.typed.get("owner", "")).first()
        return None


def keeps_typing(view: View) -> View:
    """For a view that takes a form: it runs only for the form's owner, and a POST is never dropped."""

    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            user = request.user
            if request.method != "POST" and not user.is_authenticated:
                return login_required(view)(request, *args, **kwargs)
            if not (user.is_authenticated and _belongs_to(request.POST, user)):
                return _sign_in_page(request, Draft.of(request))
            if wait := rate.seconds_to_wait(user):
                return _too_fast(request, wait)
            return view(request, *args, **kwargs)
        except Error as error:
            if request.method != "POST" or not transactions.unsettled(error):
                raise
            return not_confirmed(request, status=503)

    vars(checked)["ask_for_owner"] = _ask_for_owner  # For a viewer, whom the middleware stops before this.
    return login_not_required(checked)


def _ask_for_owner(request: Request) -> HttpResponse | None:
    return None if _belongs_to(request.POST, request.user) else _sign_in_page(request, Draft.of(request))


def not_confirmed(request: HttpRequest, *, status: int) -> HttpResponse:
    warning = _("Not confirmed. It is safe to send again: it will count only once.")
    response = _refilled(request, Draft.of(request), status=status, warning=warning)
    response["Retry-After"] = "2"
    return response


def after_a_crash(request: HttpRequest) -> HttpResponse | None:
    """Even a fault of ours gives a form back to its owner."""
    with suppress(Exception):
        user = pages.signed_in(request)
        if user and request.POST.get("owner") == str(user.uuid) and not is_cross_site(request):
            return not_confirmed(request, status=500)
    return None


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    draft = Draft.of(request)
    if "owner" not in draft.typed or is_cross_site(request):
        return pages.notice(
            request, 403, _("This page is out of date"), _("Go back, reload it and try again.")
        )
    try:
        return _back_to_owner(request, draft, status=403)
    except Error:
        return not_confirmed(request, status=503)


class Resume(SignIn):
    """Sign in, then show the draft. It is never sent unasked."""

    http_method_names = ["post"]

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        login(self.request, form.get_user())
        return _back_to_owner(self.request, Draft.of(self.request), status=200)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(draft=Draft.of(self.request), **kwargs)


def _too_fast(request: HttpRequest, wait: int) -> HttpResponse:
    warning = _("Too many requests. Wait a minute, then try again.")
    if request.method == "POST":
        response = _refilled(request, Draft.of(request), status=429, warning=warning)
    else:
        response = pages.notice(request, 429, _("Not allowed"), warning)
    response["Retry-After"] = wait
    return response


def _belongs_to(typed: QueryDict, user: User) -> bool:
    return typed.get("owner", str(user.uuid)) == str(user.uuid)


def _back_to_owner(request: HttpRequest, draft: Draft, *, status: int) -> HttpResponse:
    if request.user.is_authenticated and _belongs_to(draft.typed, request.user):
        return _refilled(request, draft, status=status)
    return _sign_in_page(request, draft)


def _sign_in_page(request: HttpRequest, draft: Draft) -> HttpResponse:
    user = request.user
    status = 403 if user.is_authenticated else 401
    context = {"draft": draft, "owner": draft.owner(), "wrong_user": user.is_authenticated}
    return render(request, "accounts/login.html", context, status=status)


def _refilled(request: HttpRequest, draft: Draft, *, status: int, warning: str = "") -> HttpResponse:
    warning = warning or _("Not sent yet. Check it and send it again: it will count only once.")
    if draft.path.partition("?")[0] == reverse("records"):
        typed = own_controls.for_chosen_type(request, draft.typed)
        return form.show(request, typed, status=status, warning=warning)
    return render(request, "records/resend.html", {"draft": draft, "warning": warning}, status=status)


def is_cross_site(request: HttpRequest) -> bool:
    if request.META.get("HTTP_SEC_FETCH_SITE", "same-origin") not in ("same-origin", "none"):
        return True
    source = urlsplit(request.META.get("HTTP_ORIGIN") or request.META.get("HTTP_REFERER") or "")
    ours = (f"{request.scheme}://{request.get_host()}", settings.SITE_URL)
    return bool(source.geturl()) and f"{source.scheme}://{source.netloc}" not in ours
