import codecs
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from records.catalog import source_details
from records.history.events import Act
from records.imports import files, source_import, source_plans
from records.management.base import SiteCommand
from records.sheets import delimited, reader
from records.sheets.reader import Table
from records.values.text import storable


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ArgumentTypeError(
            f"{name} is not known. Some that are: {', '.join(delimited.ENCODINGS)}"
        ) from None
    return codecs.lookup(name).name


class Command(SiteCommand):
    help = "Add or update sources, matched by code, from CSV, xlsx, xls or ods."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")
        for name in source_plans.COLUMNS:
            parser.add_argument(
                f"--{name}-column", dest=name, metavar="HEADING", help=f"if it is not headed {name}"
            )
        parser.add_argument(
            "--make-codes",
            dest="code",
            action="store_const",
            const=source_plans.MAKE_CODES,
            help="if it has none",
        )
        parser.add_argument("--header-row", type=int, default=0, metavar="N", help="if it is not found")
        parser.add_argument(
            "--encoding", type=_encoding, metavar="NAME", help="if a CSV file's letters are read wrongly"
        )
        parser.add_argument("--sheet", default="", help="if the workbook has several")
        parser.add_argument(
            "--preview", action="store_true", help="list what would change, and change nothing"
        )

    def handle(self, *, file: str, preview: bool, **options: Any) -> None:
        with open(file, "rb") as opened:
            data = opened.read(reader.LARGEST_FILE + 1)
        tables = files.read(data, source_plans.REQUIRED, options["header_row"], options["encoding"] or "")
        table, columns = source_plans.choose(tables, options)
        strict = [name for name in source_details.NAMES if options[name]]
        if preview:
            self._say_how_it_was_read(tables, table, columns)
            self._preview(source_plans.plan(table, columns, strict))
        else:
            self.progress(f"Checking {len(table.rows):,} rows", len(table.rows))
            plan = source_import.apply(
                table,
                columns,
                Act(None, timezone.now()),
                strict=strict,
                progress=lambda n, all: self.progress(f"Writing {n:,} of {all:,}", all),
            )
            self._say_how_it_was_read(tables, table, columns)
            self._say_what_is_left_out(plan)
            self.stdout.write(plan.summary())

    def _say_what_is_left_out(self, plan: source_plans.Plan) -> None:
        for row in plan.incomplete:
            for name, why in row.left_out.items():
                self.stderr.write(storable(f"Row {row.number}, {name} is left out: {why}"), style_func=str)

    def _say_how_it_was_read(self, tables: dict[str, Table], table: Table, columns: dict[str, int]) -> None:
        notes = []
        if table.encoding:
            notes.append(f"Read as {delimited.encoding_name(table.encoding)}.")
        if accented := table.accented(columns.values()):
            notes.append(f"If these look wrong, choose another with --encoding: {'; '.join(accented)}")
        if others := [name for name, other in tables.items() if other is not table]:
            notes.append(f"Sheets that are ignored: {', '.join(others)}.")
        if ignored := source_plans.ignored(table, columns):
            notes.append(f"Columns that are ignored: {', '.join(ignored)}.")
        for note in notes:
            self.stderr.write(storable(note), style_func=str)

    def _preview(self, plan: source_plans.Plan) -> None:
        for kind in ("wrong", "renamed", "changed", "new"):
            for row in plan.rows[kind]:
                changes = "; ".join(f"{name} {old} -> {new}" for name, old, new in row.changes)
                retired = "" if row.source.active else "(retired)"
                details = (
                    row.problem
                    or changes
                    or " ".join(filter(None, [row.source.area, *row.details.values(), retired]))
                )
                self.stdout.write(f"Row {row.number}, {kind}: {row.source} {details}".rstrip())
        self._say_what_is_left_out(plan)
        self.stdout.write(plan.summary())
        if plan.rows["wrong"]:
            raise CommandError(f"Wrong rows: {len(plan.rows['wrong'])}.")
