from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from records.history.events import Act
from records.management.base import SiteCommand
from records.management.refusals import known_type
from records.pay import currency, rates


class Command(SiteCommand):
    help = "Say what a unit of a type is worth from a date on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("type", help="the type's code")
        parser.add_argument("amount", help="in the site's currency; negative for a deduction")
        parser.add_argument("--from", dest="since", required=True, metavar="DATE")
        parser.add_argument("--when", default="", help="a band, like 'fat>=4' or grade=B")

    def handle(self, **options: Any) -> None:
        type = known_type(options["type"])
        rate = rates.save(type, options, act=Act(None, timezone.now()))
        money, when = currency.current(), rates.condition(rate, type)
        worth = f"{money.rate(rate.amount)} {money.code} per {type.unit}"
        self.stdout.write(f"{type} is worth {worth} from {rate.since}{when and f' when {when}'}.")
