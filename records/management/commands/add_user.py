import getpass
import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from accounts.models import Role
from records.history.events import Act
from records.management.base import SiteCommand
from records.site import people


class Command(SiteCommand):
    help = "Add people. The password comes from COUNTERFOIL_PASSWORD or a prompt."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("usernames", nargs="+", metavar="USERNAME")
        parser.add_argument("--role", required=True, choices=Role.values)

    def handle(self, *, usernames: list[str], role: str, **options: Any) -> None:
        password = os.environ.get("COUNTERFOIL_PASSWORD") or _ask()
        newcomers = [people.newcomer(username, role=role, password=password) for username in usernames]
        for user in people.add(newcomers, Act(None, timezone.now())):
            self.stdout.write(f"Added {user.username} as {role}.")


def _ask() -> str:
    if not sys.stdin.isatty():
        raise CommandError("There is no terminal to ask for a password. Set COUNTERFOIL_PASSWORD.")
    password = getpass.getpass()
    if not password or password != getpass.getpass("Again: "):
        raise CommandError("Type the same password twice.")
    return password
