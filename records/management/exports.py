"""What the export commands share."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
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
        for number, chunk in enumerate(self.formats[options["format"]](self.export(options))):
            self.stdout.write(chunk, ending="")
            if number % 50 == 0:
                rows = number * writer.ROWS_IN_A_CHUNK
                self.progress(f"{rows:,} rows written", rows)
