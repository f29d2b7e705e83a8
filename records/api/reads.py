from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from accounts.access import Request
from accounts.models import User
from records.api import bearers, document, requests
from records.api.problems import Problem
from records.catalog import search
from records.db import keyset
from records.guard.answers import Outcome
from records.history import events, feed
from records.ledger import entry_photos, standings
from records.models import Dispute, Record, Source, Token, Type
from records.photos import album
from records.values import keys, own_fields, times
from records.values.text import storable

LONGEST_PAGE = 500


def record(request: Request, id: UUID) -> HttpResponse:
    found = get_object_or_404(Record.objects.seen_by(request.user).in_full(), id=id)
    return JsonResponse(_record(found), headers={"ETag": f'"{found.version}"'})


def _record(record: Record) -> dict[str, Any]:
    return _records([record])[0]


def _records(rows: list[Record]) -> list[dict[str, Any]]:
    photos = entry_photos.find(rows)
    return [
        events.record_data(record) | {"standing": standings.of(record).state} | _photo(photos[record])
        for record in rows
    ]


def _photo(found: entry_photos.Found) -> dict[str, Any]:
    if found.photo:
        return {"photo": album.data(found.photo)}
    return {"photo": {"state": "waiting"}} if found.waiting else {}


def records(request: Request) -> HttpResponse:
    texts = {
        "collector": "collector__username",
        "type": "type__code",
        "status": "status",
    }
    moments = {"since": "collected_at__gte", "before": "collected_at__lt"}
    given = parameters(request, *texts, "source", *moments)
    rows = Record.objects.seen_by(request.user).in_full()
    rows = rows.filter(**{lookup: given[name] for name, lookup in texts.items() if name in given})
    if "source" in given:
        rows = rows.filter(source__in=search.by_code(given["source"]))
    if "status" not in given:
        rows = rows.live()
    elif given["status"] not in Record.Status.values:
        raise Problem("malformed", detail="status must be accepted, approved or void.")
    for name in moments.keys() & given.keys():
        if not (when := times.read(given[name])):
            raise Problem("malformed", detail=f"{name} must be an ISO 8601 date or time.")
        rows = rows.filter(**{moments[name]: when})
    return page("records", rows, ["collected_at", "id"], given, _records)


def dispute(request: Request, id: UUID) -> HttpResponse:
    return JsonResponse(
        _dispute(get_object_or_404(Dispute.objects.seen_by(request.user), id=id), request.user)
    )


def _dispute(dispute: Dispute, viewer: User) -> dict[str, Any]:
    hidden = dispute.twin and not viewer.sees_everything and dispute.twin.collector_id != viewer.id
    data = events.dispute_data(dispute) | {"standing": standings.of(dispute).state}
    return data | ({"twin": None, "result": None} if hidden else {})


def submission(request: Request, key: str) -> HttpResponse:
    if not keys.is_valid(key):
        raise Problem("not-found")
    if not (token := Token.objects.filter(user=request.user, key=key, state=Token.State.SPENT).first()):
        raise Problem("nothing-yet")
    outcome = Outcome.of(token)
    standing = standings.of_outcomes([outcome]).get(outcome)
    conflicts = Dispute.objects.conflicts_on(key, token.user_id)
    body = {
        "key": key,
        "receipt": token.receipt,
        "state": standing and standing.state,
        "record": standing and standing.record and _record(standing.record),
        "dispute": _dispute(token.dispute, request.user) if token.dispute else None,
        "conflicts": list(conflicts.order_by("opened_at").values_list("id", flat=True)),
    }
    return JsonResponse(body)


def types(request: Request) -> HttpResponse:
    return JsonResponse({"types": list(map(_type, Type.objects.all()))})


def _type(type: Type) -> dict[str, Any]:
    names = ("code", "name", "unit", "decimals", "active", "place")
    fields = list(map(asdict, own_fields.definitions(type.own_fields)))
    return {name: getattr(type, name) for name in names} | {"photo": type.photo or None, "fields": fields}


def sources(request: Request) -> HttpResponse:
    given = parameters(request, "code")
    rows = Source.objects.all()
    if "code" in given:  # A merged source comes with the one that it became.
        rows = rows.filter(
            Q(code=given["code"]) | Q(id__in=[each.id for each in search.by_code(given["code"])])
        )
    names = ["code", "name", "area", "active"]
    if request.user.sees_everything:
        names += ["phone", "account", "latitude", "longitude"]

    def as_data(page: list[Source]) -> list[dict[str, Any]]:
        return [{name: getattr(source, name) for name in names} for source in page]

    return page("sources", rows, ["id"], given, as_data)


def event_feed(request: Request) -> HttpResponse:
    requests.require_operator(request)
    given = parameters(request)
    try:
        found, cursor = feed.read(given.get("after", ""), _limit(given))
    except feed.UnknownCursor:
        raise Problem("unknown-cursor") from None
    return HttpResponse(
        f'{{"events": [{", ".join(map(events.body, found))}], "next": "{cursor}"}}', "application/json"
    )


@csrf_exempt
@login_not_required
def openapi(request: HttpRequest) -> HttpResponse:
    if request.method not in ("GET", "HEAD"):
        return Problem("method-not-allowed").response()
    # It is open to anyone, but a site's own fields are not.
    known = request.user.is_authenticated or bearers.user_of(request, now=timezone.now())
    return HttpResponse(document.text(Type.objects.all() if known else []), "application/json")


def parameters(request: Request, *filters: str) -> dict[str, str]:
    """A misspelt filter is refused: ignoring it would pass off everything as the answer."""
    if unknown := request.GET.keys() - {*filters, "after", "limit"}:
        raise Problem("malformed", detail=f"There is no parameter {min(unknown)[:64]}.")
    return {name: storable(request.GET[name]) for name in request.GET if request.GET[name]}


def _limit(given: dict[str, str]) -> int:
    text = given.get("limit", str(LONGEST_PAGE))
    if not (text.isdecimal() and len(text) < 9 and 1 <= int(text) <= LONGEST_PAGE):
        raise Problem("malformed", detail=f"limit must be from 1 to {LONGEST_PAGE}.")
    return int(text)


def page(
    name: str, rows: QuerySet, order: Sequence[str], given: dict[str, str], as_data: Callable
) -> HttpResponse:
    found = keyset.page(rows, order, {"after": given.get("after", "")}, _limit(given))
    return JsonResponse({name: as_data(found.rows), "next": found.next or None})
