from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from records.history.events import Act
from records.management.base import SiteCommand
from records.outbox import endpoints


class Command(SiteCommand):
    help = "Send every event from now on to this address, and print the secret that signs them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url")

    def handle(self, *, url: str, **options: Any) -> None:
        secret = endpoints.new_webhook_secret()
        endpoints.add({"url": url}, secret=secret, act=Act(None, timezone.now()))
        self.stdout.write(secret)
