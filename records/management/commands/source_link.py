from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from records.catalog import search
from records.management.base import SiteCommand
from records.site import source_links


class Command(SiteCommand):
    help = "Print the link to a source's private page. Whoever has it can read that source's records."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("code", help="the source's code")

    def handle(self, *, code: str, **options: Any) -> None:
        if len(found := search.by_code(code)) != 1:
            raise CommandError(f"No source has the code {code!r}.")
        if not source_links.is_public():
            self.stderr.write("No phone can open this until COUNTERFOIL_URL is a public address.")
        self.stdout.write((settings.SITE_URL or "http://127.0.0.1:8000") + source_links.paths(found)[0])
