from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from records.management.base import day
from records.management.exports import ExportCommand
from records.reports import missed
from records.sheets.writer import Export


class Command(ExportCommand):
    help = "Write the stops that have no record and nothing held, so far that day, on standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--day", type=day, metavar="DATE", help="as 2026-03-31; today if it is left out")

    def export(self, options: dict[str, Any]) -> Export:
        now = timezone.now()
        return missed.export(options["day"] or timezone.localdate(now), now=now)
