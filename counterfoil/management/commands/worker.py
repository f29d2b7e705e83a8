from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from counterfoil import processes
from records.management.base import SiteCommand
from records.site import counters, preferences, worker


class Command(SiteCommand):
    help = "Run the background worker alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="only exit 1 unless one was heard from in the last minute"
        )

    def handle(self, *, check: bool, **options: Any) -> None:
        if not check:
            preferences.follow()
            worker.run(processes.stop_signal())
        elif counters.worker_is_silent(timezone.now()):
            raise CommandError("No worker has been heard from in the last minute.")
