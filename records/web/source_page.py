"""A source's private page. Anyone may ask for it, so its rate and its cost are bounded, and by the link.

Many phones share one address, so an address is never refused a link that is right. Nothing here reads the
session, so no cookie is set.
"""

import logging
from contextlib import suppress
from datetime import date
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from accounts import rate
from records.db import transactions
from records.jobs import turns
from records.models import Payment
from records.reports import pay_statements, statements
from records.reports.source_records import Own
from records.site import source_links
from records.values import site_language, times

log = logging.getLogger(__name__)

PER_LINK = 60  # Pages a minute.
UNKNOWN_LINKS = 120  # That the database is asked about in a minute, from everyone together.
PATIENCE = 3  # Seconds in the queue.
ROWS = 80
STATEMENTS = 3  # The latest, on the page of records. The rest have a page of their own.

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow, noarchive",
    # Its styles are in it, so that it takes one request.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
}


class _Busy(Exception):
    pass


_queue = turns.Queue(_Busy)


@login_not_required
@csrf_exempt
@require_safe
def show(request: HttpRequest, secret: str) -> HttpResponse:
    translation.activate(_language(request))
    try:
        return _opened(request, secret.rstrip("/"))
    except Exception as error:
        # The site's own error page loads scripts and styles, each with this link as its referrer.
        log.exception("Internal Server Error: %s", source_links.PATH)
        return _page(request, "proof/failed.html", status=503 if transactions.unsettled(error) else 500)


def _opened(request: HttpRequest, secret: str) -> HttpResponse:
    # First by the keys that this process knows, so that a flood of wrong links does not reach the database.
    if known := source_links.signed(secret):
        wait = rate.count(known, most=PER_LINK)
    else:
        wait = rate.count("unknown links", most=UNKNOWN_LINKS)
    if wait:
        return _later(request, 429, wait)
    source_links.read_keys()  # A restore may have changed them.
    claim = source_links.signed(secret)
    if not (source := claim and source_links.opened_by(claim)):
        return _page(request, "proof/gone.html", status=404)
    try:
        with _queue.turn(PATIENCE), transactions.snapshot():
            return _own(request, Own(source))
    except _Busy:
        return _later(request, 503, 5)


def _own(request: HttpRequest, own: Own) -> HttpResponse:
    if "statement" not in request.GET:
        return _page(request, "proof/records.html", source=own.source, **_records(request, own))
    with suppress(ValueError, Payment.DoesNotExist):
        payment = own.payments().get(id=UUID(request.GET["statement"]))
        return _page(request, "proof/statement.html", source=own.source, **_statement(request, payment))
    page = Paginator(own.payments(), ROWS).get_page(request.GET.get("page"))
    return _page(request, "proof/statements.html", source=own.source, numbered=page)


def _records(request: HttpRequest, own: Own) -> dict[str, Any]:
    today = timezone.localdate()
    days = own.days_around(_day(request) or own.last_day(times.end_of(today)) or today)
    found = statements.of(own.source, days.first, days.last)
    page = Paginator(found.places[::-1], ROWS).get_page(request.GET.get("page"))
    rows = own.rows(list(page))
    return {
        "days": days,
        "earlier": own.last_day(times.start_of(days.first)),
        "later": own.first_day(times.end_of(days.last)),
        "totals": sorted(found.totals, key=lambda total: -total.count),
        "rows": rows,
        "several_types": len({row.type for row in rows}) > 1,
        "numbered": page,
        "held": own.held(),
        "discarded": own.discarded(days),
        "latest": Paginator(own.payments(), STATEMENTS).page(1),
    }


def _statement(request: HttpRequest, payment: Payment) -> dict[str, Any]:
    page = Paginator(pay_statements.line_ids(payment), ROWS).get_page(request.GET.get("page"))
    # Enough to know it by, and never most of it.
    ending = payment.account[len(payment.account) - min(4, len(payment.account) // 2) :]
    return {
        "statement": pay_statements.part(payment, list(page)),
        "payment": payment,
        "period": payment.period,
        "currency": payment.period.currency,
        "account": payment.account and f"•••• {ending}",
        "numbered": page,
    }


def _day(request: HttpRequest) -> date | None:
    when = times.parse(request.GET.get("on", ""))
    return when.date() if when else None


def _language(request: HttpRequest) -> str:
    """The one chosen on the page, or else the phone's, or else the site's."""
    offered = request.headers.get("Accept-Language", "").lower().split(",")
    wanted = [request.GET.get("language"), *(each.split(";")[0].split("-")[0].strip() for each in offered)]
    return next((code for code in wanted if code and code in dict(settings.LANGUAGES)), site_language.code())


def _later(request: HttpRequest, status: int, seconds: int) -> HttpResponse:
    response = _page(request, "proof/later.html", status=status)
    response["Retry-After"] = seconds
    return response


def _page(request: HttpRequest, template: str, *, status: int = 200, **context: Any) -> HttpResponse:
    """With no context processors, which would read the session."""
    kept = QueryDict(mutable=True)  # What the page's own links pass on.
    kept.update(
        {name: request.GET[name][:40] for name in request.GET.keys() & {"on", "statement", "language"}}
    )
    shared = {
        "query": kept,
        "languages": settings.LANGUAGES,
        "site_name": settings.SITE_NAME,
        "site_contact": settings.SITE_CONTACT,
        "demo": settings.DEMO,
    }
    text = render_to_string(template, shared | context)
    lean = "\n".join(filter(None, map(str.strip, text.splitlines())))
    return HttpResponse(lean, status=status, headers=HEADERS)
