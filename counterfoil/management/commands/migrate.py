from contextlib import nullcontext
from typing import Any

from django.core.management.commands import migrate

from records.db import locks


class Command(migrate.Command):
    """Django's own, but one at a time, since several nodes may start at once."""

    def handle(self, *args: Any, **options: Any) -> None:
        only_looks = options["check_unapplied"] or options["plan"]
        with nullcontext() if only_looks else locks.exclusive("migrate"):
            super().handle(*args, **options)
