"""Arrivals, and the tokens for their keys."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings

from accounts.models import User
from records.db import rows, sql, transactions
from records.models import Channel, Token
from records.values import keys

Identity = tuple[str, int]  # A key, and its user's id.

_WITH_KEYS = sql.Select(f"FROM {sql.among('records_token', 'key')} t", t=Token)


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

    @property
    def identity(self) -> Identity:
        return self.key, self.user.pk


@dataclass(frozen=True, eq=False)
class Claim:
    """An arrival, and the fingerprint of what it asks for."""

    arrival: Arrival
    fingerprint: str


def mint(*, user: User, now: datetime) -> Token:
    token = row(user=user, key=keys.new(), now=now)
    token.expires_at += settings.TOKEN_TTL
    with transactions.one_statement():
        sql.add(token)
    return token


def row(*, user: User, key: str, now: datetime, **more: Any) -> Token:
    """The row for a key that was not minted. It is born expired, so a form must still confirm it."""
    return rows.new(
        Token, user_id=user.pk, key=key, receipt=keys.receipt(key), minted_at=now, expires_at=now, **more
    )


def with_keys(wanted: Iterable[str]) -> dict[Identity, Token]:
    """Every user's token for each of these keys."""
    return {(token.key, token.user_id): token for [token] in _WITH_KEYS(sql.listed(wanted))}
