"""The fields that an admin gives a type. They are stored on its row, so a save needs no more reading."""

import functools
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace

from records.values import kinds
from records.values.fields import OWN, Field

MOST = 12
KINDS = ("number", "choice", "text")
LONGEST_TEXT = 200


@dataclass(frozen=True)
class Definition:
    """As it is stored. Its code and kind are permanent, since records and fingerprints are made of them."""

    code: str
    name: str
    kind: str
    required: bool = False
    retired: bool = False
    decimals: int = 0
    choices: list[str] = field(default_factory=list)  # Every one that it has ever had, in the order shown.
    retired_choices: list[str] = field(default_factory=list)

    def as_field(self) -> Field:
        kind = {
            "number": kinds.Number(self.decimals),
            "choice": kinds.Choice(self.choices, self.retired_choices),
            "text": kinds.Line(LONGEST_TEXT),
        }[self.kind]
        required = self.required and not self.retired
        return Field(OWN + self.code, kind, self.name, self.name, required=required, retired=self.retired)


def definitions(stored: str) -> list[Definition]:
    return [Definition(**each) for each in json.loads(stored or "[]")]


def dump(all: Iterable[Definition]) -> str:
    return json.dumps([asdict(each) for each in all])


def widened(stored: str, *, by: str) -> str:
    """With the fields and choices that only the other has, so that entries made for either still fit."""
    found = {each.code: each for each in definitions(stored)}
    for other in definitions(by):
        ours = found.setdefault(other.code, replace(other, required=False))
        if ours.kind == other.kind:
            choices = list(dict.fromkeys([*ours.choices, *other.choices]))
            found[ours.code] = replace(ours, choices=choices, decimals=max(ours.decimals, other.decimals))
    return dump(found.values())


@functools.lru_cache(256)
def fields(stored: str) -> tuple[Field, ...]:
    return tuple(each.as_field() for each in definitions(stored))
