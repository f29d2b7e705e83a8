"""The demo's fat readings, places and photos. All are generated: no farm is where it is shown."""

import io
import math
import random
from collections.abc import Sequence
from datetime import datetime

from PIL import Image, ImageDraw

from records.catalog import field_edits, revision
from records.history.events import Act
from records.models import Record, Source, Type
from records.photos import album
from records.values import quantities
from records.values.places import Place

DAIRY = Place(-1.058, 36.778)
METRES_IN_A_DEGREE = 111_000
PHOTOS = 4


def furnish(areas: Sequence[str], now: datetime) -> None:
    """Each area's farms lie along a road that leaves the dairy."""
    act, milk = Act(None, now), Type.objects.get(code="milk")
    field_edits.save(milk.id, {"code": "fat", "name": "Fat %", "decimals": "1"}, kind="number", act=act)
    Type.objects.filter(code="milk").update(place=True)
    Type.objects.filter(code="cash").update(photo=Type.Photo.OPTIONAL)
    luck = random.Random(0)
    for number, area in enumerate(areas):
        bearing = 2 * math.pi * number / len(areas) + 0.5
        for stop, source in enumerate(Source.objects.filter(area=area).order_by("code"), 2):
            bearing += luck.uniform(-0.12, 0.12)
            north, east = (450 * stop * side(bearing) for side in (math.cos, math.sin))
            source.latitude, source.longitude, _ = _moved(DAIRY, north, east)
            source.account = f"DEMO-{source.code}"
            source.save()
    revision.changed("type", "Milk asks for a place, and cash for a photo", act)


def fat(source: Source, luck: random.Random) -> str:
    return f"{3.4 + source.id * 3 % 10 / 10 + luck.uniform(-0.2, 0.2):.1f}"


def place(source: Source, luck: random.Random) -> Place | None:
    """Now and then the phone has no fix."""
    if source.latitude is None or source.longitude is None or luck.random() < 0.06:
        return None
    accuracy, farm = luck.choice([6, 9, 14, 25, 60]), Place(source.latitude, source.longitude)
    return _moved(farm, luck.gauss(0, accuracy), luck.gauss(0, accuracy))._replace(accuracy=accuracy)


def _moved(start: Place, north: float, east: float) -> Place:
    """By metres. So near the equator, a degree is as long either way."""
    return Place(
        round(start.latitude + north / METRES_IN_A_DEGREE, 6),
        round(start.longitude + east / METRES_IN_A_DEGREE, 6),
    )


def add_photos() -> None:
    """Of the latest cash slips."""
    for record in Record.objects.in_full().filter(type__code="cash").order_by("-collected_at")[:PHOTOS]:
        album.add(record, _slip(record), Act(record.collector, record.received_at))


def _slip(record: Record) -> bytes:
    paper = Image.new("RGBA", (520, 640), "#fbf7ea")
    pen = ImageDraw.Draw(paper)
    amount = f"{quantities.plain(record.quantity)} {record.type.unit}"
    lines = [("GENERATED SLIP", 44), (record.reference, 34), (record.source.name, 40), (amount, 72)]
    for row, (text, size) in enumerate(lines):
        pen.text((40, 130 + 135 * row), text, fill="#22346b", font_size=size, anchor="ls")
        pen.line((40, 150 + 135 * row, 480, 150 + 135 * row), fill="#b9c3d6", width=2)
    paper = paper.rotate(record.id.int % 11 - 5, Image.Resampling.BICUBIC, expand=True)
    table, file = Image.new("RGB", (720, 840), "#6b4f36"), io.BytesIO()
    table.paste(paper, ((table.width - paper.width) // 2, (table.height - paper.height) // 2), paper)
    table.save(file, "JPEG")
    return file.getvalue()
