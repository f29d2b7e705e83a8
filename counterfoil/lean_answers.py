"""A phone's scripts read JSON for every collection. Headers that guard a page would be a third of its bytes."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

# X-Content-Type-Options stays, and it keeps a browser from taking the JSON for a page.
FOR_PAGES = (
    "Content-Language",
    "Content-Security-Policy",
    "Cross-Origin-Opener-Policy",
    "Referrer-Policy",
    "X-Frame-Options",
)

Answering = Callable[[HttpRequest], HttpResponseBase]


def middleware(get_response: Answering) -> Answering:
    """It goes before any that adds one of them."""

    def lean(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if request.path.startswith("/phone/") and response.get("Content-Type") == "application/json":
            for name in FOR_PAGES:
                del response[name]
        return response

    return lean
