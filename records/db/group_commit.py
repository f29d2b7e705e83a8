"""On SQLite, the thread whose turn it is to write also writes for those that are waiting.

Writers go one at a time there, and most of a turn is the commit and the wait for the interpreter after each
statement. Ten rows take hardly longer than one.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import connections
from django.db.models import Model

from records.db import sql, transactions

Name = tuple[str, int]  # Of a gate: the two values that it returns.
Named = list[tuple[Name, list[Any]]]  # Rows as cells, each after the name of its gate.


@dataclass(eq=False)
class Load:
    """What one caller of `bulk.insert_behind` has to insert."""

    gate: type[Model]
    clause: str
    gates: Named
    behind: dict[type[Model], Named]
    opened: set[Name] | None = None  # Known once it has committed.

    @property
    def names(self) -> set[Name]:
        return {name for name, _ in self.gates}


_waiting: list[Load] = []


def insert(load: Load) -> set[Name]:
    """Returns the names of the gates that went in."""
    if connections["default"].in_atomic_block:
        return _insert([load])
    _waiting.append(load)
    try:
        with transactions.sqlite_turn() as deadline:
            return _lead(load, deadline) if load.opened is None else load.opened
    finally:
        _waiting.remove(load)


def _lead(load: Load, deadline: float) -> set[Name]:
    group = [load]
    try:
        with transactions.sqlite_begun(deadline):
            group += _companions(load)
            opened = _insert(group)
    except Exception:
        if len(group) == 1:
            raise
        group = [load]  # The fault may be another's, who meets it in their own turn.
        with transactions.sqlite_begun(deadline):
            opened = _insert(group)
    for each in group:
        each.opened = opened & each.names
    return opened & load.names


def _companions(load: Load) -> list[Load]:
    """Those still waiting, no two of which share a name: both would take its gate for their own."""
    found, taken = [], load.names
    for other in _waiting.copy():
        alike = (other.gate, other.clause) == (load.gate, load.clause)
        if alike and other.opened is None and taken.isdisjoint(other.names):
            found.append(other)
            taken |= other.names
    return found


def _insert(group: list[Load]) -> set[Name]:
    gates = [cells for load in group for _, cells in load.gates]
    opened = set(sql.insert(group[0].gate, gates, group[0].clause))
    passing = defaultdict[type[Model], list[list[Any]]](list)
    for load in group:
        for model, rows in load.behind.items():
            passing[model] += [cells for name, cells in rows if name in opened]
    for model, cells in passing.items():
        sql.insert(model, cells)
    return opened
