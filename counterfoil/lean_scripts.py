"""Send our scripts without their comments, which are a fifth of what a phone would download."""

import re
from collections.abc import Callable

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponseBase

# Only comments that have their lines to themselves, so none can be inside a string on one line.
_COMMENT = re.compile(rb"^[ ]*(?://[^\n]*|/\*(?:(?!\*/).)*\*/)$", re.MULTILINE | re.DOTALL)

Answering = Callable[[HttpRequest], HttpResponseBase]


def without_comments(script: bytes) -> bytes:
    """Each line keeps its number, so a browser's errors still point into the source."""
    return _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), script)


def middleware(get_response: Answering) -> Answering:
    """It goes between compression and WhiteNoise."""

    def lean(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_script = request.path.startswith(f"{settings.STATIC_URL}js/") and request.method == "GET"
        if not (is_script and isinstance(response, FileResponse) and response.status_code == 200):
            return response
        script = without_comments(response.getvalue())
        response.streaming_content, response["Content-Length"] = [script], len(script)
        return response

    return lean
