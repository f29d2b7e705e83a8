"""Time zones and locales. The settings use this too, so it must not read them."""

import functools
import hashlib
import re
import zoneinfo
from importlib import resources
from pathlib import Path

import babel

SYSTEM_ZONES = Path("/usr/share/zoneinfo")


def zone(name: str) -> str:
    """Its present name, or nothing if there is no such zone. PostgreSQL's machine may lack a former name."""
    try:
        return zoneinfo.ZoneInfo(_renamed().get(name, name)).key
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return ""


@functools.cache
def _renamed() -> dict[str, str]:
    """Like Asia/Calcutta to Asia/Kolkata: the links that are no country's name for its zone."""
    data = resources.files("tzdata.zoneinfo")
    in_use = {"UTC", *(data / "zone.tab").read_text("utf-8").split()}
    links = re.findall(r"^L (\S+) (\S+)$", (data / "tzdata.zi").read_text("utf-8"), re.MULTILINE)
    return {former: present for present, former in links if former not in in_use}


def on_this_machine(name: str) -> bool:
    """Django will not start in a zone that the system's own list lacks, as Debian 13's does Asia/Calcutta."""
    return not SYSTEM_ZONES.exists() or (SYSTEM_ZONES / name).exists()


def zones() -> list[str]:
    """Those that may be chosen."""
    return [name for name in _known_to_python() if on_this_machine(name) and name not in _renamed()]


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
