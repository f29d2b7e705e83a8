"""Flag records that may be one collection typed twice. It never blocks and never merges.

A flag is about a pair as it stands. Flags are opened by following the numbered events, since two records
written at once cannot see each other. They are closed by the change itself, or failing that by its event.
"""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import TruncDate
from django.db.models.lookups import IsNull
from django.utils import timezone

from records.db import keyset
from records.history import events, feed
from records.history.events import Act
from records.ledger import disputes
from records.models import Dispute, Event, Record, Type
from records.values import fields, keys

Decision = Dispute.Decision
Pair = tuple[UUID, UUID]  # The record that carries the flag, and its twin.

JOB = "lookalikes"
LONGEST_DAY = timedelta(hours=25)
LATER = ["collected_at", "received_at", "id"]
EARLIER = [f"-{name}" for name in LATER]


def flag(*, now: datetime) -> bool:
    """One pass. True if there is more."""
    if feed.behind(JOB):
        with feed.next_batch(JOB) as batch:
            verbs = ["record.created", "record.corrected", "record.reinstated", "record.voided"]
            changes = list(batch.filter(type__in=verbs).values_list("record", "record__type", "version"))
            new = {record for record, _, version in changes if version == 1}
            types = {record: type for record, type, _ in changes}
            if amended := {record for record, _, version in changes if version != 1}:
                follow(amended, now=now, wait=True)
                # Typed three times, the middle one is flagged on both sides. When it goes, the others meet.
                for side in ("record", "twin"):
                    types.update(_flags_on(amended).values_list(side, f"{side}__type"))
            for type in Type.objects.filter(id__in=set(types.values()), lookalike_minutes__gt=0):
                changed = {record for record, its_type in types.items() if its_type == type.id}
                _open(_pairs(type, changed, new), now)
    return feed.behind(JOB)


def why_over(flag: Dispute) -> Decision | None:
    """Why there is nothing left to judge, if so. `_nearest_twins` asks the database the same."""
    one, other = flag.record, flag.twin
    assert one and other
    if not (one.live and other.live):
        return Decision.ONE_VOID
    same = one.quantity and _content(one) == _content(other)
    near = abs(one.collected_at - other.collected_at) <= timedelta(minutes=one.type.lookalike_minutes)
    same_day = timezone.localdate(one.collected_at) == timezone.localdate(other.collected_at)
    on_paper = one.entered_by_id or other.entered_by_id
    return None if same and (near or (on_paper and same_day)) else Decision.UNLIKE


def follow(changed: Collection[UUID], *, now: datetime, wait: bool = False) -> None:
    """Bring the open flags on these records up to date.

    A caller that has locked records must not `wait`: whoever has locked a flag may be waiting for them.
    """
    flags = _flags_on(changed).filter(state=Dispute.State.OPEN).order_by("id")
    flags = flags.select_related("collector", "twin", "record__type", "record__source")
    over, moved = [], []
    for flag in flags.select_for_update(of=["self"], no_key=True, skip_locked=not wait):
        assert flag.record
        if decision := why_over(flag):
            flag.decision = decision
            over.append(flag)
        elif _content(flag) != _content(flag.record) or flag.collected_at != flag.record.collected_at:
            moved.append(Dispute(id=flag.id, **disputes.listed_as(flag.record)))
    Dispute.objects.bulk_update(moved, fields.CORE)
    _close(over, now)


def is_open_again(flag: Dispute) -> bool:
    """Whether its pair has a newer flag."""
    pair = [flag.record_id, flag.twin_id]
    return Dispute.objects.open().filter(record__in=pair, twin__in=pair).exists()


def _flags_on(records: Collection[UUID]) -> QuerySet[Dispute]:
    return Dispute.objects.filter(Q(record__in=records) | Q(twin__in=records), kind=Dispute.Kind.LOOKALIKE)


def _content(row: Record | Dispute) -> tuple[int | None, ...]:
    return row.type_id, row.source_id, row.quantity


def _close(flags: list[Dispute], now: datetime) -> None:
    closed = {"state": Dispute.State.DECIDED, "decided_at": now, "changed_at": now}
    for decision in {flag.decision for flag in flags}:
        ids = [flag.id for flag in flags if flag.decision == decision]
        Dispute.objects.filter(id__in=ids).update(decision=decision, version=F("version") + 1, **closed)
    for flag in flags:
        flag.state, flag.decided_at, flag.version = Dispute.State.DECIDED, now, flag.version + 1
    Event.objects.bulk_create(events.of_dispute("decided", flag, Act(None, now)) for flag in flags)


