"""An ods cell stores the text that it shows beside its value. The libraries give only the value, or hold
the whole document in memory."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from records.sheets.workbooks import Cell, Row, formats

OFFICE, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_ERROR = re.compile(r"#[^0-9a-z ]+|#.*[!?]|Err: ?[0-9]+")  # Its stored value may be a nought.


def rows(file: IO[bytes]) -> Iterator[Row]:
    with zipfile.ZipFile(file) as archive, archive.open("content.xml") as content:
        yield from _rows(content)


def _rows(content: IO[bytes]) -> Iterator[Row]:
    hidden_styles, sheet, number = set(), None, 0
    parents: list[Element] = []
    for event, element in iterparse(content, ("start", "end")):
        if event == "start":
            if element.tag == TABLE + "table" and len(parents) <= 3:  # Not one inside a drawing.
                hidden = element.get(TABLE + "style-name") in hidden_styles
                sheet, number = None if hidden else element.get(TABLE + "name", ""), 0
            parents.append(element)
            continue
        parents.pop()
        if element.tag == STYLE + "table-properties" and element.get(TABLE + "display") == "false":
            hidden_styles.add(parents[-1].get(STYLE + "name"))
        elif element.tag == TABLE + "table-row":
            repeats = int(element.get(TABLE + "number-rows-repeated", 1))
            cells, merged = _cells(element, number)
            if sheet is not None and cells:
                yield from (Row(sheet, number + n + 1, cells.copy(), merged) for n in range(repeats))
            number += repeats
            parents[-1].remove(element)


def _cells(row: Element, rows_above: int) -> tuple[list[Cell], dict[int, int]]:
    cells: list[Cell] = []
    column, merged = 0, {}
    for element in row:
        repeats = int(element.get(TABLE + "number-columns-repeated", 1))
        if element.tag == TABLE + "table-cell" and (cell := _cell(element)):
            cells += [""] * (column - len(cells)) + [cell] * repeats
            if spanned := element.get(TABLE + "number-rows-spanned"):
                merged[column] = rows_above + int(spanned)
        column += repeats
    return cells, merged


def _cell(element: Element) -> Cell:
    shown = "\n".join(map(_text, element.findall(TEXT + "p")))
    if element.get(TABLE + "formula") and _ERROR.fullmatch(shown):
        return formats.error(shown)
    match element.get(OFFICE + "value-type"):
        case "float" | "percentage" | "currency":
            value = float(element.attrib[OFFICE + "value"])
            return formats.number(value, shown) if shown else formats.cell(value, "")
        case "date":
            return formats.moment(datetime.fromisoformat(element.attrib[OFFICE + "date-value"]))
        case "time":
            hours, minutes, seconds = map(
                float, re.findall(r"[0-9.]+", element.attrib[OFFICE + "time-value"])
            )
            since = timedelta(hours=hours, minutes=minutes, seconds=seconds)
            return formats.moment(since if since.days else (datetime.min + since).time())  # noqa: DTZ901
        case "boolean":
            return str(element.get(OFFICE + "boolean-value") == "true")
    return shown or element.get(OFFICE + "string-value", "")


def _text(element: Element) -> str:
    if element.tag == TEXT + "s":
        return " " * int(element.get(TEXT + "c", 1))
    if element.tag in (TEXT + "tab", TEXT + "line-break"):
        return "\t" if element.tag == TEXT + "tab" else "\n"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
