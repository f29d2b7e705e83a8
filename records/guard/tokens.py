"""Minting tokens, and the log of what arrived for them."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import F

from accounts.models import User
from records.db import sql, transactions
from records.models import Attempt, Channel, Token
from records.values import keys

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
    # Where the channel sends the person afterwards, unless the outcome has a page of its own.
    target: str = "/"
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
    sql.insert(token)
    return token


def blank(*, user: User, key: str, now: datetime) -> Token:
    """The row for a key that was not minted. It is born expired, so a form must still confirm it."""
    return Token(user_id=user.pk, key=key, receipt=keys.receipt(key), minted_at=now, expires_at=now)


# The keys that this request has had answered, and how, for its log line.
answered: ContextVar[list[tuple[str, str]] | None] = ContextVar("answered", default=None)


def note(arrival: Arrival, answer: Attempt.Answer | None) -> None:
    """With no answer, it spent its token, which then describes it."""
    if (lines := answered.get()) is not None:
        lines.append((arrival.key, answer or "first"))
    try:
        if answer:
            _log(arrival, answer)
    except Exception as error:  # Logging an attempt never fails a request.
        log.warning("An attempt was not logged: %s", " ".join(str(error).split())[:200])


def _log(arrival: Arrival, answer: Attempt.Answer) -> None:
    who = {"user_id": arrival.user.pk, "key": arrival.key}
    attempt = Attempt(**who, at=arrival.now, answer=answer, channel=arrival.channel, device=arrival.device)
    with (transactions.one_statement if answer == Attempt.Answer.REPEAT else transactions.bounded)(
        LOG_WAIT_MS
    ):
        if answer in (Attempt.Answer.EXPIRED, Attempt.Answer.INVALID):  # So that the console lists it.
            token = blank(user=arrival.user, key=arrival.key, now=arrival.now)
            Token.objects.bulk_create([token], ignore_conflicts=True)
        if not sql.log(attempt, most=ATTEMPTS_KEPT):
            last = Attempt.objects.filter(**who).order_by("-id").values("id")[:1]
            Attempt.objects.filter(id__in=last).update(times=F("times") + 1)


def timeline(token: Token) -> list[Attempt]:
    """Every arrival in order. The one that spent the token has no answer of its own."""
    arrivals = list(Attempt.objects.filter(user=token.user_id, key=token.key).order_by("id"))
    if token.spent_at:
        arrivals.insert(0, Attempt(at=token.spent_at, channel=token.channel, device=token.device))
    return sorted(arrivals, key=lambda attempt: attempt.at)
