from typing import Any

from records import exports
from records.management.base import SiteCommand


class Command(SiteCommand):
    help = "Write the disputes as CSV on standard output."

    def handle(self, **options: Any) -> None:
        self.stdout.ending = ""
        exports.write_disputes(self.stdout)
