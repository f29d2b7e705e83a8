"""A source's phone number, account and coordinates, read alike from its page and from a file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext as _

from records.models import Preference, Source
from records.values import coordinates, phone_numbers, regions
from records.values.text import text_problem

PLACE = ("latitude", "longitude")
NAMES = ("phone", "account", *PLACE)
LONGEST_ACCOUNT = 64
KEPT_DIGITS = 15  # A spreadsheet turns the rest of a number's into zeros.
ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+\d+")


def guessed_country() -> str:
    country = regions.country(settings.TIME_ZONE, settings.SITE_LOCALE)
    return country if country in phone_numbers.COUNTRIES else ""


def _country() -> str:
    chosen = Preference.objects.filter(name="country").first()
    return chosen.value if chosen else guessed_country()


def are_in_use() -> bool:
    return Source.objects.filter(~Q(phone="") | ~Q(account="") | Q(latitude__isnull=False)).exists()


def as_typed(source: Source) -> dict[str, str]:
    place = {name: coordinates.plain(getattr(source, name)) for name in PLACE}
    return {"phone": source.phone, "account": source.account, **place}


@dataclass(frozen=True)
class Reader:
    """It asks the database once, however many rows it reads."""

    country: str = field(default_factory=_country)

    def read(self, typed: Mapping[str, str], source: Source) -> tuple[dict[str, Any], dict[str, str]]:
        """The values of those that are given, and the problems. What the source has already always passes."""
        values: dict[str, Any] = {}
        problems = {}
        for name, read in (("phone", self._phone), ("account", _account)):
            if name in typed and typed[name] != getattr(source, name):
                try:
                    values[name] = typed[name] and read(typed[name])
                except ValueError as error:
                    problems[name] = str(error)
        if typed.keys() >= set(PLACE):
            try:
                point = _place(typed["latitude"], typed["longitude"], source)
                values.update(zip(PLACE, point or (None, None), strict=True))
            except coordinates.Wrong as error:
                problems[error.name] = str(error)
        return values, problems

    def _phone(self, text: str) -> str:
        if ROUNDED.fullmatch(text):
            raise ValueError(_rounded(text))
        return phone_numbers.read(text, self.country)


def _account(text: str) -> str:
    if ROUNDED.fullmatch(text):
        raise ValueError(_rounded(text))
    if problem := text_problem(text, LONGEST_ACCOUNT):
        raise ValueError(str(problem))
    return " ".join(text.split())


def _rounded(text: str) -> str:
    return _("%(text)s was rounded by a spreadsheet. Make its column text, and type it again.") % {
        "text": text[:40]
    }


def is_spoiled(account: str, *, copy: str) -> bool:
    """Whether the copy is what a spreadsheet makes of the account, by taking it for a number."""
    digits = account.removeprefix("+").lstrip("0")
    as_number = digits[:KEPT_DIGITS].ljust(len(digits), "0")
    return digits.isdecimal() and copy != account and copy in (digits, as_number)


def _place(latitude: str, longitude: str, source: Source) -> coordinates.Point | None:
    point = coordinates.read(latitude, longitude)
    city = regions.cities().get(settings.TIME_ZONE)
    if city and point != (source.latitude, source.longitude):
        return coordinates.read(latitude, longitude, near=(city.latitude, city.longitude))
    return point
