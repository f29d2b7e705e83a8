from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from records.catalog import edits, forms
from records.history.events import Act
from records.management.base import SiteCommand
from records.management.refusals import naming_fields
from records.models import Type


class Command(SiteCommand):
    help = "Add something to collect."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("code")
        parser.add_argument("--name", required=True)
        parser.add_argument("--unit", required=True)
        parser.add_argument("--decimals", type=int, required=True, choices=range(4))
        parser.add_argument(
            "--place", action="store_const", const="on", default="", help="phones attach where they are"
        )
        parser.add_argument("--photo", choices=["optional", "required"], default="", help="ask for a photo")
        parser.add_argument(
            "--handover",
            choices=Type.Handover.values,
            default=Type.Handover.NOTED,
            help="whether a handover's differences are noted or owed, or there is none",
        )

    def handle(self, **options: Any) -> None:
        with naming_fields():
            type = edits.save_type(
                None,
                options | {"handover": forms.as_sent(options["handover"])},
                act=Act(None, timezone.now()),
            )
        self.stdout.write(f"Added {type}.")
