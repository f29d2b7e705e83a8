"""The phone's channel: it sends entries and asks after earlier ones."""

import json
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from accounts import access
from accounts.models import User
from records.guard.tokens import Arrival
from records.models import Channel
from records.phones import exchange, inherited
from records.phones.messages import Message, TooLarge
from records.web import phone_answers, refill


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

    def answer(user: User) -> dict[str, Any]:
        arrival = Arrival(
            user=user, key="", now=timezone.now(), channel=Channel.PHONE, device=access.device(request)
        )
        return exchange.answer(arrival, sent)

    return phone_answers.for_owner(request, sent.owner, answer)


@require_safe
def rescued(request: access.Request) -> HttpResponse:
    """For inherited.js."""
    photos = inherited.arrived(request.user, request.GET.getlist("key"))
    return JsonResponse({"owner": str(request.user.uuid), "photos": photos})
