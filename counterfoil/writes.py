"""The register of writes: every route that changes something, keyed by URL name."""

from dataclasses import dataclass
from enum import StrEnum


class Guard(StrEnum):
    TOKEN = "token"
    VERSION = "token and version"
    CONSTRAINT = "constraint"
    REPEATABLE = "naturally repeatable"


@dataclass(frozen=True)
class Write:
    does: str
    unguarded_cost: str
    guard: Guard


REGISTER = {
    "record-new": Write("Mints a token", "One unused token, purged later", Guard.REPEATABLE),
    "records": Write("Records a collection", "A collection counted and paid twice", Guard.TOKEN),
    "login": Write("Signs in", "None", Guard.REPEATABLE),
    "resume": Write("Signs in and shows what was typed", "None", Guard.REPEATABLE),
    "logout": Write("Signs out", "None", Guard.REPEATABLE),
    "password": Write("Sets one's own password", "None: the old password no longer fits", Guard.REPEATABLE),
}
