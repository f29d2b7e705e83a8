"""Pairing the rows that no key accounts for with the records of their day."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from records.imports.history import dates
from records.imports.history.rows import Row
from records.imports.history.visits import Visit, local
from records.models import Dispute, Record
from records.values import fields, quantities
from records.values.content import Content


class Verdict(StrEnum):
    NEW = "new"
    KNOWN = "known"
    EDITED = "edited"


@dataclass(slots=True)
class Case:
    row: Row
    content: Content
    fingerprint: str
    collector_id: int  # Below zero for someone who is yet to be added.
    family: str  # What its key starts with.
    verdict: Verdict | None = None
    key: str = ""  # Under which it is sent.
    against: Any = None  # The record that it is an edit of, if that is known.


@dataclass(eq=False)
class Family:
    """The rows and the spent keys of one collector, type, source and time."""

    cases: list[Case] = field(default_factory=list)
    spent: int = 0
    unclaimed: dict[str, str] = field(default_factory=dict)  # The fingerprint of each key that no row is yet.


Families = dict[tuple[int, str], Family]  # By collector, and what the keys start with.


class Pairing:
    """Each record stands for one row at most. What is the same is paired before what differs."""

    def __init__(self, records: list[Any], families: Families, type_ids: Mapping[str, int]) -> None:
        self.families, self.type_ids = families, type_ids
        self.by_id = {str(each.id): each for each in records}
        self.visits: dict[tuple[int, int, int], Visit] = defaultdict(Visit)
        for each in records:
            self._visit_of(each).add(each)

    def pair(self, cases: list[Case]) -> None:
        """Those that are left with no verdict are like nothing here."""
        for case in cases:
            self._by_exported_id(case)
        cases = [case for case in cases if case.verdict or self._has_neighbours(case)]
        for exactly in (True, False):
            for case in _open(cases):
                alike = self._visit(case).alike(case.row, exactly=exactly)
                near = (each for each in alike if coincide(case.row, each, exactly=exactly))
                if record := next((each for each in near if agree(case.row, each)), None):
                    self._take(case, Verdict.KNOWN, record)
        self._by_held_conflict([case for case in cases if case.verdict is not Verdict.KNOWN])
        for case in _open(cases):
            if first := next(self._keys_against(case), None):
                self._take(case, Verdict.EDITED, *first)

    def _has_neighbours(self, case: Case) -> bool:
        return self._visit_name(case) in self.visits or bool(self._family(case).unclaimed)

    def _by_exported_id(self, case: Case) -> None:
        if not (case.row.exported and (record := self.by_id.pop(case.row.exported[0], None))):
            return
        outdated = case.row.exported[1] < record.version or record.collector_id != case.collector_id
        same_visit = self._visit_of(record) is self._visit(case)
        same = same_visit and coincide(case.row, record) and agree(case.row, record)
        self._take(case, Verdict.KNOWN if outdated or same else Verdict.EDITED, record)

    def _by_held_conflict(self, cases: list[Case]) -> None:
        """An edit that an earlier import has sent already."""
        wanted = {case.key for case in cases if case.verdict}.union(
            *(visit.by_key for visit in set(map(self._visit, cases))),
            *(family.unclaimed for family in set(map(self._family, cases))),
        )
        held, disputes = defaultdict(set), Dispute.objects.filter(key__in=wanted)
        for who, key, fingerprint in disputes.values_list("collector", "key", "fingerprint"):
            held[who, fingerprint].add(key)
        for case in cases:
            keys = held.get((case.collector_id, case.fingerprint), set())
            if case.verdict and case.key in keys:
                case.verdict = Verdict.KNOWN
            elif keys and not case.verdict:
                sent = ((record, key) for record, key in self._keys_against(case) if key in keys)
                if first := next(sent, None):
                    self._take(case, Verdict.KNOWN, *first)

    def _keys_against(self, case: Case) -> Iterator[tuple[Any, str]]:
        """The keys that it may be an edit of, each after its record if that is still in this visit."""
        visit = self._visit(case)
        yield from ((visit.by_key.get(key), key) for key in self._family(case).unclaimed)
        yield from (
            (each, each.key) for each in visit.around(case.row) if _may_be_edited_into(each, case.row)
        )

    def _family(self, case: Case) -> Family:
        return self.families[case.collector_id, case.family]

    def _visit_name(self, case: Case) -> tuple[int, int, int]:
        return case.collector_id, self.type_ids[case.row.type], case.row.source_id

    def _visit(self, case: Case) -> Visit:
        """The records of its collector, type and source that no row has taken."""
        return self.visits[self._visit_name(case)]

    def _visit_of(self, record: Any) -> Visit:
        return self.visits[record.collector_id, record.type_id, record.source_id]

    def _take(self, case: Case, verdict: Verdict, record: Any, key: str = "") -> None:
        case.verdict, case.against, case.key = verdict, record, key or record.key
        self._family(case).unclaimed.pop(case.key, None)
        if record:
            self._visit_of(record).remove(record)


def _open(cases: list[Case]) -> list[Case]:
    return [case for case in cases if not case.verdict]


def _may_be_edited_into(record: Any, row: Row) -> bool:
    if record.status == Record.Status.VOID or not coincide(row, record):
        return False
    # Beside an imported 09:40, a row at 09:40:08 with another quantity is another row.
    grains = dates.grain_of(local(record)), dates.grain_of(row.when)
    return not (record.imported_id and grains == (dates.MINUTE, dates.SECOND))


def coincide(row: Row, record: Any, *, exactly: bool = False) -> bool:
    """Whether their times are the same, as far as the less exact of the two goes."""
    if exactly or row.when == record.collected_at:
        return bool(row.when == record.collected_at)
    then = local(record)
    grain = max(dates.grain_of(row.when), dates.grain_of(then))
    if grain == dates.DAY:
        return then.date() == row.when.date()
    # A spreadsheet cuts the seconds off, and rounds a part of one.
    apart = abs((then - row.when).total_seconds())
    return apart < 1 or int(then.timestamp()) // grain == int(row.when.timestamp()) // grain


def agree(row: Row, record: Any) -> bool:
    """Whether the record has all that the row says."""
    return not any(differences(row, record))


def differences(row: Row, record: Any) -> Iterator[str]:
    """The columns in which the row says something else. A note counts only if both came from a sheet."""
    own = {fields.OWN + code: quantities.unambiguous(text) for code, text in (record.extra or {}).items()}
    raw = {fields.OWN + code: text for code, text in (record.extra or {}).items()}
    for name, text in row.details.items():
        if name == "reference":
            same = text.upper() == record.reference.upper() or not (record.reference or record.imported_id)
        elif name == "note":
            same = text == record.note or not record.imported_id
        else:
            same = text in (own.get(name), raw.get(name))
        if not same:
            yield name
    if row.quantity != record.quantity:
        yield "quantity"
