from typing import Any

from records.management.base import SiteCommand
from records.models import Dispute
from records.reports import exports


class Command(SiteCommand):
    help = "Write the disputes as CSV on standard output."

    def handle(self, **options: Any) -> None:
        self.write_csv(exports.disputes(Dispute.objects.all()))
