import socket
import sys
from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from counterfoil import processes
from records.management.base import SiteCommand
from records.site import demo, links


class Command(SiteCommand):
    help = "Migrate, then run the web server and the background worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False  # cli.py looks for the whole word --demo.
        parser.add_argument("--bind", default="127.0.0.1:8000", help="address:port (default: %(default)s)")
        parser.add_argument("--workers", type=int, default=2, help="web processes (default: %(default)s)")
        parser.add_argument("--no-worker", action="store_true", help="when `worker` runs elsewhere")
        parser.add_argument("--demo", action="store_true", help="serve generated data, apart from real data")

    def handle(self, *, bind: str, workers: int, no_worker: bool, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        _check_free(bind)
        if settings.DEMO:
            self.stdout.write("Demo site: every person and collection in it is generated.")
            for user, password in demo.prepare(now=timezone.now()):
                self.stdout.write(f"  {user.role:<10} {user.username:<10} {password}")
        address = settings.SITE_URL or f"http://{bind.replace('0.0.0.0', '127.0.0.1')}"
        self.stdout.write(f"Data: {settings.DATA_DIR}\nOpen {address}/")
        if links.unclaimed():
            link = reverse("link", args=[links.first_run(now=timezone.now())])
            self.stdout.write(
                f"Make the first admin with this link, which works once, within a day:\n{address}{link}"
            )
        self.stdout.flush()
        connection.close()
        sys.exit(processes.supervise(bind=bind, workers=workers, with_worker=not no_worker))


def _check_free(bind: str) -> None:
    try:
        address = urlsplit(f"//{bind}")
        if not (address.hostname and address.port):
            raise ValueError
        family = socket.AF_INET6 if ":" in address.hostname else socket.AF_INET
        socket.create_server((address.hostname, address.port), family=family).close()
    except ValueError:
        raise CommandError("--bind must be an address and a port, like 127.0.0.1:8000.") from None
    except OSError as error:
        raise CommandError(
            f"Cannot listen on {bind}: {error.strerror}. Choose another with --bind."
        ) from None
