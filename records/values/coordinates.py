"""A latitude and a longitude as people type them."""

import math
import re
import unicodedata
from decimal import Decimal

from django.utils.translation import gettext as _

Point = tuple[float, float]

_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"
_ANGLE = re.compile(
    rf"""
    (?P<before>[-+NSEW])? \s* (?P<degrees>(?:{_NUMBER})(?:E-\d\d?)?) \s* °?
    (?: \s* (?<![\d.,]) (?P<minutes>{_NUMBER}) \s* ['’′]?
        (?: \s* (?<![\d.,]) (?P<seconds>{_NUMBER}) \s* (?:["”]|['’′]{{2}})? )?
    )?
    \s* (?P<after>[NSEW])?
    """,
    re.VERBOSE,
)
# Between two in one box, as a map gives them. A comma alone divides only where the decimal mark is a dot.
_BETWEEN = (
    r"\s*;\s*",
    r",\s+",
    r"(?<=[NSns])\s+(?=\d)",
    r"(?<=\d),(?=-?\d+\.)",
    r"(?<=\d)\s+(?=-?\d+[.,]\d{3})",
)


class Wrong(ValueError):
    def __init__(self, name: str, text: str) -> None:
        super().__init__(text)
        self.name = name  # latitude or longitude.


def read(latitude: str, longitude: str, *, near: Point | None = None) -> Point | None:
    """Both or neither. `near` is roughly where the site is, which tells a pair that is swapped."""
    if latitude and longitude in ("", latitude):
        latitude, longitude = _as_pair(latitude) or (latitude, longitude)
    if not (latitude or longitude):
        return None
    if not (latitude and longitude):
        missing = "longitude" if latitude else "latitude"
        raise Wrong(missing, _("Give both the latitude and the longitude, or neither."))
    (north, side), (east, other_side) = _angle("latitude", latitude), _angle("longitude", longitude)
    if side in ("E", "W") or other_side in ("N", "S") or abs(east) <= 90 < abs(north) <= 180:
        raise Wrong("latitude", _("The latitude and the longitude look swapped."))
    if abs(north) > 90:
        raise Wrong("latitude", _("A latitude is from -90 to 90."))
    if abs(east) > 180:
        raise Wrong("longitude", _("A longitude is from -180 to 180."))
    if not (north or east):
        raise Wrong("latitude", _("0, 0 is in the ocean. Leave both empty if the place is not known."))
    if near and not (side or other_side) and _is_nearer_swapped((north, east), near):
        text = _("The latitude and the longitude look swapped. If they are right, write N or S for the sign.")
        raise Wrong("latitude", text)
    return north, east


def _as_pair(text: str) -> list[str] | None:
    splits = (re.split(between, text.strip("()")) for between in _BETWEEN)
    return next((parts for parts in splits if len(parts) == 2), None)


def _angle(name: str, typed: str) -> tuple[float, str]:
    """In degrees, with the letter of its hemisphere if it has one."""
    text = unicodedata.normalize("NFKC", typed.translate(str.maketrans("º˚−–٫", "°°--."))).upper()
    unreadable = Wrong(name, _("%(text)s is not like -15.7751 or 15.7751 S.") % {"text": typed[:40]})
    if len(text) > 40 or not (parts := _ANGLE.fullmatch(text)) or (parts["before"] and parts["after"]):
        raise unreadable
    degrees, minutes, seconds = (
        float((parts[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    if max(minutes, seconds) >= 60 or (parts["minutes"] and not degrees.is_integer()):
        raise unreadable
    side = parts["before"] or parts["after"] or ""
    size = round(degrees + minutes / 60 + seconds / 3600, 7)  # About a centimetre.
    return -size if size and side in ("-", "S", "W") else size, side.strip("+-")


def _is_nearer_swapped(point: Point, near: Point) -> bool:
    """In degrees, which is rough but enough: a time zone's city may itself be far from the site."""
    as_given, swapped = math.dist(point, near), math.dist(point[::-1], near)
    return as_given > 10 and swapped < min(as_given / 3, 20)


def exact(degrees: float | None) -> Decimal | None:
    return None if degrees is None else Decimal(plain(degrees))


def plain(degrees: float | None) -> str:
    return "" if degrees is None else f"{degrees:.7f}".rstrip("0").removesuffix(".")
