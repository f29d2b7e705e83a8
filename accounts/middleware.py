import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.sessions.backends.base import UpdateError
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase

# Set by a phone that signs out with no signal: a script cannot remove the session's own cookie.
SIGNED_OUT = "signed_out"
# For the phone's scripts, which must know whose entries to show even on a page from the cache.
# It outlasts an expired session, so that the collector can go on saving. It grants nothing.
WHO = "signed_in_as"
RENEW_AFTER = 3600  # Seconds. Renewing on every request would make each page a write.


class SignInMiddleware(LoginRequiredMiddleware):
    """Require a sign-in unless the view says otherwise, and keep it going while it is used."""

    def process_request(self, request: HttpRequest) -> None:
        if request.COOKIES.get(SIGNED_OUT) == "1":
            logout(request)

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> Any:
        # Django loads the user first, which fails before a view can keep what was typed.
        if getattr(view_func, "login_required", True):
            return super().process_view(request, view_func, view_args, view_kwargs)
        return None

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if "HX-Request" in request.headers:  # It would follow a redirect and swap in the sign-in page.
            return HttpResponse(status=401)
        return super().handle_no_permission(request, view_func)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponseBase:
        session = request.session
        if request.COOKIES.get(SIGNED_OUT) == "1":
            response.delete_cookie(SIGNED_OUT, samesite="Lax")
        # Saved here and not by Django, which would turn a failure into an error page after a commit.
        with suppress(Error, UpdateError):
            if session.accessed and request.user.is_authenticated:
                if request.COOKIES.get(WHO) != str(request.user.uuid):
                    response.set_cookie(WHO, str(request.user.uuid), max_age=400 * 86400, samesite="Lax")
                _remember_language(request, response, request.user.language)
                if not session.modified:
                    _renew(request, response)
        return response


def _remember_language(request: HttpRequest, response: HttpResponse, language: str) -> None:
    """In a cookie, so that no page needs the database to know its language."""
    if request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "") != language:
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, max_age=400 * 86400, samesite="Lax")


def _renew(request: HttpRequest, response: HttpResponse) -> None:
    session = request.session
    if time.time() - session.get("renewed", 0) < RENEW_AFTER:
        return
    session["renewed"] = int(time.time())
    session.modified = False
    session.save()
    response.set_cookie(
        settings.SESSION_COOKIE_NAME,
        str(session.session_key),
        max_age=settings.SESSION_COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
