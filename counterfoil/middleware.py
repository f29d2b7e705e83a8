"""What holds for every request, whichever view it is for."""

import json
import logging
import re
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.middleware.gzip import GZipMiddleware
from django.urls import is_valid_path
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from counterfoil.errors import refuse
from records.guard import attempts
from records.photos import limits, pictures
from records.values import locales
from records.web.pages import signed_in

log = logging.getLogger(__name__)

LARGEST_BODY = 256 * 1024
ONE_PACKET = 700  # Bytes of body. With its headers it fits in one as it is, so compressing saves no time.

Handler = Callable[[HttpRequest], HttpResponse]

_LINK = re.compile(r"/(link|s)/.+", re.IGNORECASE)  # A sign-in's, or a source's.


def _without_secrets(text: str) -> str:
    return _LINK.sub(r"/\1/", text)


def _hide_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = _without_secrets(record.getMessage()), ()
    return True


for _name in ("django.request", "django.security.csrf", "gunicorn.error"):  # Each names a failed address.
    logging.getLogger(_name).addFilter(_hide_secrets)


def log_line(get_response: Handler) -> Handler:
    """One line for each request. No query, body, cookie or link's secret is in it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began, answers = time.monotonic(), list[tuple[str, str]]()
        attempts.answered.set(answers)
        response = get_response(request)
        line = {
            "method": request.method,
            "path": _without_secrets(request.path)[:300],
            "status": response.status_code,
            "ms": round((time.monotonic() - began) * 1000),
        }
        log.info(json.dumps(line | {"keys": dict(answers)} if answers else line))
        return response

    return middleware


class _Unpadded(GZipMiddleware):
    """Random padding hides a page's secrets, and a static file has none."""

    max_random_bytes = 0


class Compression(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        if not response.streaming and len(response.content) < ONE_PACKET:
            return response
        if getattr(response, "as_attachment", False):  # It was compressed in its turn, if that was worth it.
            return response
        if response.get("Content-Type") == "image/jpeg":
            return response
        if request.path.startswith(settings.STATIC_URL):
            return _Unpadded(self.get_response).process_response(request, response)
        return super().process_response(request, response)


def own_headers(get_response: Handler) -> Handler:
    """Pages are private and phones are shared. Scripts tell our answers from a portal's by the release."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        response["Counterfoil-Release"] = settings.RELEASE
        return response

    return middleware


def reader(get_response: Handler) -> Handler:
    """Numbers and dates follow the reader's language, even on a page that is only in English."""

    def middleware(request: HttpRequest) -> HttpResponse:
        before = locales.own_language.set(get_language() if request.path_info.startswith("/ops/") else "")
        try:
            return get_response(request)
        finally:
            locales.own_language.reset(before)

    return middleware


def whole_body(get_response: Handler) -> Handler:
    """Let only complete bodies through: `quantity=1500`, cut short, would be read as 15."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "HTTP_TRANSFER_ENCODING" in request.META:  # Django would read it as empty.
            return refuse(request, "length-required", _("Not sent"), _("The request must state its length."))
        length = int(request.META.get("CONTENT_LENGTH") or 0)
        photo = length > LARGEST_BODY and _is_marked(request, "takes_a_photo")
        if photo and request.method == "PUT" and length > limits.MOST_BYTES:
            return get_response(request)  # The view refuses it unread, in its own channel's words.
        if photo and length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return refuse(request, "too-large", _("Too large"), str(pictures.REASONS["too-large"]))
        if length > LARGEST_BODY and not (photo or _may_send_a_file(request)):
            return refuse(
                request, "too-large", _("Too large"), _("The limit is 256 KB. Go back and shorten it.")
            )
        if length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return refuse(request, "too-large", _("Too large"), _("The limit for a file is 20 MB."))
        if length and not _arrived(request, length):
            return refuse(
                request, "cut-off", _("Not sent"), _("Only part of it arrived. Go back and send it again.")
            )
        return get_response(request)

    return middleware


def _may_send_a_file(request: HttpRequest) -> bool:
    user = signed_in(request)
    return bool(_is_marked(request, "takes_a_file") and user and user.is_operator)


def _is_marked(request: HttpRequest, mark: str) -> bool:
    route = is_valid_path(request.path_info)
    return bool(route and getattr(route.func, mark, False))


def _arrived(request: HttpRequest, length: int) -> bool:
    try:
        return len(request.body) == length
    except UnreadablePostError:
        return False
