from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from records.catalog import edits
from records.history.events import Act
from records.management.base import SiteCommand
from records.values.text import tidy


class Command(SiteCommand):
    help = "Add something to collect."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("code", type=tidy)
        parser.add_argument("--name", type=tidy, required=True)
        parser.add_argument("--unit", type=tidy, required=True)
        parser.add_argument("--decimals", type=int, required=True, choices=range(4))

    def handle(self, *, code: str, name: str, unit: str, decimals: int, **options: Any) -> None:
        typed = {"code": code, "name": name, "unit": unit, "decimals": str(decimals)}
        edits.save_type(None, typed, act=Act(None, timezone.now()))
        self.stdout.write(f"Added {name}.")
