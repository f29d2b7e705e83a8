"""Photos coming from a phone or a receipt, and going to a page."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from accounts import rate
from accounts.access import Request
from accounts.models import User
from records.db import transactions
from records.guard.answers import Invalid
from records.history.events import Act
from records.ledger import entry_photos
from records.ledger.entry_photos import Subject
from records.models import Dispute, Record
from records.photos import album, pictures, transfer
from records.web import pages, phone_answers, refill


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
        return phone_answers.for_owner(
            request, request.GET.get("owner"), lambda user: entry | {"photo": _kept(request, user, **entry)}
        )
    except pictures.Unfit as unfit:
        return JsonResponse(entry | {"photo": "refused", "reason": unfit.reason})
    except pictures.Busy:
        return phone_answers.send_again("busy")


def _kept(request: HttpRequest, user: User, *, key: str, fingerprint: str) -> str:
    data, act = transfer.body(request), Act(user, timezone.now())
    result = entry_photos.add_to_entry(user, key, fingerprint, data, act)
    return "unknown" if not result else "other" if result is album.Result.OTHER else "kept"


@transfer.takes_a_photo
@require_http_methods(["GET", "HEAD", "POST"])
def add_to_record(request: Request, id: UUID) -> HttpResponse:
    record = get_object_or_404(Record.objects.seen_by(request.user), id=id)
    return _form(request, record, partial(album.add, record))


@transfer.takes_a_photo
@require_http_methods(["GET", "HEAD", "POST"])
def add_to_held(request: Request, id: UUID) -> HttpResponse:
    dispute = get_object_or_404(Dispute.objects.seen_by(request.user), id=id)
    if not dispute.is_entry:
        raise Http404
    return _form(request, dispute, partial(entry_photos.add_to_held, dispute))


def _form(request: Request, subject: Subject, add: Callable[[bytes, Act], album.Result]) -> HttpResponse:
    """It needs no token: the same photo sent twice is a repeat."""

    in_console = "console" in request.GET and request.user.is_operator
    came_from = f"/ops{subject.get_absolute_url()}" if in_console else subject.get_absolute_url()

    def show(status: int, **said: object) -> HttpResponse:
        context = {"subject": subject, "in_console": in_console, "came_from": came_from}
        return render(request, "photos/add.html", context | said, status=status)

    if request.method != "POST":
        return show(200)
    if rate.seconds_to_wait(request.user):
        return show(429, warning=_("Too many requests. Wait a minute, then try again."))
    try:
        file = pages.upload(request)
        pictures.check_length(file.size or 0)
        result = add(file.read(), Act(request.user, timezone.now()))
    except (Invalid, pictures.Unfit) as error:
        return show(422, error=str(error))
    except (pictures.Busy, Error) as error:
        if isinstance(error, Error) and not transactions.unsettled(error):
            raise
        return show(503, warning=_("The photo is not confirmed. It is safe to send it again."))
    if result is album.Result.OTHER:
        return show(409, taken=True, warning=_("Not added: this has another photo already, which stays."))
    return pages.see_other(request, f"{came_from}#photo")


@require_safe
def image(request: Request, id: UUID) -> HttpResponse:
    return transfer.response(request, id, "image")


@require_safe
def thumbnail(request: Request, id: UUID) -> HttpResponse:
    return transfer.response(request, id, "thumbnail")
