"""Places laid out for an SVG. Coordinates are whole numbers, which no locale writes differently."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from records.models import Source
from records.reports import maps
from records.reports.maps import Cell, Spread
from records.values import earth
from records.values.earth import Box
from records.values.places import Place

WIDTH, HEIGHT = 480, 320
MARGIN = 34  # Room for the scale bar and north.
FINEST = 0.4  # Metres in a unit, so that one place alone has some ground around it.
LONGEST_BAR = 130
MOST_SOURCES, MOST_NAMED = 100, 12
LONGEST_NAME, LETTER, LINE = 20, 9, 16  # The last two are about the room that a name's letter takes.
DIAMOND, PIN = 9, 11  # The radii of a source and of the largest pin, as the templates draw them.


class Spot(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class Frame:
    centre: Place
    east: float  # The metres from the centre to the middle of the picture.
    north: float
    scale: float  # Metres in a unit.

    @classmethod
    def of(cls, places: Sequence[Place]) -> "Frame":
        """It holds them all, each with the circle of its accuracy."""
        centre = earth.middle(places)
        easts, norths = [], []
        for place in places:
            (east, north), doubt = earth.offset(centre, place), place.accuracy or 0
            easts += [east - doubt, east + doubt]
            norths += [north - doubt, north + doubt]
        across = (max(easts) - min(easts)) / (WIDTH - 2 * MARGIN)
        down = (max(norths) - min(norths)) / (HEIGHT - 2 * MARGIN)
        middle = (max(easts) + min(easts)) / 2, (max(norths) + min(norths)) / 2
        return cls(centre, *middle, max(across, down, FINEST))

    def spot(self, place: Place) -> Spot:
        east, north = earth.offset(self.centre, place)
        x, y = WIDTH / 2 + (east - self.east) / self.scale, HEIGHT / 2 - (north - self.north) / self.scale
        return Spot(round(x), round(y))

    @property
    def box(self) -> Box:
        """It holds the whole picture, and somewhat more."""
        corner = math.hypot(WIDTH, HEIGHT) / 2 * self.scale
        return Box.around(self.centre, math.hypot(self.east, self.north) + corner)

    @property
    def width_metres(self) -> float:
        return WIDTH * self.scale

    @property
    def bar_metres(self) -> int:
        most = LONGEST_BAR * self.scale
        power = 10 ** math.floor(math.log10(most))
        return int(max(step * power for step in (1, 2, 5) if step * power <= most))

    @property
    def bar(self) -> int:
        return round(self.bar_metres / self.scale)


class Label(NamedTuple):
    text: str
    spot: Spot
    anchor: str  # As SVG has it: which part of the text is at the spot.

    @property
    def room(self) -> Box:
        length = LETTER * len(self.text)
        left = self.spot.x - length * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return Box(self.spot.y - LINE / 2, left, self.spot.y + LINE / 2, left + length)


class Landmark(NamedTuple):
    source: Source
    spot: Spot
    label: Label | None = None  # If there is room for it.


class Mark(NamedTuple):
    cell: Cell
    spot: Spot
    radius: int
    source: Source | None


@dataclass(frozen=True)
class Overview:
    frame: Frame
    marks: list[Mark]  # The largest first, so that none hides a smaller.
    landmarks: list[Landmark]


def overview(spread: Spread) -> Overview | None:
    if not spread.cells:
        return None
    frame = Frame.of([cell.place for cell in spread.cells])
    sources = Source.objects.in_bulk({cell.source for cell in spread.cells if cell.source})
    most = max(spread.cells[0].count, 10)
    marks = [
        Mark(
            cell,
            frame.spot(cell.place),
            round(4 + 7 * math.sqrt((cell.count - 1) / (most - 1))),
            sources.get(cell.source),
        )
        for cell in spread.cells
    ]
    return Overview(frame, marks, _landmarks(frame, [_square(mark.spot, mark.radius) for mark in marks]))


def _landmarks(frame: Frame, marks: list[Box]) -> list[Landmark]:
    """The sources in the picture, unless they are so many that they would hide the records."""
    near = Source.objects.filter(maps.within(frame.box), merged_into=None).order_by("code")
    most_near = 4 * MOST_SOURCES
    found = [
        Landmark(each, frame.spot(place)) for each in near[: most_near + 1] if (place := maps.place_of(each))
    ]
    inside = [each for each in found if 0 < each.spot.x < WIDTH and 0 < each.spot.y < HEIGHT]
    if len(found) > most_near or len(inside) > MOST_SOURCES:
        return []
    return _named(inside, marks) if len(inside) <= MOST_NAMED else inside


def _named(landmarks: list[Landmark], marks: list[Box]) -> list[Landmark]:
    """Each with its name, where that runs into no mark, source, other name or the scale bar."""
    taken = [Box(HEIGHT - MARGIN + LINE / 2, 0, HEIGHT, LONGEST_BAR + MARGIN), *marks]
    taken += [_square(each.spot, DIAMOND) for each in landmarks]
    named = []
    for each in landmarks:
        free = (label for label in _labels(each) if not any(map(label.room.meets, taken)))
        if label := next(free, None):
            taken.append(label.room)
        named.append(each._replace(label=label))
    return named


def _labels(landmark: Landmark) -> Iterator[Label]:
    """The places in the picture that its name could have, the nearest first."""
    name, (x, y) = landmark.source.name, landmark.spot
    name = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
    for gap in (DIAMOND + 5, DIAMOND + 5 + LINE):
        upright = gap + LINE // 4
        sides = [(gap, 0, "start"), (-gap, 0, "end"), (0, -upright, "middle"), (0, upright, "middle")]
        for across, down, anchor in sides:
            label = Label(name, Spot(x + across, y + down), anchor)
            top, left, bottom, right = label.room
            if min(top, left) >= 0 and bottom <= HEIGHT and right <= WIDTH:
                yield label


def _square(spot: Spot, radius: int) -> Box:
    return Box(spot.y - radius, spot.x - radius, spot.y + radius, spot.x + radius)


class Visit(NamedTuple):
    """Where one record or held entry was saved."""

    label: str
    place: Place | None
    source: Source | None

    @property
    def distance(self) -> float | None:
        there = maps.place_of(self.source)
        return earth.distance(self.place, there) if self.place and there else None


class Pin(NamedTuple):
    number: int
    spot: Spot
    doubt: int  # The radius of its accuracy.
    source: Spot | None


@dataclass(frozen=True)
class CloseUp:
    frame: Frame
    pins: list[Pin]
    landmarks: list[Landmark]


def close_up(visits: Sequence[Visit]) -> CloseUp | None:
    """A few visits and their sources. One place with nothing beside it makes no map."""
    sources = {each.source: there for each in visits if each.source and (there := maps.place_of(each.source))}
    places = [*(each.place for each in visits if each.place), *sources.values()]
    if len(places) < 2:
        return None
    frame = Frame.of(places)
    spots = {source: frame.spot(there) for source, there in sources.items()}
    pins = [
        Pin(
            number,
            frame.spot(each.place),
            round((each.place.accuracy or 0) / frame.scale),
            spots.get(each.source) if each.source else None,
        )
        for number, each in enumerate(visits, 1)
        if each.place
    ]
    landmarks = [Landmark(*each) for each in spots.items()]
    return CloseUp(frame, pins, _named(landmarks, [_square(pin.spot, PIN) for pin in pins]))
