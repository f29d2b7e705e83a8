"""The OpenAPI document: openapi.json, with a collection's fields filled in from their list."""

import functools
import json
from pathlib import Path
from typing import Any

from records.values.fields import FIELDS, Field


@functools.cache
def text() -> str:
    document = json.loads(Path(__file__).with_name("openapi.json").read_bytes())
    content, correction, record = (
        document["components"]["schemas"][name] for name in ("Content", "Correction", "Record")
    )
    for field in FIELDS:
        content["properties"][field.name] = correction["properties"][field.name] = _as_sent(field)
        if field.required:
            content["required"].append(field.name)
        record["properties"][field.name] = {"type": "string", "description": field.kind.stored_as}
    return json.dumps(document, indent=2)


def _as_sent(field: Field) -> dict[str, Any]:
    limit = f" Up to {field.kind.longest:,} characters." if field.kind.longest else ""
    example = {"examples": [field.example]} if field.example else {}
    return field.kind.schema | {"description": field.about + limit} | example
