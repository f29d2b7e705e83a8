"""Write history. Call these inside the transaction that makes the change."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from accounts.models import User
from records.db import rows
from records.models import Dispute, Event, Handover, Period, Record
from records.values import fields, payloads, quantities, times


@dataclass(frozen=True)
class Act:
    """Who makes a change, when and why. A command or the worker is no actor."""

    actor: User | None
    now: datetime
    reason: str = ""
    dispute: Dispute | None = None  # The one being decided, if any.
    only_operator: bool = False  # They judged their own record, because the site has nobody else.


def record_data(record: Record) -> dict[str, Any]:
    """A record as exports and other programs see it."""
    return {
        "id": str(record.id),
        "receipt": record.receipt,
        "key": record.key,
        "collector": record.collector.username,
        **fields.store(fields.of(record)),
        "unit": record.type.unit,
        "received_at": times.iso(record.received_at),
        "status": record.status,
        "version": record.version,
        **_located(record),
        **({"imported": True} if record.imported_id else {}),
    }


def _announced(record: Record) -> dict[str, Any]:
    """With the number for an SMS. Only events have it, since a collector may read their own records."""
    return record_data(record) | ({"phone": record.source.phone} if record.source.phone else {})


def _located(row: Record | Dispute) -> dict[str, Any]:
    return {"location": row.place._asdict()} if row.place else {}


def _submitted(dispute: Dispute) -> dict[str, Any] | None:
    if not dispute.submitted:
        return None
    sent: dict[str, Any] = json.loads(dispute.submitted)
    own = [name for name in sent if name.startswith(fields.OWN)]
    extra = {name.removeprefix(fields.OWN): sent.pop(name) for name in own}
    return sent | ({"extra": extra} if extra else {})


def dispute_data(dispute: Dispute) -> dict[str, Any]:
    return {
        "id": str(dispute.id),
        "kind": dispute.kind,
        "state": dispute.state,
        "collector": dispute.collector.username,
        "key": dispute.key,
        "record": dispute.record_id and str(dispute.record_id),
        "submitted": _submitted(dispute),
        "opened_at": times.iso(dispute.opened_at),
        "twin": dispute.twin_id and str(dispute.twin_id),
        "cause": dispute.cause,
        "decision": dispute.decision,
        "reason": dispute.reason,
        "decided_by": dispute.decided_by and dispute.decided_by.username,
        "decided_at": dispute.decided_at and times.iso(dispute.decided_at),
        "result": dispute.result_id and str(dispute.result_id),
        "version": dispute.version,
        **_located(dispute),
    }


def handover_data(handover: Handover) -> dict[str, Any]:
    balance = {name: getattr(handover, name) for name in ("brought_forward", "written_off", "owed")}
    return {
        "id": str(handover.id),
        "collector": handover.collector.username,
        "type": handover.type.code,
        "unit": handover.type.unit,
        "expected": quantities.plain(handover.expected),
        "counted": quantities.plain(handover.counted),
        "difference": quantities.plain(handover.difference),
        "held": handover.held,
        "reason": handover.reason,
        "signed_by": handover.signed_by.username,
        "signed_at": times.iso(handover.signed_at),
        **({"until": times.iso(handover.until)} if handover.until else {}),
        **{name: quantities.plain(amount) for name, amount in balance.items() if handover.carries},
    }


def period_data(period: Period) -> dict[str, Any]:
    return {
        "id": str(period.id),
        "since": period.since.isoformat(),
        "through": period.through.isoformat(),
        "currency": period.currency_code,
        "records": period.records,
        "adjustments": period.adjustments,
        "to_pay": str(period.currency.exact(period.to_pay)),
        "reason": period.reason,
        "closed_by": period.closed_by and period.closed_by.username,
        "closed_at": times.iso(period.closed_at),
    }


def of_record(verb: str, record: Record, act: Act, **more: Any) -> Event:
    """The unsaved event for the record's current version."""
    more = {"version": record.version, "dispute": act.dispute} | more
    return _event(f"record.{verb}", _announced(record), act, record=record, **more)


def of_new_record(record: Record, act: Act, *, routine: bool) -> Event:
    """The activity page names the others by their receipts, so only a routine one is kept short."""
    return of_record("created", record, act, routine=routine, write=payloads.short if routine else json.dumps)


def of_dispute(verb: str, dispute: Dispute, act: Act) -> Event:
    return _event(f"dispute.{verb}", dispute_data(dispute), act, dispute=dispute, routine=verb == "opened")


def of_handover(handover: Handover, act: Act) -> Event:
    return _event("handover.signed", handover_data(handover), act)


def of_period(period: Period, act: Act) -> Event:
    return _event("period.closed", period_data(period), act)


def of_setup(what: str, summary: str, act: Act, **data: Any) -> Event:
    """A change to people, types, sources or integrations."""
    return _event(f"setup.{what}", {"summary": summary} | data, act)


def of_restore(type: str, data: dict[str, Any], act: Act, **more: Any) -> Event:
    """News of a restore, for other programs."""
    return _event(type, data | {"summary": "Restored from a backup"}, act, routine=True, **more)


def of_lost_record(record: Record, version: int, act: Act) -> Event:
    """As a void, which every receiver knows not to count."""
    data = _announced(record) | {"status": Record.Status.VOID, "version": version, "lost": True}
    return of_restore("restore.voided", data, act)


def of_restated_record(record: Record, act: Act, *, was_counted: bool) -> Event:
    """As the change that takes a receiver from what it last heard to how the record stands."""
    verb = "voided" if not record.live else "corrected" if was_counted else "reinstated"
    return of_restore(f"restore.{verb}", _announced(record), act, record=record, version=record.version)


def body(event: Event) -> str:
    """For the feed and for webhooks. Made only of what is stored, so it is the same every time."""
    envelope = {
        "id": str(event.uuid),
        # To other programs these are changes like any other. Here nobody made them, so they are kept apart.
        "type": event.type.replace("restore.", "record."),
        "timestamp": event.at.astimezone(UTC).isoformat(),
        "reason": event.reason,
    }
    return f'{json.dumps(envelope)[:-1]}, "data": {_told(event)}}}'


def _told(event: Event) -> str:
    if not (payloads.is_short(event.payload) and (record := event.record)):
        return event.payload
    data = payloads.whole(event.payload, id=record.id, receipt=record.receipt, key=record.key, at=event.at)
    return json.dumps(data)


def _event(
    type: str, data: dict[str, Any], act: Act, write: Callable[[dict], str] = json.dumps, **more: Any
) -> Event:
    if act.only_operator:
        data = data | {"only_operator": True}
    return rows.new(
        Event, type=type, at=act.now, actor=act.actor, reason=act.reason, payload=write(data), **more
    )
