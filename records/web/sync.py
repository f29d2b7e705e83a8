"""The phone's channel: it sends entries and asks after earlier ones."""

import json

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts import access, rate
from records.db import transactions
from records.guard.tokens import Arrival
from records.models import Channel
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
        return JsonResponse(exchange.answer(arrival, sent), json_dumps_params={"separators": (",", ":")})
    except Error as error:
        if not transactions.unsettled(error):
            raise
        return JsonResponse({"error": "unconfirmed"}, status=503, headers={"Retry-After": "2"})
