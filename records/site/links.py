"""Links that work once: for a site's first admin, and for a collector's phone."""

import hmac
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from accounts import codes
from accounts.models import Role, SignInLink, User, digest_of
from records.catalog import revision
from records.db import transactions
from records.history import events
from records.history.events import Act
from records.site import people

FIRST_RUN_LASTS = timedelta(days=1)
QR_LASTS = timedelta(hours=2)


@dataclass(frozen=True)
class Card:
    person: User
    secret: str
    code: str
    expires_at: datetime
    used_at: datetime | None
    live: bool


def unclaimed() -> bool:
    return not User.objects.working_admins().exists()


def first_run(*, now: datetime) -> str:
    secret = secrets.token_hex(16)
    SignInLink.objects.create(digest=digest_of(secret), expires_at=now + FIRST_RUN_LASTS)
    return secret


def for_phones(collectors: QuerySet[User], *, seed: str, act: Act) -> list[Card]:
    """Their secrets derive from the form's seed, so a repeat makes no more, and says what became of each."""
    return [_card(user, seed, act) for user in collectors.filter(role=Role.COLLECTOR, is_active=True)]


def _card(user: User, seed: str, act: Act) -> Card:
    secret = hmac.new(seed.encode(), user.uuid.bytes, "sha256").hexdigest()[:32]
    code = codes.for_link(secret)
    new = {"user": user, "expires_at": act.now + QR_LASTS, "code_digest": codes.digest(code)}
    with transactions.unhurried():
        link, added = SignInLink.objects.get_or_create(digest=digest_of(secret), defaults=new)
        if added:
            # A card that was mislaid must not outlast the one that replaces it.
            earlier = SignInLink.objects.filter(user=user, used_at=None, expires_at__gt=act.now)
            earlier.exclude(digest=link.digest).update(expires_at=act.now)
            events.of_setup("person", f"Made a QR sign-in for {user.username}", act).save()
    live = not link.used_at and link.expires_at > act.now
    return Card(user, secret, code if link.code_digest else "", link.expires_at, link.used_at, live)


def language(secret: str) -> str:
    """That of the person whom it is for, or was."""
    return (
        SignInLink.objects.filter(digest=digest_of(secret)).values_list("user__language", flat=True).first()
        or ""
    )


def find(secret: str, *, browser: str, now: datetime) -> SignInLink | None:
    usable = SignInLink.objects.usable(browser=browser, now=now)
    link = usable.filter(digest=digest_of(secret)).select_related("user").first()
    if link and link.user:
        return link if link.user.is_active and (link.user.role == Role.COLLECTOR or link.used_at) else None
    return link if link and unclaimed() else None


@transaction.atomic
def spend(
    secret: str, *, browser: str, now: datetime, first_admin: people.Newcomer | None = None
) -> User | None:
    """Whom to sign in. None if it is used, expired or wrong."""
    revision.lock()
    link = find(secret, browser=browser, now=now)
    if not link or not link.spend(browser=browser, now=now):
        return None
    if not link.user and first_admin:
        [link.user] = people.add([first_admin], Act(None, now))
        link.save(update_fields=["user"])
    return link.user
