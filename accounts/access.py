"""Who may reach a view. Signing in is required already, by the middleware."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils import translation

from accounts.models import User

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """The type of a request once its user is known to be signed in."""

    user: User


def only(allowed: Callable[[User], bool]) -> Callable[[View], View]:
    def decorator(view: View) -> View:
        @wraps(view)
        def checked(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not allowed(request.user):
                raise PermissionDenied
            # The console is not translated in full, and half a translation reads worse than none.
            if translation.get_language() not in settings.CONSOLE_LANGUAGES:
                translation.activate(settings.LANGUAGE_CODE)
            return view(request, *args, **kwargs)

        return checked

    return decorator


# A viewer gets this far only to read: see viewers.py.
operators_only = only(lambda user: user.sees_everything)
admins_only = only(lambda user: user.is_admin)


def device(request: HttpRequest) -> str:
    """What is in the User-Agent's first brackets tells one device from another, and is a fifth of it."""
    agent = str(request.META.get("HTTP_USER_AGENT", ""))[:200]
    return found[0] if (found := re.search(r"\(.+?\)", agent)) else agent
