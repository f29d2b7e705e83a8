import csv
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from records.catalog import field_edits
from records.history.events import Act
from records.management.base import SiteCommand
from records.management.refusals import known_type, naming_fields
from records.values import own_fields
from records.values.fields import OWN


class Command(SiteCommand):
    help = "Give a type a field of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("type", help="the type's code")
        parser.add_argument("code", help="like fat; it is permanent")
        parser.add_argument("--name", required=True)
        parser.add_argument("--kind", required=True, choices=own_fields.KINDS)
        parser.add_argument("--decimals", type=int, choices=range(4), help="of a number; 0 if not given")
        parser.add_argument("--choices", metavar="A,B", help='of a choice; put one with a comma in "quotes"')
        parser.add_argument("--required", action="store_true")

    def handle(self, *, kind: str, decimals: int | None, choices: str | None, **options: Any) -> None:
        type = known_type(options["type"])
        if decimals is not None and kind != "number":
            raise CommandError("Only a number has --decimals.")
        if choices is not None and kind != "choice":
            raise CommandError("Only a choice has --choices.")
        rows = csv.reader((choices or "").splitlines(), skipinitialspace=True)
        typed = options | {"decimals": decimals or 0, "choices": "\n".join(map("\n".join, rows))}
        with naming_fields():
            field = field_edits.save(type.id, typed, kind=kind, act=Act(None, timezone.now()))
        self.stdout.write(f"Added {field.name} to {type}, as {OWN}{field.code}.")
