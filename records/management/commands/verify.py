from typing import Any

from django.core.management import CommandError

from records.management.base import SiteCommand
from records.site import consistency


class Command(SiteCommand):
    help = "Check that tokens, records, disputes and events agree, and that the database has its triggers."
    reads_many_rows = True

    def handle(self, **options: Any) -> None:
        found = 0
        for problem in consistency.problems(self.progress):
            self.stdout.write(problem)
            found += 1
        if found:
            raise CommandError(f"Problems found: {found}.")
        self.stdout.write("Everything agrees.")
