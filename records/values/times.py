"""Typed times and the site's days."""

import functools
from datetime import UTC, date, datetime, time, timedelta

import babel.dates
from django.utils import timezone

from records.values import locales

AHEAD = timedelta(hours=1)


def parse(typed: str) -> datetime | None:
    try:
        when = datetime.fromisoformat(typed)
    except ValueError:
        return None
    # Outside these years it is a slip of the finger, and changing zone could overflow.
    return when if 1900 <= when.year < 9999 else None


def normal_form(typed: str) -> str:
    """The same text for the same time. The site's zone can change, so it is not applied."""
    if not (when := parse(typed)):
        return typed
    return (when.astimezone(UTC) if when.tzinfo else when).isoformat()


def read(typed: str) -> datetime | None:
    if not (when := parse(typed)):
        return None
    # An hour that comes twice, as daylight saving ends, is taken as its first passing.
    return (when if when.tzinfo else timezone.make_aware(when)).astimezone(UTC)


def iso(when: datetime) -> str:
    return when.astimezone(timezone.get_default_timezone()).isoformat()


def milliseconds(when: datetime) -> int:
    """As a phone counts time."""
    return int(when.timestamp() * 1000)


def start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def end_of(day: date) -> datetime:
    """The first moment after the day."""
    return start_of(day + timedelta(days=1))


def editable(when: datetime) -> str:
    return timezone.localtime(when).strftime("%Y-%m-%dT%H:%M")


def day(when: date, skeleton: str = "yMMMd") -> str:
    return _day(
        timezone.localdate(when) if isinstance(when, datetime) else when, skeleton, str(locales.current())
    )


@functools.lru_cache(4096)
def _day(day: date, skeleton: str, locale: str) -> str:
    return babel.dates.format_skeleton(skeleton, datetime.combine(day, time(12)), locale=locale)


def moment(when: datetime | None, seconds: bool = False) -> str:
    if not when:
        return ""
    local = timezone.localtime(when)
    if local.time() == time.min and not seconds:  # Only the day was given, as on most paper slips.
        return day(local.date())
    return f"{day(local.date())}, {local.time().isoformat('seconds' if seconds else 'minutes')}"