def _pairs(type: Type, changed: set[UUID], new: set[UUID]) -> list[Pair]:
    """Those to flag now."""
    # A record that arrives late may be the earlier twin of one that is already here.
    later = _nearest_twins(type, changed, LATER)
    earlier = _nearest_twins(type, changed | set(later.values()), EARLIER)
    involved = {*later, *later.values(), *earlier, *earlier.values()}
    flags = list(_flags_on(involved).values_list("record", "twin", "state", "decision"))
    waiting = [(record, twin) for record, twin, state, _ in flags if state == Dispute.State.OPEN]
    judged = _judged_real({record for record, *_, decision in flags if decision == Decision.BOTH_REAL})
    known = {frozenset(pair) for pair in waiting + judged}
    carriers = {record for record, _ in waiting}
    pairs = [pair for pair in earlier.items() if pair[0] not in carriers and frozenset(pair) not in known]
    # A record that carries one flag gets another only for a twin that nobody would otherwise look at.
    noticed = {record for pair in waiting + pairs for record in pair}
    for pair in [*earlier.items(), *((twin, record) for record, twin in later.items())]:
        if not noticed.issuperset(pair) and frozenset(pair) not in known:
            pairs.append(pair)
            noticed.update(pair)
    # Beside a record that has been flagged before, the newcomer is "the second".
    veterans = {record for record, *_ in flags}
    return [
        (twin, record) if record in veterans and twin in new else (record, twin) for record, twin in pairs
    ]


def _judged_real(records: set[UUID]) -> list[Pair]:
    """The pairs that still have the type, source and quantity that a person called two collections."""
    judged = Dispute.objects.filter(
        record__in=records,
        decision=Decision.BOTH_REAL,
        type=F("record__type"),
        source=F("record__source"),
        quantity=F("record__quantity"),
    )
    # Some stored flags have this decision only because one of the two was void at the time.
    rows = judged.values_list("record", "twin", _last_change("record"), _last_change("twin"))
    return [(record, twin) for record, twin, *changes in rows if "record.voided" not in changes]


def _last_change(side: str) -> Subquery:
    """What had last happened to this side of a flag when it was decided."""
    before = Event.objects.filter(record=OuterRef(side), version__gt=0, at__lte=OuterRef("decided_at"))
    return Subquery(before.order_by("-version").values("type")[:1])


def _nearest_twins(type: Type, ids: Collection[UUID], order: list[str]) -> dict[UUID, UUID]:
    sign, within = (1, "collected_at__lte") if order is LATER else (-1, "collected_at__gte")
    on_paper = Q(entered_by__isnull=False) | Q(IsNull(OuterRef("entered_by"), False))  # Its time is a guess.
    twins = (
        Record.objects.live()
        .filter(type=type, source=OuterRef("source"), quantity=OuterRef("quantity"))
        .filter(keyset.beyond(order, [OuterRef(name) for name in LATER]), **{within: OuterRef("day_edge")})
        .filter(Q(**{within: OuterRef("window_edge")}) | on_paper & Q(collected_at__date=OuterRef("day")))
        .order_by(*order)
    )
    found = (
        Record.objects.live()
        .filter(id__in=ids, quantity__gt=0)
        .alias(
            window_edge=F("collected_at") + sign * timedelta(minutes=type.lookalike_minutes),
            day_edge=F("collected_at") + sign * LONGEST_DAY,
            day=TruncDate("collected_at"),
        )
        .values_list("id", Subquery(twins.values("id")[:1]))
    )
    return {record: twin for record, twin in found if twin}


def _open(pairs: list[Pair], now: datetime) -> None:
    records = Record.objects.in_full().in_bulk({record for record, _ in pairs})
    before = Dispute.objects.filter(kind=Dispute.Kind.LOOKALIKE, record__in=records)
    counts, flags = Counter(before.values_list("record", flat=True)), []
    for id, twin in pairs:
        flags.append(_new(records[id], twin, counts[id], now))
        counts[id] += 1
    Dispute.objects.bulk_create(flags)
    Event.objects.bulk_create(events.of_dispute("opened", flag, Act(None, now)) for flag in flags)


def _new(record: Record, twin: UUID, carried: int, now: datetime) -> Dispute:
    """Its id derives from how many flags the record has `carried`."""
    name = f"lookalike {carried}" if carried else "lookalike"
    return disputes.about(
        record,
        Dispute.Kind.LOOKALIKE,
        id=keys.dispute_id(record.collector, record.key, name),
        twin_id=twin,
        collector=record.collector,
        key=record.key,
        receipt=record.receipt,
        opened_at=now,
    )
