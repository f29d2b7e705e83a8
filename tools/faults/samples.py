"""What a run sends: generated collections, their photos, and a file of history."""

import csv
import io
import random
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from PIL import Image, ImageChops

ZONE = ZoneInfo("Africa/Nairobi")  # Every `Site`'s.
COLLECTORS, SOURCES = 40, 50
SQUARES = (4, 4)  # A photo is so many squares of random colours.


@dataclass(frozen=True)
class Collection:
    note: str  # It names the collection, whatever id the server gives it.
    source: str
    quantity: Decimal
    collected_at: datetime | None = None  # Or the server takes the time of its arrival.
    fat: Decimal | None = None
    place: tuple[Decimal, Decimal] | None = None
    has_photo: bool = field(default=False, compare=False)

    @classmethod
    def plain(cls, note: str, luck: random.Random) -> Self:
        return cls(note, str(luck.randint(1, SOURCES)), Decimal(luck.randrange(100, 10**6)))

    @classmethod
    def exported(cls, row: dict[str, str]) -> Self:
        return cls(
            row["note"],
            row["source"],
            Decimal(row["quantity"]),
            datetime.fromisoformat(row["collected_at"]),
            Decimal(row["x_fat"]) if row.get("x_fat") else None,
            (Decimal(row["latitude"]), Decimal(row["longitude"])) if row.get("latitude") else None,
        )

    def with_details(self, luck: random.Random, first: date, last: date) -> Self:
        """A time in these days, a field and a place."""
        seconds = luck.randrange(((last - first).days + 1) * 24 * 60 * 60)
        latitude, longitude = (Decimal(luck.randrange(1, 80 * 10**5)).scaleb(-5) for _ in range(2))
        return replace(
            self,
            collected_at=datetime.combine(first, time(), ZONE) + timedelta(seconds=seconds),
            fat=Decimal(luck.randrange(30, 50)).scaleb(-1),
            place=(latitude, longitude),
        )

    def typed(self) -> dict[str, str]:
        """The quantity comes last, where a cut would leave a smaller one that is still valid."""
        filled = {
            "source": self.source,
            "note": self.note,
            "collected_at": self.collected_at and self.collected_at.isoformat(),
            "x_fat": self.fat,
            "quantity": self.quantity,
        }
        return {"type": "milk"} | {name: str(value) for name, value in filled.items() if value}

    def location(self) -> dict[str, float] | None:
        return self.place and {"latitude": float(self.place[0]), "longitude": float(self.place[1])}

    def photo(self) -> bytes:
        file = io.BytesIO()
        self._squares().resize((640, 480), Image.Resampling.NEAREST).save(file, "JPEG")
        return file.getvalue()

    def is_shown_by(self, photo: bytes) -> bool:
        """The server encodes a photo afresh, so it is the colours that are compared."""
        seen = Image.open(io.BytesIO(photo)).resize(SQUARES, Image.Resampling.BOX)
        return max(ImageChops.difference(seen, self._squares()).tobytes()) < 16

    def _squares(self) -> Image.Image:
        return Image.frombytes(
            "RGB", SQUARES, random.Random(self.note).randbytes(3 * SQUARES[0] * SQUARES[1])
        )


def write_history(file: Path, rows: list[Collection], luck: random.Random) -> None:
    lines = [
        each.typed() | (each.location() or {}) | {"collector": f"collector{luck.randrange(COLLECTORS)}"}
        for each in rows
    ]
    with open(file, "w", newline="") as opened:
        writer = csv.DictWriter(opened, list(lines[0]))
        writer.writeheader()
        writer.writerows(lines)
