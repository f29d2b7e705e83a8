"""The guard: one key has one effect, and every repeat gets the first answer."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.db import Error

from records import tokens, transactions
from records.models import Token
from records.outcomes import Answer, Expired, First, InFlight, Outcome, Refusal, Repeat, Reused, Unconfirmed
from records.tokens import Arrival

log = logging.getLogger(__name__)

LATE = timedelta(minutes=2)  # Retries come sooner; this may be a new collection typed into an old page.


def _refuse(token: Token) -> Answer:
    raise Reused


def once(
    arrival: Arrival,
    fingerprint: str,
    effect: Callable[[], Outcome],
    on_other_content: Callable[[Token], Answer] = _refuse,
) -> Answer:
    """Run `effect` if this key is unspent, in the transaction that spends it."""
    answer: Answer
    try:
        with transactions.bounded():
            if _take(arrival):
                answer = First(_spend(arrival, fingerprint, effect()))
            elif not (token := _spent(arrival)):
                raise Expired
            elif token.fingerprint == fingerprint:
                assert token.spent_at
                outcome = Outcome(token.target, token.record_id, token.dispute_id, token.version)
                answer = Repeat(outcome, late=arrival.now - token.spent_at > LATE)
            else:
                answer = on_other_content(token)
    except Refusal as refusal:
        answer = refusal
    except Error as error:
        log.warning("Key %r was not confirmed: %s", arrival.key, error)
        answer = InFlight() if transactions.timed_out(error) else Unconfirmed()
    if not isinstance(answer, First):
        tokens.log_attempt(arrival, answer.logged)
    return answer


def _take(arrival: Arrival) -> bool:
    """Lock the token if it is open. A rival waits here, then finds it spent and updates no row."""
    open_token = Token.objects.filter(user=arrival.user, key=arrival.key, state=Token.State.OPEN)
    if arrival.needs_minted:
        open_token = open_token.filter(expires_at__gt=arrival.now)
    else:
        token = tokens.blank(user=arrival.user, key=arrival.key, now=arrival.now)
        Token.objects.bulk_create([token], ignore_conflicts=True)
    return bool(open_token.update(channel=arrival.channel, device=arrival.device))


def _spend(arrival: Arrival, fingerprint: str, outcome: Outcome) -> Outcome:
    Token.objects.filter(user=arrival.user, key=arrival.key).update(
        state=Token.State.SPENT, spent_at=arrival.now, fingerprint=fingerprint, **vars(outcome)
    )
    return outcome


def _spent(arrival: Arrival) -> Token | None:
    """A statement of its own: only a new one sees what the rival has just committed."""
    return Token.objects.filter(user=arrival.user, key=arrival.key, state=Token.State.SPENT).first()
