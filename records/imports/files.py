"""A file that was given to be imported."""

import hashlib
import io
from collections.abc import Collection
from datetime import datetime
from typing import IO

from records.guard.answers import Invalid
from records.models import Upload
from records.sheets import reader
from records.sheets.charsets import WrongEncoding
from records.sheets.limits import Limits, Unreadable
from records.sheets.reader import Table
from records.values.text import storable


def read(
    file: bytes | IO[bytes],
    headings: Collection[str],
    header_row: int = 0,
    encoding: str = "",
    watch: reader.Watch = iter,
    limits: Limits = reader.USUAL,
) -> dict[str, Table]:
    try:
        return reader.read(file, headings, header_row, encoding, watch, limits)
    except Unreadable as error:
        raise refusal(str(error)) from None


def keep(name: str, data: bytes, *, now: datetime) -> Upload:
    """Store one whose start can be read, by its digest, so that sending it twice keeps one."""
    try:
        next(reader.sheets(io.BytesIO(data), ()))
    except WrongEncoding:
        pass  # Its preview asks for the encoding.
    except Unreadable as error:
        raise refusal(str(error)) from None
    upload = Upload(hashlib.sha256(data).hexdigest(), storable(name)[:255], data, now)
    Upload.objects.bulk_create(
        [upload], update_conflicts=True, unique_fields=["id"], update_fields=["name", "at"]
    )
    return upload


def refusal(text: str) -> Invalid:
    return Invalid({"file": text})
