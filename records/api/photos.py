from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts.access import Request
from records.api.problems import Problem
from records.history.events import Act
from records.models import Photo, Record
from records.photos import album, pictures, transfer

PROBLEMS = {"too-large": "photo-too-large", "not-a-picture": "not-a-picture"}


def put(request: Request, id: UUID) -> HttpResponse:
    """It needs no Idempotency-Key: its address and its bytes say what is a repeat."""
    record = _record(request, id)
    try:
        result = album.add(record, transfer.body(request), Act(request.user, timezone.now()))
    except pictures.Unfit as unfit:
        raise Problem(PROBLEMS.get(unfit.reason, "bad-picture"), detail=str(unfit)) from None
    except pictures.Busy:
        raise Problem("busy") from None
    kept = album.data(Photo.objects.light().get(id=id))
    if result is album.Result.OTHER:
        raise Problem("has-photo", sha256=kept["sha256"])
    if result is album.Result.REPEAT:
        return JsonResponse(kept, headers={"Idempotent-Replayed": "true"})
    return JsonResponse(kept, status=201, headers={"Location": kept["url"]})


def get(request: Request, id: UUID) -> HttpResponse:
    return transfer.response(request, _record(request, id).id, "image")


def _record(request: Request, id: UUID) -> Record:
    return get_object_or_404(Record.objects.seen_by(request.user), id=id)
