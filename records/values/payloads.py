"""How an event's data is stored: as a JSON object or, for an ordinary new record, as a short list.

Those are most of what a site stores. The list leaves out the names, the usual values, and what the record's
row holds for good. Events are never rewritten, so neither the order nor the usual values can ever change.
"""

import json
from datetime import datetime
from typing import Any
from uuid import UUID

_LISTED = ("collector", "type", "source", "quantity", "collected_at", "unit")
_USUAL = {"reference": "", "note": "", "status": "accepted", "version": 1}
_OF_THE_ROW = ("id", "receipt", "key")
_OFFSET = slice(-len("+03:00"), None)
_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def short(data: dict[str, Any]) -> str:
    """For a record that was received at the time of its event. Whatever is unusual ends the list."""
    rest = data.copy()
    listed = [rest.pop(name) for name in _LISTED]
    for name in _OF_THE_ROW:
        del rest[name]
    for name, usual in _USUAL.items():
        if rest[name] == usual:
            del rest[name]
    if data["received_at"][_OFFSET] == data["collected_at"][_OFFSET]:
        del rest["received_at"]
    return _compact([*listed, rest] if rest else listed)


def is_short(payload: str) -> bool:
    return payload.startswith("[")


def read(payload: str) -> dict[str, Any]:
    """From a short one, all but the record's id, receipt, key and time of receipt."""
    stored = json.loads(payload)
    if isinstance(stored, dict):
        return stored
    data: dict[str, Any] = dict(zip(_LISTED, stored, strict=False)) | _USUAL
    if len(stored) > len(_LISTED):
        data |= stored[-1]
    return data


def whole(payload: str, *, id: UUID, receipt: str, key: str, at: datetime) -> dict[str, Any]:
    """All that was given to `short`."""
    data = read(payload)
    zone = datetime.fromisoformat(data["collected_at"]).tzinfo
    return {
        "id": str(id),
        "receipt": receipt,
        "key": key,
        "received_at": at.astimezone(zone).isoformat(),
    } | data
