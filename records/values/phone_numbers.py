"""A phone number as people and spreadsheets write it."""

import re
import unicodedata

import phonenumbers
from django.utils.translation import gettext as _

from records.values import locales

COUNTRIES = phonenumbers.SUPPORTED_REGIONS
SHORTEST_ABROAD = 11  # Digits. With fewer and no +, a mistyped local number could pass for another country's.


def read(typed: str, country: str) -> str:
    """In E.164. ValueError says why not."""
    # One that is copied from a chat has invisible marks, and one from a program's table may end in .0.
    text = "".join(char for char in typed if unicodedata.category(char) != "Cf")
    text = re.sub(r"(?<=\d{7})[.,]0$", "", unicodedata.normalize("NFKC", text)).strip("' ")
    # The library would dial letters, and drop an extension.
    if len(text) > 40 or not re.fullmatch(r"\(?\+?[\d ()./‐-―-]+", text):
        raise ValueError(_("%(text)s is not one phone number.") % {"text": typed[:40]})
    digits, has_plus = phonenumbers.normalize_digits_only(text), "+" in text
    for reading in [text] if has_plus else _readings(digits):
        if number := _valid(reading, country):
            return number
    if has_plus:
        problem = _("%(text)s is not a phone number. Check its digits.")
    elif country:
        problem = _("%(text)s is not a phone number in %(country)s. Start a foreign one with +.")
    else:
        problem = _("%(text)s needs a country. Start it with + and its code, or set the country under Site.")
    raise ValueError(problem % {"text": typed[:40], "country": country and country_name(country)})


def _readings(digits: str) -> list[str]:
    """As it is, and then with the 0 or the + that a spreadsheet may have taken."""
    abroad = digits.removeprefix("00")
    return [digits, f"0{digits}", *([f"+{abroad}"] if len(abroad) >= SHORTEST_ABROAD else [])]


def _valid(text: str, country: str) -> str:
    try:
        number = phonenumbers.parse(text, country or None)
    except phonenumbers.NumberParseException:
        return ""
    valid = phonenumbers.is_valid_number(number)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if valid else ""


def country_name(country: str) -> str:
    return str(locales.current().territories.get(country, country))
