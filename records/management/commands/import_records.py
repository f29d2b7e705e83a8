import hashlib
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.utils import timezone

from records.db import locks
from records.imports import columns, files
from records.imports.history import dates, numbers, previews, rows, runs
from records.imports.history.previews import Preview
from records.management.imports import ImportCommand
from records.sheets.limits import Limits
from records.values import quantities
from records.values.fields import OWN
from records.values.text import storable

LIMITS = Limits(
    megabytes=1000, unpacked_megabytes=2000, rows=2_000_000, cells=60_000_000, characters=10**9, seconds=1800
)


class Command(ImportCommand):
    help = "Bring past collections in from CSV, xlsx, xls or ods. The same rows again add nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_reading_arguments(parser, rows.HEADINGS)
        parser.add_argument(
            "--type", dest="usual_type", default="", metavar="CODE", help="of rows that name none"
        )
        parser.add_argument(
            "--dates", choices=dates.ORDERS, default="", help="if no row shows which comes first"
        )
        parser.add_argument("--decimal-mark", choices=numbers.MARKS, default="", help="if no row shows it")
        parser.add_argument(
            "--repeats", choices=["keep", "skip"], default="", help="for rows that are exactly alike"
        )
        parser.add_argument(
            "--add-collectors", action="store_true", help="add those with no account, disabled"
        )
        parser.add_argument(
            "--field-column",
            nargs=2,
            action="append",
            default=[],
            metavar=("CODE", "HEADING"),
            help="of a type's field",
        )

    def handle(self, *, file: str, preview: bool, **given: Any) -> None:
        self.progress("Reading the file")
        layout = rows.layout()
        chosen = given | {OWN + code: heading for code, heading in given["field_column"]}
        if unknown := [code for code, _heading in given["field_column"] if OWN + code not in layout.headings]:
            raise files.refusal(f"No type has the field {unknown[0]}.")
        with open(file, "rb") as opened:
            header_row, encoding = given["header_row"], given["encoding"] or ""
            tables = files.read(opened, layout.signs, header_row, encoding, limits=LIMITS)
            opened.seek(0)
            sha256 = hashlib.file_digest(opened, "sha256").hexdigest()
        table, found = columns.choose(layout, tables, chosen)
        names = ("dates", "decimal_mark", "repeats", "add_collectors")
        options = rows.Options(type=given["usual_type"], **{name: given[name] for name in names})
        digest = runs.digest_of(sha256, table, found, options)
        plan = partial(previews.of, table, found, options, progress=self._progress)
        planned = plan(now=timezone.now()) if preview else self._import(plan, Path(file).name, digest)
        self.say_how_it_was_read(tables, table, found)
        self._report(
            planned, ["wrong", "edited", "repeated", "skipped"] if preview else ["edited", "skipped"]
        )
        planned.require_clear()

    def _import(self, plan: Callable[..., Preview], name: str, digest: str) -> Preview:
        with locks.exclusive(runs.TURN):
            while True:
                planned = plan(now=timezone.now())
                with suppress(runs.Overtaken):  # One of its new collectors was added meanwhile.
                    runs.run(planned, name, digest, now=timezone.now(), progress=self._progress)
                    return planned

    def _progress(self, doing: str, done: int, total: int) -> None:
        self.progress(f"{doing} {done:,} of {total:,}")

    def _report(self, planned: Preview, kinds: list[str]) -> None:
        for kind in kinds:
            for number, text in planned.notes[kind]:
                self.stdout.write(storable(f"Row {number}, {kind}: {text}"))
        if planned.newcomers:
            self.stdout.write(
                f"New collectors, disabled: {', '.join(each.username for each in planned.newcomers)}"
            )
        if caution := planned.caution():
            self.stdout.write(caution)
        for each in planned.by_month():
            amount = f"{quantities.plain(each.quantity)} {each.type.unit}"
            self.stdout.write(f"{each.type.code} {each.month:%Y-%m}: {each.count} rows, {amount}")
        if planned.counts["repeated"] and planned.options.repeats != "keep":
            note = "The monthly totals leave out the repeated rows, which the sheet's own sums include."
            self.stderr.write(note, style_func=str)
        self.stdout.write(planned.summary())
