"""Creating, correcting and voiding, through the same rules as the form and the console."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from accounts.access import Request
from records.api import bodies, requests
from records.api.bodies import Sent
from records.api.problems import Problem
from records.catalog import lookup
from records.guard.answers import (
    Answer,
    Conflict,
    First,
    InFlight,
    Invalid,
    Outcome,
    Repeat,
    Reused,
    Stale,
    TooMany,
)
from records.ledger import amendments, submissions
from records.ledger.amendments import Action
from records.ledger.two_people import OwnRecord
from records.models import Record
from records.values import keys
from records.values.content import Content


def create(request: Request) -> HttpResponse:
    arrival = requests.arrival(request)
    sent = bodies.new_record(requests.body(request))
    answer = submissions.submit(arrival, Content.of(sent.typed), objections=sent.objections, place=sent.place)
    outcome, key = _outcome(answer), arrival.key
    receipt = answer.receipt if isinstance(answer, Repeat) else keys.receipt(key)
    if not outcome.record_id:
        url = f"/api/v1/disputes/{outcome.dispute_id}"
        body = {"dispute": outcome.dispute_id, "key": key, "receipt": receipt, "url": url}
        return _respond(body, 202, replayed=isinstance(answer, Repeat))
    if retyped := outcome.record_id != keys.record_id(arrival.user, key):  # The slip was on a record already.
        key, receipt = Record.objects.values_list("key", "receipt").get(id=outcome.record_id)
    return _respond(
        _named(outcome.record_id, key, receipt), 201, replayed=retyped or isinstance(answer, Repeat)
    )


def correct(request: Request, id: UUID) -> HttpResponse:
    return _change(request, id, Action.CORRECT, bodies.correction)


def void(request: Request, id: UUID) -> HttpResponse:
    return _change(request, id, Action.VOID, bodies.reason)


def _change(
    request: Request, id: UUID, action: Action, read: Callable[[dict[str, Any]], Sent]
) -> HttpResponse:
    requests.require_operator(request)
    record = get_object_or_404(Record, id=id)
    arrival, seen = requests.arrival(request, f"/api/v1/records/{id}"), {id: requests.versions(request)}
    sent = read(requests.body(request))
    reason = sent.typed.pop("reason", "")
    [content] = lookup.settled([Content.of({"type": record.type.code} | sent.typed)], dot_only=True)
    edits = sent.typed | content.own()
    answer = amendments.act_on(arrival, action, seen, reason=reason, edits=edits, objections=sent.objections)
    version = _outcome(answer).version
    response = _respond(
        _named(id, record.key, record.receipt) | {"version": version},
        200,
        replayed=isinstance(answer, Repeat),
    )
    response["ETag"] = f'"{version}"'
    return response


def _outcome(answer: Answer) -> Outcome:
    match answer:
        case First(outcome) | Repeat(outcome):
            return outcome
        case Conflict(outcome):
            raise Problem(
                "key-reused", dispute=outcome.dispute_id, detail="The first stands, and this is held."
            )
        case Reused():
            raise Problem("key-reused")
        case OwnRecord():
            raise Problem("own-record")
        case Invalid(errors=errors):
            raise Problem("invalid", errors=bodies.named(errors))
        case Stale():
            raise Problem("stale")
        case TooMany():
            raise Problem("too-many")
        case InFlight():
            raise Problem("in-flight")
    raise Problem("unconfirmed")


def _named(id: UUID, key: str, receipt: str) -> dict[str, Any]:
    """Only what never changes, so that a repeat's body is the first one's."""
    return {"id": id, "key": key, "receipt": receipt, "url": f"/api/v1/records/{id}"}


def _respond(body: dict[str, Any], status: int, *, replayed: bool) -> HttpResponse:
    headers = {"Location": body["url"]} | ({"Idempotent-Replayed": "true"} if replayed else {})
    return JsonResponse(body, status=status, headers=headers)
