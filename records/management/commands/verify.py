from typing import Any

from django.core.management import CommandError

from records.management.base import SiteCommand
from records.site import consistency

OVER_THE_LINE = "\r\x1b[K"


class Command(SiteCommand):
    help = "Check that tokens, records, disputes and events agree, and that the database has its triggers."

    def handle(self, **options: Any) -> None:
        found = 0
        for problem in consistency.problems(self._checked):
            self._show("")
            self.stdout.write(problem)
            found += 1
        self._show("")
        if found:
            raise CommandError(f"Problems found: {found}.")
        self.stdout.write("Everything agrees.")

    def _checked(self, what: str, done: int, total: int) -> None:
        self._show(f"Checked {done:,} of {total:,} {what}")

    def _show(self, text: str) -> None:
        """Only on a terminal, so that cron mails nothing but problems."""
        if self.stderr.isatty():
            self.stderr.write(OVER_THE_LINE + text, style_func=str, ending="")
            self.stderr.flush()
