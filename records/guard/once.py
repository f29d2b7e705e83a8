"""The guard: one key has one effect, and every repeat gets the first answer."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.db import Error, IntegrityError
from django.db.models import Model

from records.db import sql, transactions
from records.guard import tokens
from records.guard.answers import (
    Answer,
    Expired,
    First,
    InFlight,
    Outcome,
    Refusal,
    Repeat,
    Reused,
    Unconfirmed,
)
from records.guard.tokens import Arrival
from records.models import Channel, Token

log = logging.getLogger(__name__)

LATE = timedelta(minutes=2)  # Retries come sooner; this may be a new collection typed into an old page.

Rows = tuple[Outcome, Sequence[Model]]


def _refuse(token: Token) -> Answer:
    raise Reused


def once(
    arrival: Arrival,
    fingerprint: str,
    effect: Callable[[], Outcome],
    on_other_content: Callable[[Token], Answer] = _refuse,
    as_rows: Callable[[], Rows | None] = lambda: None,
) -> Answer:
    """Run `effect` if this key is unspent, in the transaction that spends it.

    Where the effect is only to insert rows, `as_rows` gives them, and one statement does everything.
    """
    try:
        answer = _decide(arrival, fingerprint, effect, on_other_content, as_rows)
    except Refusal as refusal:
        answer = refusal
    except Error as error:
        log.warning("Key %r was not confirmed: %s", arrival.key, " ".join(str(error).split())[:200])
        answer = InFlight() if transactions.timed_out(error) else Unconfirmed()
    tokens.note(arrival, None if isinstance(answer, First) else answer.logged)
    return answer


def _decide(
    arrival: Arrival,
    fingerprint: str,
    effect: Callable[[], Outcome],
    on_other_content: Callable[[Token], Answer],
    as_rows: Callable[[], Rows | None],
) -> Answer:
    # A spent token never changes, so reading is enough to know a repeat. Only a write can say who is first.
    # In a phone's batch repeats are the exception, so there the read comes second.
    token = None if arrival.channel == Channel.PHONE else sql.spent(arrival.user, arrival.key)
    if not token and (rows := as_rows()) and _spend_on_rows(arrival, fingerprint, *rows):
        return First(*rows)
    token = token or sql.spent(arrival.user, arrival.key)
    if not token:
        with transactions.bounded():
            if _take(arrival):
                return First(_spend(arrival, fingerprint, effect()))
        # A statement of its own: only a new one sees what the rival has just committed.
        token = sql.spent(arrival.user, arrival.key)
    if not (token and token.spent_at):
        raise Expired
    if token.fingerprint == fingerprint:
        outcome = Outcome(token.target, token.record_id, token.dispute_id, token.version)
        return Repeat(outcome, late=arrival.now - token.spent_at > LATE)
    with transactions.bounded():
        return on_other_content(token)


def _take(arrival: Arrival) -> bool:
    """Lock the token if it is open. A rival waits here, then finds it spent and updates no row."""
    open_token = Token.objects.filter(user=arrival.user, key=arrival.key, state=Token.State.OPEN)
    if arrival.needs_minted:
        open_token = open_token.filter(expires_at__gt=arrival.now)
    else:
        token = tokens.blank(user=arrival.user, key=arrival.key, now=arrival.now)
        Token.objects.bulk_create([token], ignore_conflicts=True)
    return bool(open_token.update(channel=arrival.channel))


def _spend(arrival: Arrival, fingerprint: str, outcome: Outcome) -> Outcome:
    outcome = replace(outcome, target=outcome.target or arrival.target)
    Token.objects.filter(user=arrival.user, key=arrival.key).update(
        **_as_spent(arrival, fingerprint, outcome)
    )
    return outcome


def _spend_on_rows(arrival: Arrival, fingerprint: str, outcome: Outcome, rows: Sequence[Model]) -> bool:
    token = tokens.blank(user=arrival.user, key=arrival.key, now=arrival.now)
    vars(token).update(_as_spent(arrival, fingerprint, outcome))
    with suppress(
        IntegrityError
    ):  # A slip number in use, say. Nothing was stored, and `effect` knows what to do.
        return sql.spend(token, rows, needs_minted=arrival.needs_minted)
    return False


def _as_spent(arrival: Arrival, fingerprint: str, outcome: Outcome) -> dict[str, object]:
    arrived = {"spent_at": arrival.now, "channel": arrival.channel, "device": arrival.device}
    return {"state": Token.State.SPENT, "fingerprint": fingerprint, **arrived, **vars(outcome)}
