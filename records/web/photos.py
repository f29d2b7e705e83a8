"""Photos coming from a phone or a receipt, and going to a page."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from accounts import rate
from accounts.access import Request
from accounts.models import User
from records.db import transactions
from records.history.events import Act
from records.ledger import entry_photos
from records.photos import album, pictures, transfer
from records.web import pages, refill


# No other site can send a PUT, or name the owner.
@transfer.takes_a_photo
@csrf_exempt
@login_not_required
@require_http_methods(["PUT"])
def from_phone(request: HttpRequest) -> HttpResponse:
    if refill.is_cross_site(request):
        return JsonResponse({"error": "forbidden"}, status=403)
    entry = {name: request.GET.get(name, "") for name in ("key", "fingerprint")}
    try:
        if not (user := pages.user_of(request)) or request.GET.get("owner") != str(user.uuid):
            return JsonResponse({"error": "signin"}, status=401)
        if wait := rate.seconds_to_wait(user):
            return JsonResponse({"error": "rate-limit"}, status=429, headers={"Retry-After": wait})
        return JsonResponse(entry | {"photo": _kept(request, user, **entry)})
    except pictures.Unfit as unfit:
        return JsonResponse(entry | {"photo": "refused", "reason": unfit.reason})
    except pictures.Busy:
        return JsonResponse({"error": "busy"}, status=503, headers={"Retry-After": "2"})
    except Error as error:
        if not transactions.unsettled(error):
            raise
        return JsonResponse({"error": "unconfirmed"}, status=503, headers={"Retry-After": "2"})


def _kept(request: HttpRequest, user: User, *, key: str, fingerprint: str) -> str:
    data, act = transfer.body(request), Act(user, timezone.now())
    result = entry_photos.add_to_entry(user, key, fingerprint, data, act)
    return "unknown" if not result else "other" if result is album.Result.OTHER else "kept"


@require_safe
def image(request: Request, id: UUID) -> HttpResponse:
    return transfer.response(request, id, "image")


@require_safe
def thumbnail(request: Request, id: UUID) -> HttpResponse:
    return transfer.response(request, id, "thumbnail")
