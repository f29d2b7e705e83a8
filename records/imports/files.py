"""A file that was given to be imported."""

import hashlib
from datetime import datetime

from records.guard.answers import Invalid
from records.models import Upload
from records.sheets import reader
from records.sheets.reader import Table
from records.values.text import storable


def read(data: bytes, header_row: int = 0) -> dict[str, Table]:
    try:
        return reader.read(data, header_row)
    except reader.Unreadable as error:
        raise refusal(str(error)) from None


def keep(name: str, data: bytes, *, now: datetime) -> Upload:
    """Store one that can be read, by its digest, so that sending it twice keeps one."""
    read(data)
    upload = Upload(hashlib.sha256(data).hexdigest(), storable(name)[:255], data, now)
    Upload.objects.bulk_create(
        [upload], update_conflicts=True, unique_fields=["id"], update_fields=["name", "at"]
    )
    return upload


def refusal(text: str) -> Invalid:
    return Invalid({"file": text})
