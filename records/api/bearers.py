"""Whose API key a request carries."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import Error
from django.http import HttpRequest

from accounts import api_keys
from accounts.models import ApiKey, User
from records.db import sql, transactions

PRECISION = timedelta(minutes=1)  # Of the last use. Any finer would make each request a write.
WAIT_MS = 200  # Noting it is not worth keeping the request waiting.

_USABLE = sql.Select(
    """FROM accounts_apikey k JOIN accounts_user u ON u.id = k.user_id
    WHERE k.digest = %s AND k.revoked_at IS NULL AND u.is_active""",
    k=ApiKey,
    u=User,
)


def user_of(request: HttpRequest, *, now: datetime) -> User | None:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer" or not (found := _USABLE(api_keys.digest(secret.strip()))):
        return None
    key: ApiKey = found[0][0]
    user: User = found[0][1]
    if not key.last_used_at or now - key.last_used_at > PRECISION:
        with suppress(Error), transactions.bounded(WAIT_MS):
            ApiKey.objects.filter(id=key.id).update(last_used_at=now)
    return user
