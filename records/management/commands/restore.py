import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError, call_command

from records.management.base import SiteCommand
from records.site import backups, restores


class Command(SiteCommand):
    help = "Replace all data with a backup, then verify it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--no-input", action="store_true", help="do not ask first")
        parser.add_argument("--no-copy", action="store_true", help="keep no copy of what is replaced")

    def prepare(self) -> None:
        """Nothing is touched until the person has said yes, and the file has been checked."""

    def handle(self, *, file: Path, no_input: bool, **options: Any) -> None:
        confirm = (lambda: None) if no_input else (lambda: self._ask(file))
        self._tell(restores.restore(file, keep=not options["no_copy"], confirm=confirm))
        call_command("verify", stdout=self.stdout)

    def _ask(self, file: Path) -> None:
        self.stdout.write(
            f"This replaces all the data in {backups.database()} with {file}. Type yes to go on: ", ending=""
        )
        self.stdout.flush()
        if sys.stdin.readline().strip().lower() != "yes":
            raise CommandError("Nothing was restored. Answer yes, or pass --no-input.")

    def _tell(self, report: restores.Report) -> None:
        self.stdout.write(f"Restored {backups.database()}.")
        self.stdout.write(f"Changes since {report.since} are gone, but for what phones send again.")
        if report.doubt:
            self.stdout.write(f"What was lost cannot be counted: {report.doubt}.")
        else:
            lost, changed = report.records["lost"], report.records["changed"]
            self.stdout.write(f"Records lost: {lost:,}. Records put back as they were then: {changed:,}.")
        if report.access_in_doubt:
            self.stdout.write("Someone who was shut out may be back in. An admin must review access.")
        else:
            self.stdout.write("People, passwords, sign-ins and API keys are as they were just now.")
        if report.kept:
            self.stdout.write(f"What was replaced is in {report.kept}.")
