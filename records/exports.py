"""Records and disputes as CSV."""

import csv
from collections.abc import Iterable
from typing import Any

from records import batches, events
from records.models import Dispute, Record

RECORD_COLUMNS = (
    "id receipt key collector type source quantity unit "
    "collected_at received_at reference note status version"
)
DISPUTE_COLUMNS = (
    "id kind state collector key record submitted opened_at "
    "twin cause decision reason decided_by decided_at result"
)


def write_records(file: Any) -> None:
    records = batches.stream(Record.objects.live().in_full(), ["collected_at", "id"])
    _write(file, RECORD_COLUMNS.split(), map(events.record_data, records))


def write_disputes(file: Any) -> None:
    disputes = batches.stream(Dispute.objects.select_related("collector", "decided_by"), ["opened_at", "id"])
    rows = (events.dispute_data(dispute) | {"submitted": dispute.submitted} for dispute in disputes)
    _write(file, DISPUTE_COLUMNS.split(), rows)


def _write(file: Any, columns: list[str], rows: Iterable[dict[str, Any]]) -> None:
    file.write("\ufeff")  # Without it Excel garbles accents.
    writer = csv.writer(file)
    writer.writerow(columns)
    with batches.snapshot():
        writer.writerows([_inert(row[column]) for column in columns] for row in rows)


def _inert(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
