"""What a phone's entries and its photos are both answered, whatever they hold."""

from collections.abc import Callable
from typing import Any

from django.db import Error
from django.http import HttpRequest, JsonResponse

from accounts import rate
from accounts.models import User
from records.db import transactions
from records.web import pages


def for_owner(request: HttpRequest, owner: object, answer: Callable[[User], dict[str, Any]]) -> JsonResponse:
    """`answer` is asked only if whoever is signed in is the owner that the phone names."""
    try:
        if not (user := pages.user_of(request)) or owner != str(user.uuid):
            return JsonResponse({"error": "signin"}, status=401)
        if wait := rate.seconds_to_wait(user):
            return JsonResponse({"error": "rate-limit"}, status=429, headers={"Retry-After": wait})
        return JsonResponse(answer(user), json_dumps_params={"separators": (",", ":")})
    except Error as error:
        if not transactions.unsettled(error):
            raise
        return send_again("unconfirmed")


def send_again(why: str) -> JsonResponse:
    return JsonResponse({"error": why}, status=503, headers={"Retry-After": "2"})
