"""How django-axes tells one person's failed sign-ins from another's."""

import ipaddress
from contextlib import suppress
from typing import Any

from axes.utils import reset
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from accounts.folding import fold

ANY_CODE = "(a code)"  # A code names nobody, so an address's wrong ones count together, as this user's.


def username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    typed = (credentials or {}).get("username") or request.POST.get("username", "")
    return _counted_as(typed)


def forgive(username: str) -> None:
    """End this person's lockout, at every address."""
    if name := _counted_as(username):  # With no name, it would end everyone's.
        reset(username=name)


def _counted_as(username: str) -> str:
    return fold(username)[:255]


def address(request: HttpRequest) -> str:
    peer: str = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        if settings.BEHIND_PROXY and not ipaddress.ip_address(peer).is_global:
            # The last entry is our proxy's own; the client may have written the others.
            return str(
                ipaddress.ip_address(request.headers.get("X-Forwarded-For", "").split(",")[-1].strip())
            )
    return peer


def locked_out(request: HttpRequest, response: HttpResponse, credentials: object) -> HttpResponse:
    """Keep the sign-in page, which says what happened and may carry a form's values."""
    response.status_code = 429
    return response
