"""A program that reads a workbook on standard input, and writes each row as a line of JSON.

It runs apart so that its memory and time can be capped: a small workbook can unfold into gigabytes.
"""

from typing import NamedTuple

TOO_BIG = 3  # Its exit status when it meets a cap.

# Text, or else the arguments of `cells.Formatted`.
Cell = str | tuple[str, ...]


class Row(NamedTuple):
    sheet: str
    number: int
    cells: list[Cell]
    merged: dict[int, int]  # For each column whose cell is merged downwards, the last row that it covers.
