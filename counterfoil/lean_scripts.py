"""Send our scripts and styles without comments and indents, which are a fifth of their weight."""

import re
from collections.abc import Callable

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponseBase

# Only comments that have their lines to themselves, so none can be inside a string on one line.
_COMMENT = re.compile(rb"^[ ]*(?://[^\n]*|/\*(?:(?!\*/).)*\*/)$", re.MULTILINE | re.DOTALL)
_INDENT = re.compile(rb"^ +", re.MULTILINE)

Answering = Callable[[HttpRequest], HttpResponseBase]


def without_comments(script: bytes) -> bytes:
    """Each line keeps its number, so a browser's errors still point into the source."""
    return _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), script)


def middleware(get_response: Answering) -> Answering:
    """It goes between compression and WhiteNoise."""

    def lean(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_script = request.path.startswith(f"{settings.STATIC_URL}js/")
        is_ours = (is_script or request.path.endswith(".css")) and request.method == "GET"
        if not (is_ours and isinstance(response, FileResponse) and response.status_code == 200):
            return response
        script = _INDENT.sub(b"", without_comments(response.getvalue()))
        response.streaming_content, response["Content-Length"] = [script], len(script)
        return response

    return lean
