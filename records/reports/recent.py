"""What the receipt reads, on every collection that is typed."""

from uuid import UUID

from accounts.models import User
from records.db import sql
from records.models import Record, Source, Type

_IN_FULL = sql.Select(
    """FROM records_record r JOIN records_type t ON t.id = r.type_id
    JOIN records_source s ON s.id = r.source_id JOIN accounts_user u ON u.id = r.collector_id
    WHERE r.id = %s""",
    also="""EXISTS (SELECT 1 FROM records_event WHERE record_id = r.id AND (version > 1 OR version IS NULL))
    OR EXISTS (SELECT 1 FROM records_dispute WHERE record_id = r.id)
    OR EXISTS (SELECT 1 FROM records_dispute WHERE twin_id = r.id)""",
    r=Record,
    t=Type,
    s=Source,
    u=User,
)


def record_in_full(id: UUID) -> tuple[Record | None, bool]:
    """The record, and whether anything has happened to it since it was made."""
    for record, type, source, collector, eventful in _IN_FULL(sql.stored(Record, "id", id)):
        record.type, record.source, record.collector = type, source, collector
        return record, bool(eventful)
    return None, False
