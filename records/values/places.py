"""Where a collection was saved. It travels outside the fingerprint, so a retry from elsewhere is a repeat."""

from collections.abc import Mapping
from typing import Any, NamedTuple

FARTHEST = 40_000_000  # Metres round the earth.


class Place(NamedTuple):
    latitude: float
    longitude: float
    accuracy: float | None = None  # In metres.


def read(sent: Any) -> Place:
    """From JSON, where a value may be anything. ValueError says what it must be."""
    if not isinstance(sent, Mapping) or sent.keys() - set(Place._fields):
        raise ValueError("Give an object with latitude, longitude and, if it is known, accuracy.")
    return Place(
        _number(sent, "latitude", -90, 90),
        _number(sent, "longitude", -180, 180),
        None if sent.get("accuracy") is None else _number(sent, "accuracy", 0, FARTHEST),
    )


def _number(sent: Mapping[str, Any], name: str, least: int, most: int) -> float:
    try:
        number = float(str(sent.get(name)))
    except ValueError:
        number = float("nan")
    if not least <= number <= most:
        raise ValueError(f"{name} must be a number from {least} to {most}.")
    return round(number, 7)  # About a centimetre.
