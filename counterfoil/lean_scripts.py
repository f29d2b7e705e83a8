"""Send our scripts and styles without comments and spaces, and in Brotli to a browser that takes it."""

import re
from functools import lru_cache

import brotli
import rcssmin
import rjsmin
from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.utils.cache import patch_vary_headers

from counterfoil.lean_answers import Answering

_TAKES_BROTLI = re.compile(r"\bbr *(,|$)")  # Browsers say so only over HTTPS. The rest get gzip, further out.


@lru_cache(maxsize=256)
def _lean(source: bytes, is_script: bool, in_brotli: bool) -> bytes:
    lean = rjsmin.jsmin(source) if is_script else rcssmin.cssmin(source)
    return bytes(brotli.compress(lean, lgwin=16) if in_brotli else lean)


def middleware(get_response: Answering) -> Answering:
    """It goes between compression and WhiteNoise."""

    def lean(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_script = request.path.startswith(f"{settings.STATIC_URL}js/")
        is_ours = (is_script or request.path.endswith(".css")) and request.method == "GET"
        if not (is_ours and isinstance(response, FileResponse) and response.status_code == 200):
            return response
        in_brotli = bool(_TAKES_BROTLI.search(request.headers.get("Accept-Encoding", "")))
        content = _lean(response.getvalue(), is_script, in_brotli)
        response.streaming_content, response["Content-Length"] = [content], len(content)
        if in_brotli:
            response["Content-Encoding"] = "br"
        patch_vary_headers(response, ["Accept-Encoding"])
        # These describe the file on disk, and what is at an address never changes.
        del response["ETag"], response["Last-Modified"]
        return response

    return lean
