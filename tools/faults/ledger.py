"""What was sent and what was acknowledged, kept apart from the server."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from tools.faults.samples import Collection


@dataclass
class Ledger:
    """Each collection is known by its note."""

    sent: dict[str, Collection] = field(default_factory=dict)
    acknowledged: dict[str, set[str]] = field(default_factory=dict)  # The record ids that it was given.
    imported: set[str] = field(default_factory=set)  # The rows of an import that said it was done.
    photos: set[str] = field(default_factory=set)  # Those that the server said it had kept.
    worth: dict[str, Decimal] = field(default_factory=dict)  # Of each that is dated in a closed period.
    periods: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def acknowledge(self, note: str, id: str) -> None:
        with self._lock:
            self.acknowledged.setdefault(note, set()).add(id)

    def count(self, fault: str, times: int = 1) -> None:
        with self._lock:
            self.faults[fault] += times

    def sizes(self) -> dict[str, int]:
        return {
            "sent": len(self.sent.keys() - self.imported),
            "with a field": sum(bool(self.sent[note].fat) for note in self.acknowledged),
            "with a place": sum(bool(self.sent[note].place) for note in self.acknowledged),
            "photos": len(self.photos),
            "rows imported": len(self.imported),
            "to be paid for": len(self.worth),
        }
