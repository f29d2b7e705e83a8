"""What was sent: its normal form and its fingerprint."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

from records.values import quantities, times
from records.values.text import tidy


def fingerprint(action: str, target: str, values: Mapping[str, Any]) -> str:
    """Stored with every spent token: a change here turns every old repeat into a conflict."""
    # Blanks are left out, so that a field added later leaves old fingerprints as they are.
    filled = {name: value for name, value in values.items() if value != ""}
    return hashlib.sha256(json.dumps([action, target, filled], sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Content:
    """A collection as sent, by the form's field names. Nothing here is known to be valid."""

    type: str = ""
    source: str = ""
    quantity: str = ""
    collected_at: str = ""
    reference: str = ""
    note: str = ""
    unlisted: str = ""  # Ticked when `source` is the name of one that is not listed.

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{name: tidy(values.get(name) or "") for name in FIELDS})

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.of(json.loads(text or "{}"))

    def values(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in FIELDS}

    def json(self) -> str:
        return json.dumps({name: text for name, text in self.values().items() if text or name != "unlisted"})

    def normal_form(self) -> dict[str, str]:
        return self.values() | {
            "quantity": quantities.normal_form(self.quantity),
            "collected_at": times.normal_form(self.collected_at),
        }

    def fingerprint(self) -> str:
        return self._fingerprint

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint("record", "", self.normal_form())


FIELDS = [field.name for field in fields(Content)]
