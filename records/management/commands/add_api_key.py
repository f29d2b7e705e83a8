from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from accounts import api_keys
from accounts.models import User
from records.history.events import Act
from records.management.base import SiteCommand
from records.site import credentials
from records.values.text import storable


class Command(SiteCommand):
    help = "Make an API key with this user's rights, and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", type=storable)
        parser.add_argument("--name", default="Command line", help="what will use it")

    def handle(self, *, username: str, name: str, **options: Any) -> None:
        if not (user := User.objects.named(username).first()):
            raise CommandError(f"There is no user named {username}.")
        secret = api_keys.new_secret()
        credentials.add_key({"user": user.id, "name": name}, secret=secret, act=Act(None, timezone.now()))
        self.stdout.write(secret)
