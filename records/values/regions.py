"""Time zones and locales. The settings use this too, so it must not read them."""

import functools
import hashlib
import zoneinfo
from pathlib import Path

import babel

SYSTEM_ZONES = Path("/usr/share/zoneinfo")


def zone(name: str) -> str:
    """Its name, or nothing if there is no such zone."""
    try:
        return zoneinfo.ZoneInfo(name).key
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return ""


def on_this_machine(name: str) -> bool:
    """Django will not start in a zone that the system's own list lacks, as Debian 13's does Asia/Calcutta."""
    return not SYSTEM_ZONES.exists() or (SYSTEM_ZONES / name).exists()


def zones() -> list[str]:
    """Those that may be chosen."""
    return [name for name in _known_to_python() if on_this_machine(name)]


@functools.cache
def _known_to_python() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def locale(name: str) -> str:
    """Its name as Babel writes it, or nothing if there is no such locale."""
    try:
        return str(babel.Locale.parse(name.replace("-", "_")))
    except (babel.UnknownLocaleError, ValueError):
        return ""


def release(build: str, zone: str, locale: str) -> str:
    """A phone keeps the zone and the locale with its pages, and fetches them all again when this changes."""
    return hashlib.sha256(f"{build} {zone} {locale}".encode()).hexdigest()[:12]
