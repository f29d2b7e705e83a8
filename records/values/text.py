"""Typed text, as it is compared and stored."""

import json
import re
import unicodedata
from typing import Any

from records.values.problems import Problem

# PostgreSQL stores neither NUL nor half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def as_text(value: Any) -> str:
    """A value from JSON, which may be anything."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def text_problem(text: str, longest: int) -> Problem | None:
    if len(text) > longest:
        return Problem("long", longest=longest)
    if storable(text) != text:
        return Problem("unstorable")
    return None
