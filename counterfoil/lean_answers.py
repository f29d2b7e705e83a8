"""The headers that an answer to a phone's scripts goes without."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

# They would be paid for on every collection. X-Content-Type-Options stays, and keeps JSON from being a page.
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
        if not request.path.startswith("/phone/"):
            return response
        if response.get("Content-Type") == "application/json":
            for name in FOR_PAGES:
                del response[name]
        # It may land after someone has signed in again, so removing cookies is left to the next page.
        for name in [name for name, cookie in response.cookies.items() if cookie["max-age"] == 0]:
            del response.cookies[name]
        return response

    return lean
