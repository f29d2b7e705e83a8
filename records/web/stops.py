"""A collector's rounds: fetched by the phone, or as a plain list of links."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Request
from accounts.models import User
from records.catalog import search
from records.models import Record, Type
from records.phones import rounds
from records.rounds import schedule, states
from records.rounds.states import Progress, Visit
from records.templatetags.display import of
from records.values.text import storable


@require_safe
def for_phone(request: Request) -> HttpResponse:
    return JsonResponse(rounds.for_phone(request.user, timezone.now()))


@require_safe
def done(request: Request) -> HttpResponse:
    type, source = (storable(request.GET.get(name, "")) for name in ("type", "source"))
    known = rounds.done_today(request.user, type=type, source=source, now=timezone.now())
    return JsonResponse({"owner": str(request.user.uuid), "known": known})


def whether_done(collector: User, typed: Mapping[str, Any], now: datetime) -> str:
    """What already.js says by itself, for a form with no scripts."""
    type = Type.objects.filter(code=storable(typed.get("type", ""))).first()
    source = search.named(storable(typed.get("source", "")))
    if not (type and source):
        return _("Choose a type, and type a source's code or whole name.")
    known = rounds.done_today(collector, type=type.code, source=source.code, now=now)
    if quantity := sum(fact["quantity"] for fact in known):
        said = _("Already done today: %(amount)s") % {"amount": of(quantity, type)}
    else:
        said = _("Already visited today, with nothing collected") if known else _("Not done today")
    return f"{source.name} ({source.code}) · {said}"


def after(round: str, record_id: object) -> str:
    """Where a plain form leads once a stop is saved."""
    return reverse("record-new", query={"round": round[:20], "after": str(record_id)})


def plain(request: Request) -> dict[str, Any]:
    """For the form's page. ?round= with ?stop= opens that stop, and with ?after= the next that is left."""
    now = timezone.now()
    todays = states.of(schedule.current(now, collector=request.user), now=now)
    chosen = next((each for each in todays if str(each.when.round.id) == request.GET.get("round")), None)
    saved = _saved(request)
    visit = None
    if chosen and saved:
        visit = _next(chosen, saved)
    elif chosen:
        visit = next((each for each in chosen.visits if each.source.code == request.GET.get("stop")), None)
    return {
        "rounds": [(each, rounds.hours_of(each.when)) for each in todays],
        "saved": saved,
        "visit": visit,
        "when": chosen and chosen.when,
        "outside": chosen
        and not chosen.when.opens <= now < chosen.when.closes
        and rounds.hours_of(chosen.when),
    }


def values(shown: dict[str, Any]) -> dict[str, str]:
    """What the form starts with, if a stop is open."""
    if not shown["visit"]:
        return {}
    edition = shown["when"].edition
    return {"round": str(edition.round_id), "type": edition.type.code, "source": shown["visit"].source.code}


def _saved(request: Request) -> Record | None:
    with suppress(ValidationError):
        if id := request.GET.get("after"):
            return Record.objects.filter(collector=request.user, id=id).in_full().first()
    return None


def _next(progress: Progress, saved: Record) -> Visit | None:
    """Those that were passed over come last."""
    sources = [visit.source for visit in progress.visits]
    place = sources.index(saved.source) if saved.source in sources else -1
    others = progress.visits[place + 1 :] + progress.visits[: max(place, 0)]
    return next((visit for visit in others if not visit.accounted_for), None)
