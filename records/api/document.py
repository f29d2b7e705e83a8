"""The OpenAPI document: openapi.json, with a collection's fields filled in from their list."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from records.models import Type
from records.values.fields import FIELDS, Field
from records.values.kinds import Choice, Number


def text(types: Iterable[Type]) -> str:
    """With these types' own fields."""
    document = json.loads(Path(__file__).with_name("openapi.json").read_bytes())
    content, correction, record = (
        document["components"]["schemas"][name] for name in ("Content", "Correction", "Record")
    )
    for field in FIELDS:
        content["properties"][field.name] = correction["properties"][field.name] = _as_sent(field)
        if field.required:
            content["required"].append(field.name)
        record["properties"][field.name] = {"type": "string", "description": field.kind.stored_as}
    own = defaultdict(list)
    for type in types:
        for field in type.fields:
            own[field.code].append(_own(type, field))
    extra = document["components"]["schemas"]["Extra"]
    extra["properties"] = {code: each[0] if len(each) == 1 else {"anyOf": each} for code, each in own.items()}
    return json.dumps(document, indent=2)


def _as_sent(field: Field) -> dict[str, Any]:
    limit = f" Up to {field.kind.longest:,} characters." if field.kind.longest else ""
    example = {"examples": [field.example]} if field.example else {}
    return field.kind.schema | {"description": field.about + limit} | example


def _own(type: Type, field: Field) -> dict[str, Any]:
    need = "Retired" if field.retired else "Required" if field.required else "Optional"
    about: dict[str, Any] = {"title": field.label, "description": f"{need} for the type {type.code}."}
    match field.kind:
        case Number(decimals=decimals):
            about["description"] += f" Decimals: up to {decimals}."
            or_blank = {
                "type": ["string", "number", "null"],
                "pattern": rf"^\s*$|{field.kind.schema['pattern']}",
            }
            return about | field.kind.schema | or_blank
        case Choice(choices=choices):
            return about | {"enum": [*choices, "", None]}
    return about | field.kind.schema | {"maxLength": field.kind.longest}
