"""The rows of a paper sheet. A row's key says which stop it is, so whoever types it has the same one."""

from datetime import date, timedelta

from django.utils import timezone

from records.models import Record

ROW = "sheet-"
# A sheet looks at its stops and then records. An entry that came in between was not seen.
UNSEEN = timedelta(minutes=1)


def prefix(day: date, round_id: int | None, type_id: int) -> str:
    """How the keys of one sheet's rows begin."""
    return f"{ROW}{day}-{round_id or 0}-{type_id}-"


def is_row(record: Record) -> bool:
    return bool(record.entered_by_id) and record.key.startswith(ROW)


def may_repeat(late: Record, row: Record) -> bool:
    """Whether an entry for the same source may be the one that a row was typed in place of.

    The amounts need not agree, since the paper was written by hand, and perhaps from memory.
    """
    if not is_row(row) or late.entered_by_id or late.imported_id or late.type_id != row.type_id:
        return False
    same_day = timezone.localdate(late.collected_at) == timezone.localdate(row.collected_at)
    that_night = timedelta() <= late.collected_at - row.collected_at < timedelta(days=1)
    unseen = late.received_at > row.received_at - UNSEEN
    return bool(late.quantity and row.quantity and unseen and (same_day or that_night))
