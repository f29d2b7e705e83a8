"""Refusals from outside any view: a page for a person, a problem for a program."""

import sys
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ObjectDoesNotExist
from django.db import Error, IntegrityError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from records.api.problems import PROBLEMS, Problem
from records.db import transactions
from records.models import Restoration
from records.web import refill
from records.web.pages import notice

RESTORE_TAKES = timedelta(minutes=15)  # At most, from when it closes the site.


def refuse(request: HttpRequest, problem: str, title: str, text: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return Problem(problem).response()
    return notice(request, PROBLEMS[problem][0], title, text)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = _("The server could not read this request, or does not answer at this address.")
    return refuse(request, "malformed", _("Not understood"), text)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, "forbidden", _("Not allowed"), _("Your sign-in does not allow this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, "not-found", _("Not found"), _("There is nothing for you at this address."))


def server_error(request: HttpRequest) -> HttpResponse:
    title = _("Something went wrong")
    text = _("If you were sending something, it is not confirmed. It is safe to send it again.")
    if transactions.unsettled(sys.exception()):  # The database is away, and may soon be back.
        response = refuse(request, "unconfirmed", title, text)
    elif _overtaken_by_a_restore(sys.exception()):
        response = refill.after_a_crash(request) or refuse(request, "unconfirmed", title, text)
    else:
        return refill.after_a_crash(request) or refuse(request, "server-error", title, text)
    response.status_code, response["Retry-After"] = 503, "2"
    return response


def _overtaken_by_a_restore(error: BaseException | None) -> bool:
    """The request read a row, and a restore took that away before the request could write."""
    if isinstance(error, IntegrityError | ObjectDoesNotExist):
        with suppress(Error):
            return Restoration.objects.filter(lost_until__gt=timezone.now() - RESTORE_TAKES).exists()
    return False
