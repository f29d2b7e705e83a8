import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from records.history.events import Act
from records.management.base import SiteCommand, migrate
from records.site import backups


class Command(SiteCommand):
    help = "Write a consistent copy of the database to a file. The server can go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def prepare(self) -> None:
        """A copy made before an upgrade must open in the release that it came from."""
        migrate(only_if_new=True)

    def handle(self, *, file: Path, **options: Any) -> None:
        began = time.monotonic()

        def heed() -> None:  # Neither database says how much is left.
            self.progress(f"Copying, for {time.monotonic() - began:.0f} s so far")

        backups.back_up(file, Act(None, timezone.now()), heed)
        self.stdout.write(f"Copied {backups.database()} to {file}.")
