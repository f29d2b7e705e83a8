"""What was sent: its normal form and its fingerprint."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Self

from records.values.fields import FIELDS, NAMES, OWN
from records.values.text import tidy

UNLISTED = "unlisted"  # Ticked when `source` is the name of one that is not listed. No record holds it.
SENT = [*NAMES, UNLISTED]

_sorted_json = json.JSONEncoder(sort_keys=True).encode


def fingerprint(action: str, target: str, values: Mapping[str, Any]) -> str:
    """Stored with every spent token: a change here turns every old repeat into a conflict."""
    # Blanks are left out, so that a field added later leaves old fingerprints as they are.
    filled = {name: value for name, value in values.items() if value != ""}
    return hashlib.sha256(_sorted_json([action, target, filled]).encode()).hexdigest()


class Content(dict[str, str]):
    """A collection as sent: the text of every field, by name. Nothing here is known to be valid.

    A type's own fields are here only if they are filled. Their kind is not known here, so a channel passes
    content through `lookup.settled`, which writes their numbers one way, before it takes a fingerprint.
    """

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        content = cls({name: tidy(text) if (text := values.get(name)) else "" for name in SENT})
        for name in values:
            if name.startswith(OWN) and (text := tidy(values[name] or "")):
                content[name] = text
        return content

    def __missing__(self, name: str) -> str:
        if not name.startswith(OWN):
            raise KeyError(name)
        return ""

    def own(self) -> dict[str, str]:
        return {name: text for name, text in self.items() if name.startswith(OWN)}

    def edits_of(self, earlier: Self) -> dict[str, str]:
        """What was changed in it, or emptied, to give this."""
        return {name: self[name] for name in earlier | self if self[name] != earlier[name]}

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.of(json.loads(text or "{}"))

    def but(self, **changes: str) -> Self:
        return self.of(self | changes)

    def json(self) -> str:
        return json.dumps({name: text for name, text in self.items() if text or name != UNLISTED})

    def normal_form(self) -> dict[str, str]:
        filled = (field for field in FIELDS if self[field.name])
        return self | {field.name: field.kind.normal_form(self[field.name]) for field in filled}

    def fingerprint(self) -> str:
        return fingerprint("record", "", self.normal_form())
