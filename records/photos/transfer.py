"""What the API and the pages share, in taking a photo from a request and in answering with one."""

from typing import Literal
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response

from accounts.access import Request, View
from records.models import Photo
from records.photos import pictures


def takes_a_photo(view: View) -> View:
    """This view may be sent a larger body than the rest. One that is PUT must be read with `body`."""
    vars(view)["takes_a_photo"] = True
    return view


def body(request: HttpRequest) -> bytes:
    pictures.check_length(int(request.META.get("CONTENT_LENGTH") or 0))
    return request.body


def response(request: Request, id: UUID, size: Literal["image", "thumbnail"]) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.seen_by(request.user).light(), id=id)
    etag = f'"{photo.sha256}"'
    answer = get_conditional_response(request, etag) or HttpResponse(getattr(photo, size), "image/jpeg")
    answer["ETag"] = etag
    # A browser may keep it, but must ask before each use: the next person on this phone is refused.
    answer["Cache-Control"] = "private, no-cache"
    answer["Vary"] = "Cookie, Authorization"
    answer["Content-Disposition"] = f'inline; filename="{photo.sha256}.jpg"'
    answer["Cross-Origin-Resource-Policy"] = "same-origin"
    return answer
