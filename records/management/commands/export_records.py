from typing import Any

from records.management.base import SiteCommand
from records.models import Record
from records.reports import exports


class Command(SiteCommand):
    help = "Write the live records as CSV on standard output."

    def handle(self, **options: Any) -> None:
        self.write_csv(exports.records(Record.objects.live()))
