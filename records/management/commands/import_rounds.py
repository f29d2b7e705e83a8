from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from records.history.events import Act
from records.imports import files, round_import, round_plans, round_rows
from records.management.imports import ImportCommand
from records.models import Job
from records.values import hours
from records.values.text import storable


class Command(ImportCommand):
    help = "Add or replace rounds, matched by name, from CSV, xlsx, xls or ods. A row is a stop, in order."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_reading_arguments(parser, round_plans.LAYOUT.headings)

    def handle(self, *, file: str, preview: bool, **options: Any) -> None:
        how = options["header_row"], options["encoding"] or ""
        with open(file, "rb") as opened:
            data = opened.read(round_rows.LIMITS.megabytes * 2**20 + 1)
        tables = files.read(data, round_plans.LAYOUT.signs, *how, limits=round_rows.LIMITS)
        table, columns = round_plans.choose(tables, options)

        def progress(job: Job) -> None:
            self.progress(f"Wrote {job.done:,} of {job.total:,} rounds")

        try:
            if preview:
                plan = self._previewed(round_plans.plan(table, columns))
            else:
                plan = round_import.apply(table, columns, Act(None, timezone.now()), progress)
        except round_import.Wrong as wrong:
            if len(wrong.problems) > 1:  # The failure's own line has only the first.
                self.stderr.write(storable("\n".join(wrong.problems)), style_func=str)
            raise
        self.say_how_it_was_read(tables, table, columns)
        self.stdout.write(plan.summary())

    def _previewed(self, plan: round_plans.Plan) -> round_plans.Plan:
        if plan.problems:
            raise round_import.Wrong(plan)
        for entry in (entry for entry in plan.entries if entry.kind != "unchanged"):
            draft = entry.draft
            self.stdout.write(
                f"Row {entry.row}, {entry.kind}: {draft.name}, {draft.collector.username}, "
                f"{draft.type.code}, {hours.weekdays_written(draft.weekdays)}, "
                f"{hours.clock(draft.opens)}-{hours.clock(draft.closes)}, stops: {len(draft.stops)}"
            )
            for change in entry.changes:
                self.stdout.write(f"  {change.label}: {change.before or '-'} -> {change.now or '-'}")
        return plan
