from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from records.catalog import edits
from records.guard.answers import Invalid
from records.history.events import Act
from records.management.base import SiteCommand


class Command(SiteCommand):
    help = "Add something to collect."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("code")
        parser.add_argument("--name", required=True)
        parser.add_argument("--unit", required=True)
        parser.add_argument("--decimals", type=int, required=True, choices=range(4))

    def handle(self, **options: Any) -> None:
        try:
            type = edits.save_type(None, options, act=Act(None, timezone.now()))
        except Invalid as invalid:
            raise CommandError(" ".join(f"{name}: {text}" for name, text in invalid.errors.items())) from None
        self.stdout.write(f"Added {type}.")
