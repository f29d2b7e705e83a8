"""The only place where a token is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.db.models import Model

from records.db import bulk
from records.guard import tokens
from records.guard.answers import First, Outcome
from records.guard.tokens import Claim
from records.models import Record, Token
from records.models.tokens import ITS_RECORD, short_fingerprint

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Plan:
    """What a claim comes to if it is first. Each row comes after those that it refers to."""

    claim: Claim
    outcome: Outcome
    rows: Sequence[Model] = ()

    def makes(self, model: type[M]) -> M | None:
        return next((row for row in self.rows if isinstance(row, model)), None)


_SPENT = (
    "state",
    "spent_at",
    "channel",
    "device",
    "fingerprint",
    "target",
    "record_id",
    "dispute_id",
    "version",
)

# The database says who is first. A rival waits on the key, then finds the token spent and gets no row back.
_IF_OPEN = f"""
    ON CONFLICT (key, user_id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _SPENT)}
    WHERE records_token.state = 'open' RETURNING key, user_id"""


def spend(plans: Sequence[Plan]) -> dict[Claim, First]:
    """Spend each plan's token if it is open, and store the rows of those that won. Whoever is left out lost.

    It is all one transaction, or part of the caller's. No two plans may have the same key.
    """
    if not plans:
        return {}
    # In key order, so that two batches that share keys cannot deadlock.
    in_order = sorted(plans, key=lambda plan: plan.claim.arrival.identity)
    spent = [(plan.claim.arrival.identity, token_for(plan)) for plan in in_order]
    rows = [(plan.claim.arrival.identity, row) for plan in plans for row in plan.rows]
    won = bulk.insert_behind(spent, _IF_OPEN, rows)
    return {
        plan.claim: First(plan.outcome, plan.makes(Model))
        for plan in plans
        if plan.claim.arrival.identity in won
    }


def token_for(plan: Plan) -> Token:
    """As it is stored, once spent."""
    arrival, outcome = plan.claim.arrival, plan.outcome
    return tokens.row(
        user=arrival.user,
        key=arrival.key,
        now=arrival.now,
        state=Token.State.SPENT,
        spent_at=arrival.now,
        channel=arrival.channel,
        device=arrival.device,
        fingerprint=short_fingerprint(plan.claim.fingerprint),
        target=ITS_RECORD if outcome.target == Record.address(outcome.record_id) else outcome.target,
        record_id=outcome.record_id,
        dispute_id=outcome.dispute_id,
        version=outcome.version,
    )
