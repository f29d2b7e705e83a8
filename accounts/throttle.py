"""How django-axes tells one person's failed sign-ins from another's."""

import ipaddress
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse


def username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    typed = (credentials or {}).get("username") or request.POST.get("username", "")
    return typed.strip().lower()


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
