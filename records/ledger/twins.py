"""The search for records that are alike. It only reads."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import pairwise
from uuid import UUID

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import TruncDate
from django.db.models.lookups import IsNull

from records.db import keyset
from records.models import Dispute, Event, Record, Type

Decision = Dispute.Decision
Pair = tuple[UUID, UUID]  # The record that carries the flag, and its twin.

LONGEST_DAY = timedelta(hours=25)
TIE = 5  # Fewer than this with one time are searched for like any others.
LATER = ["collected_at", "received_at", "id"]
EARLIER = [f"-{name}" for name in LATER]


class Chains:
    """Which records are joined by pairs, directly or through others."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._chains: dict[UUID, set[UUID]] = {}
        for pair in pairs:
            self.join(*pair)

    def of(self, record: UUID) -> set[UUID]:
        return self._chains.setdefault(record, {record})

    def join(self, one: UUID, other: UUID) -> bool:
        """True unless they were joined already."""
        small, large = sorted([self.of(one), self.of(other)], key=len)
        if small is large:
            return False
        large |= small
        self._chains.update(dict.fromkeys(small, large))
        return True


def to_flag(type: Type, changed: set[UUID], new: set[UUID]) -> list[Pair]:
    """The pairs that these changed records make, other than those that are flagged or judged."""
    if not (changed := _with_an_equal(changed - _among_imports(type, changed))):
        return []
    # A record that arrives late may be the earlier twin of one that is already here.
    later = _nearest(type, changed, LATER)
    earlier = _nearest(type, changed | set(later.values()), EARLIER)
    involved = {*later, *later.values(), *earlier, *earlier.values()}
    flags = list(Dispute.objects.flags_on(involved).values_list("record", "twin", "state", "decision"))
    waiting = [(record, twin) for record, twin, state, _ in flags if state == Dispute.State.OPEN]
    judged = judged_real({record for record, *_, decision in flags if decision == Decision.BOTH_REAL})
    known = {frozenset(pair) for pair in waiting + judged}
    carriers = {record for record, _ in waiting}
    pairs = [pair for pair in earlier.items() if pair[0] not in carriers and frozenset(pair) not in known]
    # A record that carries one flag gets another only for a twin that no chain of flags leads to.
    chains = Chains(waiting + pairs)
    for pair in [*earlier.items(), *((twin, record) for record, twin in later.items())]:
        if frozenset(pair) not in known and chains.join(*pair):
            pairs.append(pair)
    # Beside a record that has been flagged before, the newcomer is "the second".
    veterans = {record for record, *_ in flags}
    return [
        (twin, record) if record in veterans and twin in new else (record, twin) for record, twin in pairs
    ]


def _among_imports(type: Type, ids: set[UUID]) -> set[UUID]:
    """The imported ones, if nothing else was collected in their time. That spares millions of searches."""
    times = dict(Record.objects.filter(id__in=ids).exclude(imported=None).values_list("id", "collected_at"))
    if not times:
        return set()
    span = min(times.values()) - LONGEST_DAY, max(times.values()) + LONGEST_DAY
    others = Record.objects.filter(collected_at__range=span, type=type, imported=None)
    return set() if others.exists() else set(times)


def _with_an_equal(ids: set[UUID]) -> set[UUID]:
    """Those whose source has their quantity again within a day. Most have not, and this is cheap to ask."""
    time = OuterRef("collected_at")
    equals = Record.objects.filter(
        source=OuterRef("source"),
        quantity=OuterRef("quantity"),
        collected_at__range=(time - LONGEST_DAY, time + LONGEST_DAY),
    ).exclude(id=OuterRef("id"))
    # Not EXISTS, which PostgreSQL may turn into a join that reads the whole table.
    found = _comparable(ids).alias(equal=Subquery(equals.values("quantity")[:1])).filter(equal__isnull=False)
    return set(found.values_list("id", flat=True))


def judged_real(records: set[UUID]) -> list[Pair]:
    """The pairs that still have the type, source and quantity that a person called two collections."""
    # Compared here: given these as a join, SQLite pairs every flag of a source with every record of it.
    columns = ["type", "source", "quantity", "record__type", "record__source", "record__quantity"]
    real = Dispute.objects.filter(record__in=records, decision=Decision.BOTH_REAL).values_list("id", *columns)
    judged = Dispute.objects.filter(id__in=[id for id, *content in real if content[:3] == content[3:]])
    # Some stored flags have this decision only because one of the two was void at the time.
    rows = judged.values_list("record", "twin", _last_change("record"), _last_change("twin"))
    return [(record, twin) for record, twin, *changes in rows if "record.voided" not in changes]


def _last_change(side: str) -> Subquery:
    """What had last happened to this side of a flag when it was decided."""
    before = Event.objects.filter(record=OuterRef(side), version__gt=0, at__lte=OuterRef("decided_at"))
    return Subquery(before.order_by("-version").values("type")[:1])


def _nearest(type: Type, ids: set[UUID], order: list[str]) -> dict[UUID, UUID]:
    """Each record's next twin in this order, if it has one."""
    tied = _next_in_ties(type, ids, order)
    return tied | _searched(type, ids - tied.keys(), order)


def _comparable(ids: Collection[UUID]) -> QuerySet[Record]:
    return Record.objects.live().filter(id__in=ids, quantity__gt=0, source__shared=False)


def _next_in_ties(type: Type, ids: set[UUID], order: list[str]) -> dict[UUID, UUID]:
    """No index orders twins with the very same time, so a crowd of them is sorted once, and not for each."""
    ties = (
        _comparable(ids)
        .filter(imported=None)
        .values_list("source", "quantity", "collected_at")
        .annotate(n=Count("*"))
    )
    found: dict[UUID, UUID] = {}
    for source, quantity, time, _ in ties.filter(n__gte=TIE):
        tied = Record.objects.live().filter(type=type, source=source, quantity=quantity, collected_at=time)
        in_order = tied.filter(imported=None).order_by(*order).values_list("id", flat=True)
        found |= {record: twin for record, twin in pairwise(in_order) if record in ids}
    return found


def _searched(type: Type, ids: set[UUID], order: list[str]) -> dict[UUID, UUID]:
    sign, within = (1, "collected_at__lte") if order is LATER else (-1, "collected_at__gte")
    on_paper = Q(entered_by__isnull=False) | Q(IsNull(OuterRef("entered_by"), False))  # Its time is a guess.
    # An import has asked about its own repeats.
    not_both_imported = Q(imported=None) | Q(IsNull(OuterRef("imported"), True))
    twins = (
        Record.objects.live()
        .filter(type=type, source=OuterRef("source"), quantity=OuterRef("quantity"))
        .filter(keyset.beyond(order, [OuterRef(name) for name in LATER]), **{within: OuterRef("day_edge")})
        .filter(Q(**{within: OuterRef("window_edge")}) | on_paper & Q(collected_at__date=OuterRef("day")))
        .filter(not_both_imported)
        .order_by(*order)
    )
    found = (
        _comparable(ids)
        .alias(
            window_edge=F("collected_at") + sign * timedelta(minutes=type.lookalike_minutes),
            day_edge=F("collected_at") + sign * LONGEST_DAY,
            day=TruncDate("collected_at"),
        )
        .values_list("id", Subquery(twins.values("id")[:1]))
    )
    return {record: twin for record, twin in found if twin}
