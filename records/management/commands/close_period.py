from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from records.guard.answers import Invalid
from records.history.events import Act
from records.management.base import SiteCommand, day
from records.pay import closings, losses
from records.values.text import tidy


class Command(SiteCommand):
    help = "Freeze the records through a day, and what each source is to be paid for them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--through", required=True, type=day, metavar="DATE")
        parser.add_argument("--since", type=day, metavar="DATE", help="the first period's first day")
        parser.add_argument("--reason", default="", help="needed if anything could still change the figures")

    def handle(self, *, through: date, since: date | None, reason: str, **options: Any) -> None:
        try:
            period, new = closings.close_now(
                through, since, Act(None, timezone.now(), tidy(reason)), self.progress
            )
        except Invalid as refusal:
            option = "".join(f" (--{name})" for name in refusal.errors if name)
            raise CommandError(f"{refusal}{option}") from None
        for warning in losses.warnings(period):
            self.stderr.write(warning)
        pay = (
            f", {period.currency.exact(period.to_pay)} {period.currency_code} to pay"
            if period.currency_code
            else ""
        )
        self.stdout.write(
            f"{period.since} to {period.through} {'is now' if new else 'was already'} closed: "
            f"{period.records:,} records, {period.adjustments:,} adjustments{pay}."
        )
