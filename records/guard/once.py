"""The guard. Every write that has a key, by every channel, is answered by `once_each`."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar

from django.db import Error, transaction

from records.db import transactions
from records.guard import attempts, tokens
from records.guard.answers import Answer, Expired, InFlight, Outcome, Refusal, Repeat, Reused, Unconfirmed
from records.guard.spend import Plan, spend
from records.guard.tokens import Arrival, Claim, Identity
from records.models import Channel, Token

log = logging.getLogger(__name__)

LATE = timedelta(minutes=2)  # Retries come sooner; this may be a new collection typed into an old page.

C = TypeVar("C", bound=Claim)
# It is given claims that are no repeats, each with its token if that was spent on something else.
# It plans and spends, and gives each answer once it has committed. One that it leaves out goes round again.
Write = Callable[[dict[C, Token | None]], Iterable[tuple[Any, Answer]]]


def once_each(claims: Sequence[C], write: Write[C]) -> list[Answer]:
    """Answer each claim as if it had come alone."""
    answers: dict[Claim, Answer] = {}
    # Few of a phone's entries or an import's rows are repeats, so they try the spend before any reading.
    read = any(claim.arrival.channel not in (Channel.PHONE, Channel.IMPORT) for claim in claims)
    try:
        # Whoever loses goes round again, and then finds the winner's token.
        while waiting := [claim for claim in claims if claim not in answers]:
            known = tokens.with_keys(claim.arrival.key for claim in waiting) if read else {}
            turns, read = _sift(waiting, known, answers), True
            for claim, answer in write(turns) if turns else ():
                if isinstance(answer, Refusal) and not turns[claim] and _has_a_rival(claim):
                    continue
                answers[claim] = answer
    except Error as error:
        if not transactions.unsettled(error):
            raise
        log.warning("Key %r was not confirmed: %s", waiting[0].arrival.key, transactions.in_brief(error))
        doubt = InFlight() if transactions.timed_out(error) else Unconfirmed()
        answers = dict.fromkeys(claims, doubt) | answers
    attempts.note(answers)
    return [answers[claim] for claim in claims]


def _sift(
    claims: list[C], known: dict[Identity, Token], answers: dict[Claim, Answer]
) -> dict[C, Token | None]:
    """Answer those that their token settles, and return those to write now.

    A spent token never changes, so reading is enough to know a repeat. Only a spend can say who is first.
    """
    turns: dict[C, Token | None] = {}
    contested: set[Identity] = set()
    for claim in claims:
        arrival = claim.arrival
        token = known.get(arrival.identity)
        if token and token.spent_at and token.fingerprint == claim.fingerprint:
            late = arrival.now - token.spent_at > LATE
            answers[claim] = Repeat(Outcome.of(token), late, token.receipt)
        elif token and token.spent_at:
            turns[claim] = token
        elif arrival.needs_minted and not (token and token.expires_at > arrival.now):
            answers[claim] = Expired()
        elif arrival.identity not in contested:  # A key's later claims wait for the next round.
            contested.add(arrival.identity)
            turns[claim] = None
    return turns


def _has_a_rival(claim: Claim) -> bool:
    """A refusal says that the key is still free, so it must wait for any arrival that is spending it now.

    Only a spend waits like that, so this tries one and undoes it.
    """
    with transactions.bounded():
        won = spend([Plan(claim, Outcome("/"))])
        transaction.set_rollback(True)
    return not won


def once(arrival: Arrival, fingerprint: str, effect: Callable[[], Outcome]) -> Answer:
    """For an action that locks rows and changes them. It is undone unless its spend wins."""
    return once_prepared(arrival, fingerprint, lambda: effect)


def once_prepared(arrival: Arrival, fingerprint: str, prepare: Callable[[], Callable[[], Outcome]]) -> Answer:
    """The same, for one with much to read first. `prepare` holds no lock, and returns the effect."""
    claim = Claim(arrival, fingerprint)

    def write(turns: dict[Claim, Token | None]) -> Iterable[tuple[Claim, Answer]]:
        if turns[claim]:
            return [(claim, Reused())]
        try:
            effect = prepare()
            with transactions.bounded():
                outcome = effect()
                won = spend([Plan(claim, replace(outcome, target=outcome.target or arrival.target))])
                transaction.set_rollback(not won)
        except Refusal as refusal:
            return [(claim, refusal)]
        return won.items()

    return once_each([claim], write)[0]
