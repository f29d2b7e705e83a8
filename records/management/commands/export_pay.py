from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from records.management.base import day
from records.management.exports import ExportCommand
from records.models import Period
from records.pay import closings, losses
from records.reports import pay_exports
from records.sheets.writer import Export


class Command(ExportCommand):
    help = "Write a closed period's payment list on standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--through", required=True, type=day, metavar="DATE", help="the period's last day"
        )

    def export(self, options: dict[str, Any]) -> Export:
        if not (period := closings.closed_through(options["through"], None)):
            last = Period.objects.last()
            hint = f"The last one ends on {last.through}." if last else "None is closed yet."
            raise CommandError(f"No closed period ends on {options['through']}. {hint}")
        closings.finish_writing(self.progress)
        for warning in losses.warnings(period):
            self.stderr.write(warning)
        return pay_exports.payments(period)
