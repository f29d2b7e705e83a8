"""A file that was given to be imported."""

from records.guard.answers import Invalid
from records.sheets import reader
from records.sheets.reader import Table


def read(data: bytes, header_row: int = 0) -> dict[str, Table]:
    try:
        return reader.read(data, header_row)
    except reader.Unreadable as error:
        raise refusal(str(error)) from None


def refusal(text: str) -> Invalid:
    return Invalid({"file": text})
