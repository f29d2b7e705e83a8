from typing import Any

from counterfoil import processes
from records import worker
from records.management.base import SiteCommand


class Command(SiteCommand):
    help = "Run the background worker alone."

    def handle(self, **options: Any) -> None:
        worker.run(processes.stop_signal())
