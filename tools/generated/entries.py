"""The unsaved rows that one collection leaves."""

from datetime import datetime
from typing import Any

from accounts.models import User
from records.db import rows
from records.guard.spend import Plan, token_for
from records.guard.tokens import Arrival, Claim
from records.history.events import Act
from records.ledger import disputes, plans
from records.models import Attempt, Channel, Dispute, Event, Record, Source, Token, Type
from records.values import quantities, times
from records.values.content import Content

A_DAY = 1000
DEVICE = "Generated"


def saved(
    collector: User,
    key: str,
    at: datetime,
    what: tuple[Type, Source, int],
    extra: dict[str, str] | None = None,
    **place: Any,
) -> tuple[Record, Token, Event]:
    type, source, quantity = what
    values = {"type": type, "source": source, "quantity": quantity, "collected_at": at, "extra": extra}
    record, event = plans.new_record(values, Act(collector, at), collector=collector, key=key, **place)
    arrival = Arrival(user=collector, key=key, now=at, channel=Channel.FORM, device=DEVICE)
    claim = Claim(arrival, key * 2)  # As long as a real fingerprint. Nothing is sent again under this key.
    return record, token_for(Plan(claim, plans.outcome_of(record))), event


def repeat(record: Record) -> Attempt:
    sent = {"user": record.collector, "key": record.key, "channel": Channel.FORM, "device": DEVICE}
    return rows.new(Attempt, at=record.received_at, answer=Attempt.Answer.REPEAT, **sent)


def conflict(record: Record) -> tuple[Dispute, Event]:
    """Its key came again with one unit more."""
    quantity, at = record.quantity + 1000, record.received_at
    sent = {"type": record.type.code, "source": record.source.code, "collected_at": times.iso(at)}
    content = Content.of(sent | {"quantity": quantities.plain(quantity)})
    dispute = disputes.about(
        record, Dispute.Kind.CONFLICT, submitted=content.json(), fingerprint=content.fingerprint()
    )
    dispute.quantity = quantity
    arrival = Arrival(user=record.collector, key=record.key, now=at, channel=Channel.FORM)
    return disputes.opened(dispute, arrival, Act(record.collector, at))


def discard(dispute: Dispute, act: Act) -> None:
    dispute.state, dispute.decision, dispute.version = Dispute.State.DECIDED, Dispute.Decision.DISCARD, 2
    dispute.decided_by, dispute.decided_at, dispute.changed_at = act.actor, act.now, act.now
    dispute.reason = act.reason
