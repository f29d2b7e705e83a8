import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError, call_command
from django.utils import timezone

from records.management.base import SiteCommand
from records.site import restores
from records.values import times


class Command(SiteCommand):
    help = "Replace all data with a backup, then verify it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--no-input", action="store_true", help="do not ask first")
        parser.add_argument("--no-copy", action="store_true", help="keep no copy of what is replaced")

    def prepare(self) -> None:
        """The database that is about to be replaced needs no migrating, and may not bear it."""

    def handle(self, *, file: Path, no_input: bool, **options: Any) -> None:
        if not no_input:
            self.stdout.write(
                f"This replaces all of the site's data with {file}. Type yes to go on: ", ending=""
            )
            self.stdout.flush()
            if sys.stdin.readline().strip().lower() != "yes":
                raise CommandError("Nothing was restored. Answer yes, or pass --no-input.")
        lost, kept = restores.restore(file, now=timezone.now(), keep=not options["no_copy"])
        self.stdout.write(
            f"Restored. Changes since {times.iso(lost.lost_from)} are gone, but for what phones send again."
        )
        if kept:
            self.stdout.write(f"What was replaced is in {kept}.")
        call_command("verify", stdout=self.stdout)
