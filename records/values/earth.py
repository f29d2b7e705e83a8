"""Distances and flat views of the earth, taken as a sphere. That is right to about 0.5%."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from records.values import coordinates
from records.values.places import Place

RADIUS = 6_371_009  # Metres.
DEGREE = math.radians(RADIUS)  # Metres in a degree of latitude.

_Vector = tuple[float, float, float]


class Box(NamedTuple):
    """West is never more than east, so across the date line one of them is beyond 180."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def read(cls, text: str) -> "Box":
        """From four numbers with commas between them, or ValueError."""
        south, west, north, east = map(float, text.split(","))
        if not (-90 <= south <= north <= 90 and -360 <= west <= east <= 360):
            raise ValueError(text)
        return cls(south, west, north, east)

    @classmethod
    def around(cls, centre: Place, metres: float) -> "Box":
        """It holds everything within this distance."""
        reach = metres / DEGREE
        sideways = 180.0
        if abs(centre.latitude) + reach < 90:  # Otherwise it holds a pole.
            ratio = math.sin(math.radians(reach)) / math.cos(math.radians(centre.latitude))
            sideways = math.degrees(math.asin(ratio))
        south, north = max(centre.latitude - reach, -90), min(centre.latitude + reach, 90)
        return cls(south, centre.longitude - sideways, north, centre.longitude + sideways)

    def text(self) -> str:
        return ",".join(map(coordinates.plain, self))

    def joined(self, other: "Box") -> "Box":
        south, west = min(self.south, other.south), min(self.west, other.west)
        return Box(south, west, max(self.north, other.north), max(self.east, other.east))

    def meets(self, other: "Box") -> bool:
        side_by_side = self.east < other.west or other.east < self.west
        return not (side_by_side or self.north < other.south or other.north < self.south)


def _vector(place: Place) -> _Vector:
    north, east = math.radians(place.latitude), math.radians(place.longitude)
    return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)


def _place(x: float, y: float, z: float) -> Place:
    return Place(math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x)))


def middle(places: Sequence[Place]) -> Place:
    """A median, so that a few far places do not move it."""
    return _place(*map(median, zip(*map(_vector, places), strict=True)))


def offset(centre: Place, place: Place) -> tuple[float, float]:
    """Metres east and north, at the true distance and bearing from the centre (azimuthal equidistant)."""
    ahead, east, up = _vector(Place(place.latitude, place.longitude - centre.longitude))
    tilt = math.radians(centre.latitude)
    north = up * math.cos(tilt) - ahead * math.sin(tilt)
    above = up * math.sin(tilt) + ahead * math.cos(tilt)
    metres, bearing = RADIUS * math.atan2(math.hypot(east, north), above), math.atan2(east, north)
    return metres * math.sin(bearing), metres * math.cos(bearing)


def distance(one: Place, other: Place) -> float:
    return math.hypot(*offset(one, other))


def wrapped(longitude: float) -> float:
    """From -180 to 180."""
    return math.remainder(longitude, 360)
