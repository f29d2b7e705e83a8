from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from records import integrations
from records.events import Act
from records.management.base import SiteCommand


class Command(SiteCommand):
    help = "Send every event from now on to this address, and print the secret that signs them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url")

    def handle(self, *, url: str, **options: Any) -> None:
        secret = integrations.new_webhook_secret()
        integrations.add_endpoint(url, secret=secret, act=Act(None, timezone.now()))
        self.stdout.write(secret)
