"""Whether a row is new, is here already, or is an edit of something that is.

A row's key derives from its type, source and time, and from its place among its collector's rows that share
those. So an edited row arrives under a spent key, and the guard holds it as a conflict. Rows are also held
against the records of their day, since those may have come by another way, or with their times cut short.
"""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Upper

from records.db import sql
from records.imports.history.pairing import Case, Families, Family, Pairing, Verdict, agree
from records.imports.history.rows import Row
from records.imports.history.visits import local
from records.models import Dispute, Import, Record, Token
from records.models.tokens import whole_fingerprint
from records.values import times

_SPENT = f"SELECT key, user_id, fingerprint FROM {sql.among('records_token', 'key')} t WHERE state = 'spent'"
_COMPARED = """id key collector_id type_id source_id collected_at quantity reference
    note extra status version imported_id"""


def family_of(row: Row, when: datetime | None = None) -> str:
    """Stored keys are made of this, so it may never change."""
    named = f"{row.type}\n{row.source}\n{(when or row.when).timestamp():.6f}"
    # The day comes first, so that an import fills the keys' index in order.
    day = _day_in_key((when or row.when).astimezone(UTC).date())
    return f"import-{day}-{hashlib.sha256(named.encode()).hexdigest()[:20]}-"


@functools.lru_cache(8)
def _day_in_key(day: date) -> str:
    return f"{day:%y%m%d}"


def family_in(key: str) -> str:
    """The same for all the keys of a family."""
    return key.rpartition("-")[0]


def _spent(keys: Iterable[str]) -> list[tuple[str, int, str]]:
    """Each with its user's id and its fingerprint."""
    return [(key, who, whole_fingerprint(sent)) for key, who, sent in sql.run(_SPENT, [sql.listed(keys)])]


def is_spent(keys: Iterable[str]) -> bool:
    return bool(_spent(keys))


class Matcher:
    def __init__(self, type_ids: Mapping[str, int]) -> None:
        self.type_ids = type_ids
        self.voided = set(Import.objects.exclude(voided_at=None).values_list("id", flat=True))

    def judge(self, cases: list[Case]) -> None:
        """Give each its verdict. They are of one day, and include every row of each visit."""
        families: Families = defaultdict(Family)
        # So the file's order does not matter. Sent in this order, they leave no gap in a family's keys.
        cases.sort(key=lambda case: case.fingerprint)
        for case in cases:
            families[case.collector_id, case.family].cases.append(case)
        self._read_keys(families)
        claimed = {key for family in families.values() for key in _claim_own_keys(family)}
        if waiting := [case for case in cases if not case.verdict]:
            records = [each for each in self._nearby(waiting) if (each.collector_id, each.key) not in claimed]
            Pairing(records, families, self.type_ids).pair(waiting)
            self._hold_against_slips([case for case in waiting if not case.verdict and case.row.slip])
        for family in families.values():
            for number, case in enumerate(filter(_needs_a_key, family.cases), family.spent):
                case.verdict, case.key = case.verdict or Verdict.NEW, f"{case.family}{number}"

    def sent_for_others(self, cases: list[Case]) -> list[tuple[Case, int]]:
        """Those that an import which stands brought in for some collector, each with that collector's id."""
        wanted = {(f"{case.family}0", case.fingerprint): case for case in cases}
        spent = _spent(key for key, _fingerprint in wanted)
        same = {(who, key): case for key, who, sent in spent if (case := wanted.get((key, sent)))}
        undone = self._undone(same)
        return [(case, who) for (who, key), case in same.items() if (who, key) not in undone]

    def _read_keys(self, families: Families) -> None:
        """A family's keys are numbered from 0 with no gap, so the search ends at the first that is free."""
        asking, more = {name: family for name, family in families.items() if name[0] > 0}, 2
        while asking:
            wanted = {
                f"{start}{number}"
                for (_who, start), family in asking.items()
                for number in range(family.spent, family.spent + more)
            }
            found = {(who, key): fingerprint for key, who, fingerprint in _spent(wanted)}
            undone = self._undone(found)
            for (who, start), family in list(asking.items()):
                for _ in range(more):
                    if (name := (who, f"{start}{family.spent}")) not in found:
                        del asking[who, start]
                        break
                    family.spent += 1
                    if name not in undone:
                        family.unclaimed[name[1]] = found[name]
            more *= 4

    def _undone(self, spent: Collection[tuple[int, str]]) -> set[tuple[int, str]]:
        """The keys of an import that was voided whole. Their rows may come in again, under new ones."""
        if not (self.voided and spent):
            return set()
        tokens = Token.objects.filter(key__in=[key for _who, key in spent])
        void = Q(record__imported__in=self.voided, record__status=Record.Status.VOID)
        dropped = Q(dispute__imported__in=self.voided, dispute__decision=Dispute.Decision.DISCARD)
        return set(tokens.filter(void | dropped).values_list("user", "key"))

    def _standing(self, records: QuerySet[Record]) -> list[Any]:
        found = records.values_list(*_COMPARED.split(), named=True)
        return [
            each for each in found if each.imported_id not in self.voided or each.status != Record.Status.VOID
        ]

    def _nearby(self, cases: list[Case]) -> list[Any]:
        """The records of their day and sources, and those that rows of our own export name."""
        day = cases[0].row.when.date()
        of_the_day = Record.objects.filter(
            collected_at__gte=times.start_of(day), collected_at__lt=times.end_of(day)
        )
        found = self._standing(of_the_day.filter(source__in={case.row.source_id for case in cases}))
        if named := {case.row.exported[0] for case in cases if case.row.exported}:
            found += self._standing(Record.objects.filter(id__in=named - {str(each.id) for each in found}))
        # Live ones first, or a row would pair with a voided duplicate and leave its twin to another row.
        return sorted(found, key=lambda each: (each.status == Record.Status.VOID, each.collected_at, each.id))

    def _hold_against_slips(self, cases: list[Case]) -> None:
        """A row whose slip number is on a record goes under a key of its own, and the guard holds it."""
        if not cases:
            return
        numbered = Record.objects.live().exclude(reference="").alias(slip=Upper("reference"))
        slips = [Upper(Value(case.row.details["reference"])) for case in cases]
        holders = {
            (each.collector_id, each.type_id, each.reference.upper()): each
            for each in self._standing(numbered.filter(slip__in=slips))
        }
        for case in cases:
            if record := holders.get((case.collector_id, self.type_ids[case.row.type], case.row.slip)):
                same_visit = (
                    record.source_id == case.row.source_id and local(record).date() == case.row.when.date()
                )
                case.verdict = Verdict.KNOWN if same_visit and agree(case.row, record) else Verdict.EDITED
                case.against = record


def _needs_a_key(case: Case) -> bool:
    return not case.key and case.verdict is not Verdict.KNOWN


def _claim_own_keys(family: Family) -> list[tuple[int, str]]:
    """Each row that has been sent just as it is takes its key."""
    by_fingerprint, claimed = defaultdict(list), []
    for key, fingerprint in reversed(family.unclaimed.items()):
        by_fingerprint[fingerprint].append(key)
    for case in family.cases:
        if by_fingerprint[case.fingerprint]:
            case.verdict, case.key = Verdict.KNOWN, by_fingerprint[case.fingerprint].pop()
            del family.unclaimed[case.key]
            claimed.append((case.collector_id, case.key))
    return claimed
