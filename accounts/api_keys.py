import hashlib
import re
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import Error

from accounts.models import ApiKey, User

PRECISION = timedelta(minutes=1)  # Of the last use. Any finer would make each request a write.


def new_secret() -> str:
    return f"cf_{secrets.token_hex(24)}"


def is_secret(text: str) -> bool:
    return bool(re.fullmatch("cf_[0-9a-f]{48}", text))


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def user_for(secret: str, *, now: datetime) -> User | None:
    usable = ApiKey.objects.filter(revoked_at=None, user__is_active=True).select_related("user")
    if not (key := usable.filter(digest=digest(secret)).first()):
        return None
    if not key.last_used_at or now - key.last_used_at > PRECISION:
        with suppress(Error):
            ApiKey.objects.filter(id=key.id).update(last_used_at=now)
    return key.user
