"""Where records were saved, gathered by the database into a few hundred cells however many they are."""

import math
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Avg, Case, Count, F, Max, Min, Q, QuerySet, TextField, When
from django.db.models.functions import Cast, Floor

from records.models import Record, Source, Type
from records.values import earth
from records.values.earth import Box
from records.values.places import Place

PLACED = Q(latitude__isnull=False)
COLUMNS, ROWS = 18, 11
SMALLEST_CELL = 8  # Metres. Few phones can tell nearer places apart.
SAMPLE = 1000
NEVER_STRAY = 2000  # Metres from the middle.
_SLACK = 4e-8  # Degrees. Under half of the last decimal that a place has, and over any rounding.


@dataclass(frozen=True)
class Cell:
    count: int
    place: Place  # The mean of its records' places.
    box: Box  # It holds these records, and no others of the filter.
    record: UUID | None  # If there is only one.
    source: int | None  # If they all have the same.

    def joined(self, other: "Cell") -> "Cell":
        count = self.count + other.count
        latitude = (self.place.latitude * self.count + other.place.latitude * other.count) / count
        longitude = (self.place.longitude * self.count + other.place.longitude * other.count) / count
        source = self.source if self.source == other.source else None
        return Cell(count, Place(latitude, longitude), self.box.joined(other.box), None, source)


@dataclass(frozen=True)
class Spread:
    cells: list[Cell]  # The largest first.
    placed: int
    unplaced: int

    @property
    def shown(self) -> int:
        return sum(cell.count for cell in self.cells)

    @property
    def strays(self) -> int:
        return self.placed - self.shown


def in_use() -> bool:
    """Whether this site has anything to do with places."""
    return Type.objects.filter(place=True).exists() or Record.objects.filter(PLACED).exists()


def within(box: Box) -> Q:
    """For records and for sources."""
    longitudes = Q()
    for turn in (-360, 0, 360):
        west, east = box.west + turn - _SLACK, box.east + turn + _SLACK
        if west <= 180 and east >= -180:
            longitudes |= Q(longitude__range=(west, east))
    return Q(latitude__range=(box.south - _SLACK, box.north + _SLACK)) & longitudes


def place_of(source: Source | None) -> Place | None:
    if not source or source.latitude is None or source.longitude is None:
        return None
    return Place(source.latitude, source.longitude)


def spread(records: QuerySet[Record], *, with_strays: bool = False) -> Spread:
    """Call it in one snapshot. Strays are the few so far off that they would shrink the rest to a dot."""
    counts = records.aggregate(all=Count("*"), placed=Count("latitude"))
    placed, cells = records.filter(PLACED).order_by(), []
    if counts["placed"]:
        sample = _sample(placed, counts["placed"])
        centre = earth.middle(sample)
        if not with_strays:
            placed = placed.filter(within(Box.around(centre, _reach(centre, sample))))
        cells = _cells(placed.annotate(along=_unbroken_longitude(centre)))
    return Spread(cells, counts["placed"], counts["all"] - counts["placed"])


def _sample(placed: QuerySet[Record], count: int) -> list[Place]:
    if count > SAMPLE:
        # An id is a hash, so the lowest ones are a fair sample, and the same one each time.
        placed = placed.filter(id__lt=UUID(int=2**128 * SAMPLE // count))
    return list(map(Place._make, placed.values_list("latitude", "longitude", "accuracy")[: 2 * SAMPLE]))


def _reach(centre: Place, sample: list[Place]) -> float:
    """Four times as far as nine in ten of them lie."""
    distances = sorted(earth.distance(centre, place) for place in sample)
    return max(4 * distances[(len(distances) - 1) * 9 // 10], NEVER_STRAY)


def _unbroken_longitude(centre: Place) -> Case:
    """It jumps by 360 on the far side of the earth, and not at the date line."""
    return Case(
        When(longitude__lt=centre.longitude - 180, then=F("longitude") + 360),
        When(longitude__gte=centre.longitude + 180, then=F("longitude") - 360),
        default=F("longitude"),
    )


def _cells(placed: QuerySet[Record]) -> list[Cell]:
    edges: dict[str, Any] = {
        "s": Min("latitude"),
        "w": Min("along"),
        "n": Max("latitude"),
        "e": Max("along"),
    }
    whole = Box(*placed.aggregate(**edges).values())
    # Cells are square on the ground, where a degree of longitude shrinks towards the poles.
    shrink = math.cos(math.radians(min(max(whole.south, 0), whole.north)))
    height = max(
        (whole.north - whole.south) / ROWS,
        (whole.east - whole.west) * shrink / COLUMNS,
        SMALLEST_CELL / earth.DEGREE,
    )
    rows = placed.values(
        row=Floor((F("latitude") - whole.south) / height),
        column=Floor((F("along") - whole.west) * shrink / height),
    ).annotate(
        **edges,
        count=Count("*"),
        mean_latitude=Avg("latitude"),
        mean_longitude=Avg("along"),
        any_id=Min(Cast("id", TextField())),  # PostgreSQL has no minimum of UUIDs.
        first_source=Min("source"),
        last_source=Max("source"),
    )
    cells = [
        Cell(
            row["count"],
            Place(row["mean_latitude"], row["mean_longitude"]),
            Box(*(row[edge] for edge in edges)),
            UUID(row["any_id"]) if row["count"] == 1 else None,
            row["first_source"] if row["first_source"] == row["last_source"] else None,
        )
        for row in rows
    ]
    return _mended(cells, nearer_than=height * earth.DEGREE / 2)


def _mended(cells: list[Cell], *, nearer_than: float) -> list[Cell]:
    """The grid may cut through one farm's records, whose marks would then hide each other."""
    waiting = sorted(cells, key=_by_size)
    done: list[Cell] = []
    while waiting:
        cell = waiting.pop()
        others = [*waiting, *done]
        for other in others:
            if _near(cell.place, other.place, nearer_than):
                both = cell.joined(other)
                if not any(third.box.meets(both.box) for third in others if third is not other):
                    (done if other in done else waiting).remove(other)
                    waiting.append(both)
                    break
        else:
            done.append(cell)
    return sorted(done, key=_by_size)


def _near(one: Place, other: Place, metres: float) -> bool:
    # The first test is much the cheaper, and settles most pairs.
    return abs(one.latitude - other.latitude) * earth.DEGREE < metres and earth.distance(one, other) < metres


def _by_size(cell: Cell) -> tuple[int, Box]:
    return -cell.count, cell.box
