"""Write an export as GeoJSON (RFC 7946), in constant memory."""

import json
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from records.sheets.writer import ROWS_IN_A_CHUNK, Export
from records.values.batches import batched


def features(export: Export) -> Iterator[str]:
    """A feature a line, with every column as a property. A row with no place has a null geometry."""
    zone = timezone.get_current_timezone()

    def plain(value: Any) -> str | float:
        if isinstance(value, Decimal):
            return float(value)  # So that a GIS can style by it. A float keeps all 15 digits.
        return value.astimezone(zone).isoformat() if isinstance(value, datetime) else str(value)

    encode = json.JSONEncoder(default=plain, separators=(",", ":")).encode
    lines = (encode(_feature(dict(zip(export.columns, row, strict=True)))) for row in export.rows)
    yield '{"type":"FeatureCollection","features":['
    between = "\n"
    for some in batched(lines, ROWS_IN_A_CHUNK):
        yield between + ",\n".join(some)
        between = ",\n"
    yield "\n]}\n"


def _feature(cells: dict[str, Any]) -> dict[str, Any]:
    point = None
    if cells.get("latitude") is not None:
        point = {"type": "Point", "coordinates": [cells["longitude"], cells["latitude"]]}
    return {"type": "Feature", "id": cells["id"], "geometry": point, "properties": cells}
