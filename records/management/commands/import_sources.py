import csv
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from records import importing
from records.events import Act
from records.management.base import SiteCommand


class Command(SiteCommand):
    help = (
        "Add or update sources from a CSV file with the columns code, name, and optionally area and active."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")

    def handle(self, *, file: str, **options: Any) -> None:
        try:
            with open(file, encoding="utf-8-sig", newline="") as lines:
                counts = importing.import_sources(lines, act=Act(None, timezone.now()))
        except (OSError, UnicodeError, csv.Error) as error:
            raise CommandError(f"Cannot read {file}: {error}") from None
        self.stdout.write(", ".join(f"{count} {name}" for name, count in counts.items()))
