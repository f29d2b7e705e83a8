"""Write history. Call these inside the transaction that makes the change."""

import json
from datetime import datetime
from typing import Any

from accounts.models import User
from records import quantities, times
from records.models import Dispute, Event, Record


def record_data(record: Record) -> dict[str, Any]:
    """A record as exports and other programs see it."""
    return {
        "id": str(record.id),
        "receipt": record.receipt,
        "key": record.key,
        "collector": record.collector.username,
        "type": record.type.code,
        "source": record.source.code,
        "quantity": quantities.plain(record.quantity),
        "unit": record.type.unit,
        "collected_at": times.iso(record.collected_at),
        "received_at": times.iso(record.received_at),
        "reference": record.reference,
        "note": record.note,
        "status": record.status,
        "version": record.version,
    }


def dispute_data(dispute: Dispute) -> dict[str, Any]:
    return {
        "id": str(dispute.id),
        "kind": dispute.kind,
        "state": dispute.state,
        "collector": dispute.collector.username,
        "key": dispute.key,
        "record": dispute.record_id and str(dispute.record_id),
        "submitted": json.loads(dispute.submitted or "null"),
        "opened_at": times.iso(dispute.opened_at),
    }


def of_record(verb: str, record: Record, *, actor: User | None, now: datetime, reason: str = "") -> Event:
    """The unsaved event for the record's current version."""
    payload = json.dumps(record_data(record))
    return Event(
        type=f"record.{verb}",
        at=now,
        actor=actor,
        reason=reason,
        record=record,
        version=record.version,
        payload=payload,
    )


def of_dispute(verb: str, dispute: Dispute, *, actor: User | None, now: datetime, reason: str = "") -> Event:
    payload = json.dumps(dispute_data(dispute))
    return Event(type=f"dispute.{verb}", at=now, actor=actor, reason=reason, dispute=dispute, payload=payload)


def of_setup(what: str, summary: str, *, actor: User | None, now: datetime) -> Event:
    """A change to people, types, sources or integrations. A command has no actor."""
    return Event(type=f"setup.{what}", at=now, actor=actor, payload=json.dumps({"summary": summary}))
