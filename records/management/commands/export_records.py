from typing import Any

from records import exports
from records.management.base import SiteCommand
from records.models import Record


class Command(SiteCommand):
    help = "Write the live records as CSV on standard output."

    def handle(self, **options: Any) -> None:
        self.write_csv(exports.records(Record.objects.live()))
