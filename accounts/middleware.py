import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn, cast

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, logout
from django.contrib.auth.middleware import AuthenticationMiddleware, LoginRequiredMiddleware
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.base import UpdateError
from django.core.exceptions import PermissionDenied
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare
from django.utils.functional import SimpleLazyObject

from accounts import rate, viewers
from accounts.models import User

# Set by a phone that signs out with no signal: a script cannot remove the session's own cookie.
SIGNED_OUT = "signed_out"
# For the phone's scripts, which must know whose entries to show even on a page from the cache.
# It outlasts an expired session, so that the collector can go on saving. It grants nothing.
WHO = "signed_in_as"
# Set with WHO, out of a script's reach. Safari drops a script's cookie after a week, SIGNED_OUT too, but one
# that a script removed stays removed. So this one without WHO is also a sign-out.
WHO_WAS_SET = "signed_in_here"
RENEW_AFTER = 3600  # Seconds. Renewing on every request would make each page a write.


class UserMiddleware(AuthenticationMiddleware):
    """Takes the user that came with the session. Nothing is cached, so a revoked sign-in ends at once."""

    def process_request(self, request: HttpRequest) -> None:
        def load() -> User | AnonymousUser:
            request.user = _user(request.session)  # From now on without the proxy, which slows every use.
            return request.user

        request.user = SimpleLazyObject(load)  # type: ignore[assignment]


def _user(session: Any) -> User | AnonymousUser:
    signed = session.get(HASH_SESSION_KEY, "")
    user: User | None = session.user
    return (
        user
        if user and user.is_active and constant_time_compare(signed, user.get_session_auth_hash())
        else AnonymousUser()
    )


class SignInMiddleware(LoginRequiredMiddleware):
    """Require a sign-in unless the view says otherwise, keep it going, and hold a viewer to reading."""

    def process_request(self, request: HttpRequest) -> None:
        if _signed_out_on_phone(request):
            logout(request)

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> Any:
        if not (viewers.may_ask(request) or hasattr(view_func, "by_api_key")) and _is_viewer(request):
            return _turn_away(request, view_func)
        # Django loads the user first, which fails before a view can keep what was typed.
        if not getattr(view_func, "login_required", True):
            return None
        if not request.user.is_authenticated:
            return self.handle_no_permission(request, view_func)
        if wait := rate.seconds_to_wait(request.user):
            return HttpResponse(
                "Too many requests. Wait a minute.", "text/plain", 429, headers={"Retry-After": wait}
            )
        return None

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if "HX-Request" in request.headers:  # It would follow a redirect and swap in the sign-in page.
            return HttpResponse(status=401)
        return super().handle_no_permission(request, view_func)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponseBase:
        session = request.session
        if _signed_out_on_phone(request):
            response.delete_cookie(SIGNED_OUT, samesite="Lax")
            response.delete_cookie(WHO_WAS_SET, samesite="Lax")
        # Saved here and not by Django, which would turn a failure into an error page after a commit.
        with suppress(Error, UpdateError):
            if session.accessed and request.user.is_authenticated:
                _remember_who(request, response, str(request.user.uuid))
                _remember_language(request, response, request.user.language)
                if not session.modified:
                    _renew(request, response)
        return response


def _is_viewer(request: HttpRequest) -> bool:
    try:
        return request.user.is_authenticated and request.user.is_viewer
    except Error as error:
        # The view meets the same failure, and keeps what was typed. A second try could let a viewer through.
        request.user = SimpleLazyObject(partial(_raise, error))  # type: ignore[assignment]
        return False


def _raise(error: Error) -> NoReturn:
    raise error


def _turn_away(request: HttpRequest, view: Callable[..., Any]) -> HttpResponse:
    route = viewers.route_of(request)
    if route in ("sync", "phone-photo"):  # As for a disabled person, so the phone keeps and shows its queue.
        return JsonResponse({"error": "signin"}, status=401)
    if route == "record-new":  # The app's icon opens here, and so do the pages about one's own account.
        return redirect("home")
    if hasattr(view, "ask_for_owner") and (page := view.ask_for_owner(request)):
        return cast(HttpResponse, page)  # It was typed by whoever had this browser before.
    raise PermissionDenied


def _signed_out_on_phone(request: HttpRequest) -> bool:
    cookies = request.COOKIES
    return cookies.get(SIGNED_OUT) == "1" or (WHO_WAS_SET in cookies and not cookies.get(WHO))


def _remember_who(request: HttpRequest, response: HttpResponse, who: str) -> None:
    if request.COOKIES.get(WHO) != who or WHO_WAS_SET not in request.COOKIES or _signed_out_on_phone(request):
        response.set_cookie(WHO, who, max_age=400 * 86400, samesite="Lax")
        # It expires first, so that age alone signs nobody out.
        response.set_cookie(WHO_WAS_SET, "1", max_age=399 * 86400, httponly=True, samesite="Lax")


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
