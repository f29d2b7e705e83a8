"""The phone's channel: it sends entries, asks after earlier ones, and fetches the catalog."""

import json

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone, translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from accounts import access, rate
from accounts.access import Request
from records.catalog import revision
from records.db import transactions
from records.guard.tokens import Arrival
from records.models import Channel, Source, Type
from records.phones import exchange
from records.phones.messages import Message, TooLarge
from records.web import pages, refill


# No CSRF value is queued, because signing in rotates it. No other site can send JSON or name the owner.
@csrf_exempt
@login_not_required
@require_POST
def sync(request: HttpRequest) -> HttpResponse:
    if request.content_type != "application/json" or refill.is_cross_site(request):
        return JsonResponse({"error": "forbidden"}, status=403)
    try:
        sent = Message.read(json.loads(request.body))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return JsonResponse({"error": "malformed"}, status=400)
    except TooLarge:
        return JsonResponse({"error": "too-large"}, status=413)
    try:
        if not (user := pages.user_of(request)) or sent.owner != str(user.uuid):
            return JsonResponse({"error": "signin"}, status=401)
        if wait := rate.seconds_to_wait(user):
            return JsonResponse({"error": "rate-limit"}, status=429, headers={"Retry-After": wait})
        arrival = Arrival(
            user=user, key="", now=timezone.now(), channel=Channel.PHONE, device=access.device(request)
        )
        with translation.override(settings.LANGUAGE_CODE):  # Why an entry is held is stored, for the office.
            return JsonResponse(exchange.answer(arrival, sent))
    except Error as error:
        if not transactions.unsettled(error):
            raise
        return JsonResponse({"error": "unconfirmed"}, status=503, headers={"Retry-After": "2"})


@require_safe
def types_and_sources(request: Request) -> HttpResponse:
    version = revision.current()  # Read first, so that a change meanwhile makes the phone ask again.
    types = Type.objects.filter(active=True).values("code", "name", "unit", "decimals", "low", "high")
    sources = Source.objects.filter(active=True).order_by("code").values_list("code", "name", "area")
    return JsonResponse({"version": version, "types": list(types), "sources": list(sources)})
