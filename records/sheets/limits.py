"""How much of a file is read, so that any file is done with quickly and in bounded memory."""

from dataclasses import dataclass

MOST_COLUMNS = 1000
LONGEST_ROW = 200_000  # Characters.
LONGEST_GAP = 100_000  # Empty rows above a cell.
EMPTY_ROWS = 2**20  # A spreadsheet may save every row that it has.


class Unreadable(Exception):
    """Its text names the cause."""


@dataclass(frozen=True)
class Limits:
    """These suit a file that is held whole. A caller that takes rows as they come can raise them."""

    megabytes: int = 20
    unpacked_megabytes: int = 200
    rows: int = 100_000
    cells: int = 2_000_000
    characters: int = 21_000_000
    seconds: int = 60  # Of processor time, for a workbook.
