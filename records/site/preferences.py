"""The time zone and the locale, for a site whose admin has no terminal.

They are kept in a file beside the data, and `serve` reloads when it changes. The environment comes first.
"""

import json
import os
import tempfile
import zoneinfo

import babel
from django.conf import settings
from django.utils.translation import gettext as _

from records.catalog import revision
from records.db import transactions
from records.guard.answers import Invalid
from records.history import events
from records.history.events import Act
from records.models import Event

NAMES = {"time_zone": "COUNTERFOIL_TIME_ZONE", "locale": "COUNTERFOIL_LOCALE"}


def zones() -> set[str]:
    return zoneinfo.available_timezones() - {"localtime", "Factory"}


def fixed() -> set[str]:
    return {name for name, variable in NAMES.items() if os.environ.get(variable)}


def _stored() -> dict[str, str]:
    return dict(json.loads(settings.PREFERENCES.read_text())) if settings.PREFERENCES.exists() else {}


def current() -> dict[str, str]:
    """What is in force, or is about to be."""
    stored = {name: value for name, value in _stored().items() if name not in fixed()}
    return {"time_zone": settings.TIME_ZONE, "locale": settings.SITE_LOCALE} | stored


def save(chosen: dict[str, str], act: Act) -> None:
    chosen = {name: value for name, value in chosen.items() if name not in fixed()}
    if chosen.get("time_zone", "UTC") not in zones():
        raise Invalid({"time_zone": _("Choose a zone from the list.")})
    try:
        babel.Locale.parse(chosen.get("locale", "en").replace("-", "_"))
    except (babel.UnknownLocaleError, ValueError):
        raise Invalid({"locale": _("Type a locale like en, en_KE, fr or sw.")}) from None
    with transactions.bounded():
        revision.lock()
        if chosen != _stored():
            events.of_setup(
                "site", f"Set the site to {', '.join(chosen.values())}", act, preferences=chosen
            ).save()
            _write(chosen)


def recall() -> None:
    """After a restore: a backup has them in its history."""
    if last := Event.objects.filter(routine=False, type="setup.site").order_by("id").last():
        _write(last.data["preferences"])


def _write(chosen: dict[str, str]) -> None:
    with tempfile.NamedTemporaryFile("w", dir=settings.DATA_DIR, delete=False) as draft:
        json.dump(chosen, draft)
        draft.flush()
        os.fsync(draft.fileno())
    os.replace(draft.name, settings.PREFERENCES)
