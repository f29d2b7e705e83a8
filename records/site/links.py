"""Links that work once: for a site's first admin, and for a collector's phone."""

import hashlib
import hmac
import secrets
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.models import Role, SignInLink, User
from records.catalog import revision
from records.history import events
from records.history.events import Act
from records.site import people

FIRST_RUN_LASTS = timedelta(days=1)
QR_LASTS = timedelta(hours=2)
RETRY_WITHIN = timedelta(minutes=2)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def unclaimed() -> bool:
    return not User.objects.filter(role=Role.ADMIN).exists()


def first_run(*, now: datetime) -> str:
    secret = secrets.token_hex(16)
    SignInLink.objects.create(digest=_digest(secret), expires_at=now + FIRST_RUN_LASTS)
    return secret


@transaction.atomic
def for_phones(collectors: QuerySet[User], *, seed: str, act: Act) -> list[tuple[User, str, datetime]]:
    """Each one's secret and its expiry. They derive from the form's seed, so a repeat makes no more."""
    made = []
    for user in collectors.filter(role=Role.COLLECTOR, is_active=True):
        secret = hmac.new(seed.encode(), user.uuid.bytes, "sha256").hexdigest()[:32]
        new = {"user": user, "expires_at": act.now + QR_LASTS}
        link, added = SignInLink.objects.get_or_create(digest=_digest(secret), defaults=new)
        if added:
            events.of_setup("person", f"Made a QR sign-in for {user.username}", act).save()
        made.append((user, secret, link.expires_at))
    return made


def _usable(secret: str, browser: str, now: datetime) -> QuerySet[SignInLink]:
    # If the answer is lost, the browser that spent it may ask again, briefly.
    again = Q(used_by=_digest(browser), used_at__gt=now - RETRY_WITHIN)
    return SignInLink.objects.filter(Q(used_at=None) | again, digest=_digest(secret), expires_at__gt=now)


def find(secret: str, *, browser: str, now: datetime) -> SignInLink | None:
    link = _usable(secret, browser, now).select_related("user").first()
    if link and link.user:
        return link if link.user.is_active and (link.user.role == Role.COLLECTOR or link.used_at) else None
    return link if link and unclaimed() else None


@transaction.atomic
def spend(
    secret: str, *, browser: str, now: datetime, first_admin: people.Newcomer | None = None
) -> User | None:
    """Whom to sign in. None if it is used, expired or wrong."""
    revision.lock()
    if not (link := find(secret, browser=browser, now=now)):
        return None
    if not link.user and first_admin:
        [link.user] = people.add([first_admin], Act(None, now))
    link.used_at, link.used_by = link.used_at or now, _digest(browser)
    link.save()
    return link.user
