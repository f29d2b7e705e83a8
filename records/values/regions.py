"""Time zones, locales and countries. The settings use this too, so it must not read them."""

import functools
import hashlib
import re
import zoneinfo
from datetime import UTC, datetime, timedelta
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import babel
import babel.numbers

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


def release(build: str, *preferences: str) -> str:
    """A phone keeps the site's preferences with its pages, and fetches them all again when this changes."""
    return hashlib.sha256("\n".join([build, *preferences]).rstrip().encode()).hexdigest()[:12]


class City(NamedTuple):
    """The one that a time zone is named after."""

    country: str
    latitude: float
    longitude: float


@functools.cache
def cities() -> dict[str, City]:
    """By zone, to the nearest degree or so. UTC has none."""
    table = (resources.files("tzdata.zoneinfo") / "zone.tab").read_text("utf-8")
    rows = re.findall(r"^([A-Z]{2})\t([-+]\d\d)\d+([-+]\d\d\d)\d+\t(\S+)", table, re.MULTILINE)
    return {name: City(country, float(north), float(east)) for country, north, east, name in rows}


def country(zone: str, locale: str) -> str:
    """Where a site probably is, or nothing.

    The locale's country is believed if it keeps the same time: en_UG in Nairobi's zone, but not en_GB.
    """
    named = babel.Locale.parse(locale).territory or ""
    if zone not in cities():
        return named
    its_zones = (name for name, city in cities().items() if city.country == named)
    return named if _offsets(zone) in map(_offsets, its_zones) else cities()[zone].country


def _offsets(zone: str) -> list[timedelta | None]:
    """In winter and in summer."""
    year = datetime.now(UTC).year
    return [datetime(year, month, 1, tzinfo=zoneinfo.ZoneInfo(zone)).utcoffset() for month in (1, 7)]


def currency(typed: str) -> str:
    """Its code, or nothing unless ISO 4217 has it."""
    return typed.upper() if babel.numbers.is_currency(typed.upper()) else ""
