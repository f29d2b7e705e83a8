"""The two sides of a restore. The default connection has the backup, and these read what it replaces."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from django.db import connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model, QuerySet

from records.site import backups

M = TypeVar("M", bound=Model)

PRESENT = "present"
Migrations = set[tuple[str, str]]  # Each one's app and name.


@contextmanager
def connected(alias: str, database: dict[str, Any]) -> Iterator[Any]:
    connections.settings[alias] = connections.configure_settings({"default": dict(database)})["default"]
    try:
        yield connections[alias]
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def present(model: type[M]) -> QuerySet[M]:
    return model._base_manager.using(PRESENT)


def carry(row: Model) -> None:
    """Add a row to the backup, under the same id if that is free: sign-ins and open pages name it."""
    if type(row)._base_manager.filter(pk=row.pk).exists():
        row.pk = None
    row.save(using="default", force_insert=True)


def check_release(applied: Migrations, path: Path) -> None:
    if ("records", "0001_initial") not in applied:
        raise backups.refusal(f"{path} is not a Counterfoil backup.")
    if applied - set(MigrationLoader(None).disk_migrations):
        raise backups.refusal(f"{path} is from a newer Counterfoil. Upgrade first.")
