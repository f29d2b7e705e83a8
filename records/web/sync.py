"""The phone's channel: it sends entries, asks after earlier ones, and fetches the catalog."""

import json
import logging
import re
import time
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone, translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from accounts import access, rate
from accounts.access import Request
from accounts.models import Role, User
from records.catalog import lookup, revision
from records.guard.answers import Conflict, First, Outcome, Repeat, TooMany
from records.guard.tokens import Arrival
from records.ledger import standings
from records.ledger.standings import Standing
from records.models import Channel, Record, Source, Type
from records.phones import contact, entries
from records.phones.entries import Entry, moment, whole_number
from records.values import keys, quantities
from records.web import refill

log = logging.getLogger(__name__)

MOST_CHECKS = 500
PATIENCE = 8  # Seconds. Then the rest of a batch is left unanswered, before the phone gives up on all of it.
SLOW_COMMIT = timedelta(minutes=5)  # A change is dated before it commits, so look back further than asked.


# No CSRF value is queued, because signing in rotates it. No other site can send JSON or name the owner.
@csrf_exempt
@login_not_required
@require_POST
def sync(request: HttpRequest) -> HttpResponse:
    if request.content_type != "application/json" or refill.is_cross_site(request):
        return JsonResponse({"error": "forbidden"}, status=403)
    try:
        sent = json.loads(request.body)
        batch, checks = (list(map(dict, sent.get(name, []))) for name in ("entries", "checks"))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return JsonResponse({"error": "malformed"}, status=400)
    if len(batch) > entries.MOST_IN_A_BATCH or len(checks) > MOST_CHECKS:
        return JsonResponse({"error": "too-large"}, status=413)
    try:
        user = request.user
        if not user.is_authenticated or sent.get("owner") != str(user.uuid):
            return JsonResponse({"error": "signin"}, status=401)
        if wait := rate.seconds_to_wait(user):
            return JsonResponse({"error": "rate-limit"}, status=429, headers={"Retry-After": wait})
        with translation.override(settings.LANGUAGE_CODE):  # Why an entry is held is stored, for the office.
            return JsonResponse(_exchange(user, access.device(request), sent, batch, checks))
    except Error:
        return JsonResponse({"error": "unconfirmed"}, status=503, headers={"Retry-After": "2"})


def _exchange(user: User, device: str, sent: dict, batch: list[dict], checks: list[dict]) -> dict[str, Any]:
    now, clock = timezone.now(), moment(sent.get("clock"))
    arrival = Arrival(user=user, key="", now=now, channel=Channel.PHONE, device=device)
    received, stood, refused = _receive(arrival, batch, clock)
    checks = [
        each for each in checks if keys.is_valid(str(each.get("key"))) and _is_hex(each.get("fingerprint"))
    ]
    found = standings.outcomes(user, [(str(each["key"]), each["fingerprint"]) for each in checks])
    known = received + [(each, outcome) for each, outcome in zip(checks, found, strict=True) if outcome]
    stood |= standings.of(outcome for _, outcome in known if outcome not in stood)

    # An operator's browser is not a phone to wait for, unless they collect with it.
    if _is_hex(name := sent.get("phone")) and (
        known or sent.get("unsent") or batch or user.role == Role.COLLECTOR
    ):
        taken = {id(each) for each, _ in received}
        left = [moment(each.get("saved_at")) or clock for each in batch if id(each) not in taken]
        contact.heard(
            user,
            str(name)[:32],
            now=now,
            device=device,
            clock=clock,
            unsent=whole_number(whole_number(sent.get("unsent")) + len(left)),
            oldest_unsent=min(filter(None, [moment(sent.get("oldest_unsent")), *left]), default=None),
            arrived=[whole_number(each.get("number")) for each, _ in known],
        )
    since = moment(sent.get("since"))
    return {
        "owner": user.uuid,
        "now": int(now.timestamp() * 1000),
        "catalog": revision.current(),
        "changed": standings.changed(user, since - SLOW_COMMIT) if since and since.year > 1970 else [],
        "entries": [
            *(_named(each) | _state(each, stood[outcome]) for each, outcome in known if outcome in stood),
            *(
                _named(each) | {"state": "unknown"}
                for each, outcome in zip(checks, found, strict=True)
                if not outcome
            ),
            *refused,
        ],
    }


def _receive(
    arrival: Arrival, batch: list[dict], clock: datetime | None
) -> tuple[list[tuple[dict, Outcome]], dict[Outcome, Standing], list[dict]]:
    """Each entry commits and is answered by itself."""
    received, refused, deadline = [], [], time.monotonic() + PATIENCE
    stood = {}
    read = [Entry.read(sent) for sent in batch]
    known = lookup.known([entry.content for entry in read])
    for sent, entry in zip(batch, read, strict=True):
        if time.monotonic() > deadline:
            break
        try:
            match entries.receive(replace(arrival, now=timezone.now()), entry, clock=clock, known=known):
                case First(outcome) | Repeat(outcome) | Conflict(outcome) as answer:
                    sent["late"] = isinstance(answer, Repeat) and answer.late
                    sent["fingerprint"] = entry.content.fingerprint()
                    received.append((sent, outcome))
                    if (
                        isinstance(answer, First)
                        and answer.rows
                        and isinstance(made := answer.rows[0], Record)
                    ):
                        stood[outcome] = Standing(made.standing, record=made)
                case answer:
                    refused.append(
                        _named(sent) | {"retry": "too-many" if isinstance(answer, TooMany) else "server"}
                    )
        except Exception:  # A fault of ours on one entry must not hold up the others.
            log.exception("An entry failed.")
            refused.append(_named(sent) | {"retry": "server"})
    return received, stood, refused


def _is_hex(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{1,64}", value))


def _named(sent: dict) -> dict[str, Any]:
    return {"key": sent.get("key"), "number": sent.get("number")}


def _state(sent: dict, standing: Standing) -> dict[str, Any]:
    about = [each for each in (standing.record, standing.dispute) if each]
    state = {
        "state": standing.state,
        "reason": standing.reason,
        "fingerprint": sent["fingerprint"],
        "late": sent.get("late", False),
        "url": about[0].get_absolute_url(),
        "about": [each.id for each in about],
    }
    if record := standing.record:
        state["record"] = {
            "receipt": record.receipt,
            "type": record.type.name,
            "unit": record.type.unit,
            "source": record.source.name,
            "quantity": quantities.plain(record.quantity),
            "collected_at": int(record.collected_at.timestamp() * 1000),
        }
    return state


@require_safe
def types_and_sources(request: Request) -> HttpResponse:
    version = revision.current()  # Read first, so that a change meanwhile makes the phone ask again.
    types = Type.objects.filter(active=True).values("code", "name", "unit", "decimals", "low", "high")
    sources = Source.objects.filter(active=True).order_by("code").values_list("code", "name", "area")
    return JsonResponse({"version": version, "types": list(types), "sources": list(sources)})
