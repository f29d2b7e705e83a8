"""What the export commands share."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from records.management.base import SiteCommand
from records.sheets import writer
from records.sheets.writer import Export


class ExportCommand(SiteCommand):
    formats: dict[str, Callable[[Export], Iterator[str]]] = {
        "csv": writer.csv_for_programs,
        "jsonl": writer.jsonl,
    }

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--format",
            choices=self.formats,
            default="csv",
            help="jsonl is a JSON object a line, and alters no text",
        )

    def export(self, options: dict[str, Any]) -> Export:
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        export = self.export(options)
        for chunk in self.formats[options["format"]](replace(export, rows=self._counted(export.rows))):
            self.stdout.write(chunk, ending="")

    def _counted(self, rows: Iterable[Any]) -> Iterator[Any]:
        for count, row in enumerate(rows, 1):
            yield row
            if count % writer.ROWS_IN_A_CHUNK == 0:
                self.progress(f"Wrote {count:,} rows")
