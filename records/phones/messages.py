"""What a phone sends. Any value in it may be anything."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from records.phones import contact
from records.phones.entries import MOST_IN_A_BATCH, Entry, moment, whole_number
from records.values import keys

MOST_CHECKS = 500


class TooLarge(Exception):
    pass


@dataclass(frozen=True)
class Check:
    """The phone asks after an entry that it sent before."""

    key: str
    number: int
    fingerprint: str


@dataclass(frozen=True)
class Report:
    """The phone's word on its whole queue. A save that leaves nothing waiting goes without one."""

    name: str
    unsent: int
    oldest_unsent: datetime | None
    arrived: list[contact.Run]


@dataclass(frozen=True)
class Message:
    owner: Any
    clock: datetime | None
    entries: list[Entry]
    checks: list[Check]
    since: datetime | None  # It has heard of the office's changes up to then.
    report: Report | None

    @classmethod
    def read(cls, sent: dict[str, Any]) -> Self:
        batch, checks = (list(map(dict, sent.get(name, []))) for name in ("entries", "checks"))
        if len(batch) > MOST_IN_A_BATCH or len(checks) > MOST_CHECKS:
            raise TooLarge
        since = moment(sent["since"]) if "since" in sent else None
        return cls(
            owner=sent.get("owner"),
            clock=moment(sent.get("clock")),
            entries=[Entry.read(each) for each in batch],
            checks=[
                Check(str(each.get("key")), whole_number(each.get("number")), each["fingerprint"])
                for each in checks
                if keys.is_valid(str(each.get("key"))) and _is_hex(each.get("fingerprint"))
            ],
            since=since if since and since.year > 1970 else None,
            report=_report(sent) if _is_hex(sent.get("phone")) else None,
        )


def _report(sent: dict[str, Any]) -> Report:
    runs = list(sent.get("arrived", []))[-contact.MOST_RUNS :]
    return Report(
        name=sent["phone"][:32],
        unsent=whole_number(sent.get("unsent")),
        oldest_unsent=moment(sent.get("oldest_unsent")),
        arrived=[(whole_number(first), whole_number(last)) for first, last in runs],
    )


def _is_hex(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{1,64}", value))
