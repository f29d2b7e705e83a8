"""Refusals from outside any view: a page for a person, a problem for a program."""

import sys

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from records.api.problems import PROBLEMS, Problem
from records.db import transactions
from records.web import refill
from records.web.pages import notice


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
    text = _("If you were sending something, it is not confirmed. It is safe to send it again.")
    if transactions.unsettled(sys.exception()):  # The database is away, and may soon be back.
        response = refuse(request, "unconfirmed", _("Something went wrong"), text)
        response["Retry-After"] = "2"
        return response
    return refill.after_a_crash(request) or refuse(request, "server-error", _("Something went wrong"), text)
