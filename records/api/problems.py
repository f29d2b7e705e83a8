"""Errors as application/problem+json. Each says whether to send the same request again."""

from typing import Any

from django.http import JsonResponse

# Name: status, title, and whether sending it again, unchanged, can help.
PROBLEMS = {
    "malformed": (400, "The request could not be read", False),
    "cut-off": (400, "Only part of the request arrived", True),
    "missing-key": (400, "Idempotency-Key must be 1 to 255 printable ASCII characters", False),
    "unauthorized": (401, "Send a valid API key as a Bearer token", False),
    "forbidden": (403, "This key's user may not do that", False),
    "own-record": (403, "Nobody changes their own record; use another operator's key", False),
    "not-found": (404, "There is nothing at this address", False),
    "nothing-yet": (404, "Nothing has come of this key yet; it is safe to send it again", True),
    "method-not-allowed": (405, "This address does not take that method", False),
    "in-flight": (409, "An earlier request is still running", True),
    "has-photo": (409, "The record has another photo, for good", False),
    "unknown-cursor": (410, "This database does not know that cursor; read again from the start", False),
    "length-required": (411, "The request must state its length", False),
    "stale": (412, "The record has changed; read it again", False),
    "too-large": (413, "The body may be at most 256 KB", False),
    "photo-too-large": (413, "A photo may be at most 10 MB", False),
    "not-a-picture": (415, "The body must be a JPEG, PNG or WebP picture", False),
    "unsupported-type": (415, "Content-Type must be application/json", False),
    "invalid": (422, "Some fields are not valid; the key is still unused", False),
    "bad-picture": (422, "The picture is damaged, or has more than 50 megapixels", False),
    "key-reused": (422, "This key was already used for other content", False),
    "version-required": (428, "If-Match must give the record's version", False),
    "too-many": (429, "Too many of this user's submissions are under review", True),
    "rate-limit": (429, "This user has sent too many requests in a minute", True),
    "server-error": (500, "The server failed; it is safe to send it again", True),
    "busy": (503, "Other photos are being read; send it again", True),
    "unconfirmed": (503, "Not confirmed; it is safe to send it again", True),
}


class Problem(Exception):
    def __init__(self, name: str, **more: Any) -> None:
        self.name, self.more = name, more

    def response(self, wait: int = 2) -> JsonResponse:
        status, title, retry = PROBLEMS[self.name]
        body = {
            "type": f"urn:counterfoil:problem:{self.name}",
            "title": title,
            "status": status,
            "retry": retry,
        }
        response = JsonResponse(body | self.more, status=status, content_type="application/problem+json")
        if retry:
            response["Retry-After"] = 600 if self.name == "too-many" else wait
        if status == 401:
            response["WWW-Authenticate"] = "Bearer"
        return response
