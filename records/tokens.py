"""Minting tokens, and the log of what arrived for them."""

import logging
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import F

from accounts.models import User
from records import keys, transactions
from records.models import Attempt, Channel, Token

log = logging.getLogger(__name__)

ATTEMPTS_KEPT = 50
LOG_WAIT_MS = 1000  # The answer is ready, so its log line is not worth the full wait.


@dataclass(frozen=True, kw_only=True)
class Arrival:
    user: User
    key: str
    now: datetime
    channel: Channel
    device: str = ""
    # A form's token must have been minted and be unexpired. Any other key is taken as it comes.
    needs_minted: bool = False
    # The operator, when one sends this on the user's behalf.
    on_behalf_by: User | None = None

    @property
    def actor(self) -> User:
        return self.on_behalf_by or self.user


def mint(*, user: User, now: datetime) -> Token:
    token = blank(user=user, key=keys.new(), now=now)
    token.expires_at += settings.TOKEN_TTL
    token.save()
    return token


def blank(*, user: User, key: str, now: datetime) -> Token:
    """The row for a key that was not minted. It is born expired, so a form must still confirm it."""
    return Token(user=user, key=key, receipt=keys.receipt(key), minted_at=now, expires_at=now)


def log_attempt(arrival: Arrival, answer: Attempt.Answer) -> None:
    try:
        with transactions.bounded(LOG_WAIT_MS):
            if answer in (Attempt.Answer.EXPIRED, Attempt.Answer.INVALID):  # So that the console lists it.
                token = blank(user=arrival.user, key=arrival.key, now=arrival.now)
                Token.objects.bulk_create([token], ignore_conflicts=True)
            earlier = Attempt.objects.filter(user=arrival.user, key=arrival.key).order_by("id")
            last_kept = earlier.values("id")[ATTEMPTS_KEPT - 1 : ATTEMPTS_KEPT]
            if not Attempt.objects.filter(id__in=last_kept).update(times=F("times") + 1):
                Attempt.objects.create(
                    user=arrival.user,
                    key=arrival.key,
                    at=arrival.now,
                    answer=answer,
                    channel=arrival.channel,
                    device=arrival.device,
                )
    except Exception as error:  # Logging an attempt never fails a request.
        log.warning("An attempt was not logged: %s", error)


def timeline(token: Token) -> list[Attempt]:
    """Every arrival in order. The one that spent the token has no answer of its own."""
    arrivals = list(Attempt.objects.filter(user=token.user_id, key=token.key).order_by("id"))
    if token.spent_at:
        arrivals.insert(0, Attempt(at=token.spent_at, channel=token.channel, device=token.device))
    return sorted(arrivals, key=lambda attempt: attempt.at)
