from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from records.catalog import source_details
from records.history.events import Act
from records.imports import files, source_import, source_plans
from records.management.imports import ImportCommand
from records.sheets import reader
from records.values.text import storable


class Command(ImportCommand):
    help = "Add or update sources, matched by code, from CSV, xlsx, xls or ods."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_reading_arguments(parser, source_plans.COLUMNS)
        parser.add_argument(
            "--make-codes",
            dest="code",
            action="store_const",
            const=source_plans.MAKE_CODES,
            help="if it has none",
        )

    def handle(self, *, file: str, preview: bool, **options: Any) -> None:
        self.progress("Reading the file")
        with open(file, "rb") as opened:
            data = opened.read(reader.LARGEST_FILE + 1)
        tables = files.read(data, source_plans.REQUIRED, options["header_row"], options["encoding"] or "")
        table, columns = source_plans.choose(tables, options)
        strict = [name for name in source_details.NAMES if options[name]]
        self.progress(f"Checking {len(table.rows):,} rows")
        if preview:
            self.say_how_it_was_read(tables, table, columns)
            self._preview(source_plans.plan(table, columns, strict))
        else:
            plan = source_import.apply(
                table,
                columns,
                Act(None, timezone.now()),
                strict=strict,
                progress=lambda n, all: self.progress(f"Writing {n:,} of {all:,}"),
            )
            self.say_how_it_was_read(tables, table, columns)
            self._say_what_is_left_out(plan)
            self.stdout.write(plan.summary())

    def _say_what_is_left_out(self, plan: source_plans.Plan) -> None:
        for row in plan.incomplete:
            for name, why in row.left_out.items():
                self.stderr.write(storable(f"Row {row.number}, {name} is left out: {why}"), style_func=str)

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
