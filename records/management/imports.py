"""What the commands that import a file share."""

import codecs
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable

from records.imports.columns import ignored as ignored_columns
from records.management.base import SiteCommand
from records.sheets import charsets
from records.sheets.reader import Table
from records.values.text import storable


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ArgumentTypeError(
            f"{name} is not known. Some that are: {', '.join(charsets.ENCODINGS)}"
        ) from None
    return codecs.lookup(name).name


class ImportCommand(SiteCommand):
    reads_many_rows = True

    def add_reading_arguments(self, parser: ArgumentParser, columns: Iterable[str]) -> None:
        parser.add_argument("file")
        for name in columns:
            option = f"--{name.replace('_', '-')}-column"
            parser.add_argument(option, dest=name, metavar="HEADING", help=f"if it is not headed {name}")
        parser.add_argument("--header-row", type=int, default=0, metavar="N", help="if it is not found")
        parser.add_argument(
            "--encoding", type=_encoding, metavar="NAME", help="if a CSV file's letters are read wrongly"
        )
        parser.add_argument("--sheet", default="", help="if the workbook has several")
        parser.add_argument(
            "--preview", action="store_true", help="list what would change, and change nothing"
        )

    def say_how_it_was_read(self, tables: dict[str, Table], table: Table, columns: dict[str, int]) -> None:
        notes = []
        if table.encoding:
            notes.append(f"Read as {charsets.encoding_name(table.encoding)}.")
        if accented := table.accented(columns.values()):
            notes.append(f"If these look wrong, choose another with --encoding: {'; '.join(accented)}")
        if others := [name for name, other in tables.items() if other is not table]:
            notes.append(f"Sheets that are ignored: {', '.join(others)}.")
        if ignored := ignored_columns(table, columns):
            notes.append(f"Columns that are ignored: {', '.join(ignored)}.")
        for note in notes:
            self.stderr.write(storable(note), style_func=str)
