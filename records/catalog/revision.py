"""The catalog's version, which tells a phone to ask what is new, and the lock that set-up changes share."""

import hashlib
import secrets

from records.db import sql
from records.history import events
from records.history.events import Act
from records.models import Catalog

_STATE = """SELECT (SELECT coalesce(max(version), 0) FROM records_catalog),
    (SELECT max(revision) FROM records_source), (SELECT count(*) FROM records_restoration)"""


def lock() -> None:
    """Set-up changes are rare, so they simply take turns."""
    Catalog.objects.select_for_update().get_or_create(id=Catalog.ONLY)


def changed(what: str, summary: str, act: Act) -> None:
    """Every change to types or sources ends here."""
    # Random, since a count would repeat itself after a restore.
    Catalog.objects.update_or_create(id=Catalog.ONLY, defaults={"version": secrets.randbits(50)})
    events.of_setup(what, summary, act).save()


def current() -> int:
    """It also differs after each part of a long change to sources, and after a restore."""
    [state] = sql.run(_STATE, [])
    return int(hashlib.sha256(repr(state).encode()).hexdigest()[:12], 16)  # Small enough for JavaScript.
