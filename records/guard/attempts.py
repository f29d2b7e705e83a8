"""The log of what arrived for each key, and how it was answered."""

import logging
from collections.abc import Mapping
from contextvars import ContextVar

from django.db.models import F

from records.db import sql, transactions
from records.guard import tokens
from records.guard.answers import Answer, First
from records.guard.tokens import Claim
from records.models import Attempt, Token

log = logging.getLogger(__name__)

KEPT = 50  # For each key. Those after it are only counted.
WAIT_MS = 1000  # The answer is ready, so its log line is not worth the full wait.

# The keys that this request has had answered, and how, for its log line.
answered: ContextVar[list[tuple[str, str]] | None] = ContextVar("answered", default=None)

_UNLESS_FULL = f"""
    {sql.into(Attempt)} SELECT {", ".join(["%s"] * len(sql.given(Attempt)))}
    WHERE (SELECT count(*) FROM records_attempt WHERE key = %s AND user_id = %s) < {KEPT} RETURNING 1"""


def note(answers: Mapping[Claim, Answer]) -> None:
    """A first arrival needs no row: the token that it spent describes it."""
    others = {claim: answer.logged for claim, answer in answers.items() if not isinstance(answer, First)}
    if (lines := answered.get()) is not None:
        lines += [(claim.arrival.key, others.get(claim, "first")) for claim in answers]
    if not others:
        return
    usual = list(others.values()) == [Attempt.Answer.REPEAT]
    try:
        with (transactions.one_statement if usual else transactions.bounded)(WAIT_MS):
            # In the order in which a spend takes tokens, so that the two cannot deadlock.
            for claim in sorted(others, key=lambda claim: claim.arrival.identity):
                _log(claim, others[claim])
    except Exception as error:  # Logging an attempt never fails a request.
        log.warning("An attempt was not logged: %s", transactions.in_brief(error))


def was_refused(claim: Claim) -> bool:
    """Whether this very content has been found not valid under this key."""
    arrival = claim.arrival
    return Attempt.objects.filter(key=arrival.key, user=arrival.user, refused=claim.fingerprint).exists()


def _log(claim: Claim, answer: Attempt.Answer) -> None:
    arrival = claim.arrival
    if answer in (Attempt.Answer.EXPIRED, Attempt.Answer.INVALID):  # So that the console lists it.
        token = tokens.row(user=arrival.user, key=arrival.key, now=arrival.now)
        Token.objects.bulk_create([token], ignore_conflicts=True)
    who = {"key": arrival.key, "user_id": arrival.user.pk}
    attempt = Attempt(**who, at=arrival.now, answer=answer, channel=arrival.channel, device=arrival.device)
    attempt.refused = claim.fingerprint if answer == Attempt.Answer.INVALID else ""
    if not sql.run(_UNLESS_FULL, [*sql.cells([attempt])[0], *arrival.identity]):
        last = Attempt.objects.filter(**who).order_by("-id").values("id")[:1]
        Attempt.objects.filter(id__in=last).update(times=F("times") + 1)


def timeline(token: Token) -> list[Attempt]:
    """Every arrival in order. The one that spent the token has no answer of its own."""
    arrivals = list(Attempt.objects.filter(user=token.user_id, key=token.key).order_by("id"))
    if token.spent_at:
        arrivals.insert(0, Attempt(at=token.spent_at, channel=token.channel, device=token.device))
    return sorted(arrivals, key=lambda attempt: attempt.at)
