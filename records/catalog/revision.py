"""The catalog's version, by which a phone knows to fetch it again, and the lock that set-up changes share."""

import secrets

from records.db import sql
from records.history import events
from records.history.events import Act
from records.models import Catalog


def lock() -> None:
    """Set-up changes are rare, so they simply take turns."""
    Catalog.objects.select_for_update().get_or_create(id=Catalog.ONLY)


def changed(what: str, summary: str, act: Act) -> None:
    """Every change to types or sources ends here."""
    # Random, since a count would repeat itself after a restore.
    Catalog.objects.update_or_create(id=Catalog.ONLY, defaults={"version": secrets.randbits(50)})
    events.of_setup(what, summary, act).save()


def current() -> int:
    return next((version for (version,) in sql.run("SELECT version FROM records_catalog", [])), 0)
