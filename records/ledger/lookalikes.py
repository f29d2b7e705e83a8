"""Flag records that may be one collection typed twice. It never blocks and never merges.

A flag is about a pair as it stands. Flags are opened by following the numbered events, since two records
written at once cannot see each other. They are closed by the change itself, or failing that by its event.
"""

from collections import Counter
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Count, F, QuerySet
from django.utils import timezone

from records.db import transactions
from records.history import events, feed
from records.history.events import Act
from records.ledger import disputes, paper, twins
from records.ledger.twins import Pair
from records.models import Dispute, Event, Record, Source, Type
from records.values import fields, keys
from records.values.batches import batched

Decision = Dispute.Decision

JOB = "lookalikes"
PART = 100  # Flags opened or closed in one transaction, so that no save waits long.
CROWD = 20


def flag(*, now: datetime, review: Callable[[set[UUID], list[Pair]], list[Pair]] | None = None) -> bool:
    """One pass. True if there is more. `review` is given the changed records, and may amend their pairs."""
    if feed.behind(JOB):
        after = feed.position(JOB)
        upto = min(after + feed.BATCH, feed.head())
        verbs = ["record.created", "record.corrected", "record.reinstated", "record.voided"]
        batch = feed.between(after, upto).filter(type__in=verbs)
        changes = list(batch.values_list("record", "record__type", "version"))
        new = {record for record, _, version in changes if version == 1}
        types = {record: type for record, type, _ in changes}
        if amended := {record for record, _, version in changes if version != 1}:
            _follow_in_parts(_open_on(amended), now)
            # Typed three times, the middle one is flagged on both sides. When it goes, the others meet.
            for side in ("record", "twin"):
                types.update(Dispute.objects.flags_on(amended).values_list(side, f"{side}__type"))
        # The search is the slow part, so it holds no lock. What changes meanwhile has a later event.
        pairs: list[Pair] = []
        for type in Type.objects.filter(id__in=set(types.values()), lookalike_minutes__gt=0):
            changed = {record for record, its_type in types.items() if its_type == type.id}
            pairs += twins.to_flag(type, changed, new)
        _open_in_parts(review(set(types), pairs) if review else pairs, after, upto, now)
    return feed.behind(JOB)


def close_shared(*, now: datetime) -> bool:
    """One part of the open flags on sources that are shared. True if there may be more."""
    ids = list(on_shared_sources().values_list("id", flat=True)[:PART])
    _follow_in_parts(ids, now)
    return len(ids) == PART


def on_shared_sources() -> QuerySet[Dispute]:
    """Less those between a collector's own entry and their sheet, which sharing does not explain."""
    flags = Dispute.objects.flags().open().filter(record__source__shared=True)
    return flags.exclude(
        record__entered_by=None, twin__key__startswith=paper.ROW, twin__collector=F("collector")
    )


def crowded_sources() -> list[tuple[Source, int]]:
    """Those that raise so many that they may be shared, with how many of theirs are open."""
    flags = Dispute.objects.flags().open()
    counts = flags.values_list("source", "source__code", "source__name", "source__shared").annotate(
        n=Count("*")
    )
    return [
        (Source(id=id, code=code, name=name, shared=shared), count)
        for id, code, name, shared, count in counts.filter(n__gte=CROWD).order_by("-n")[:3]
    ]


def why_over(flag: Dispute) -> Decision | None:
    """Why there is nothing left to judge, if so. `twins` asks the database the same."""
    one, other = flag.record, flag.twin
    assert one and other
    if not (one.live and other.live):
        return Decision.ONE_VOID
    same = one.quantity and (one.type_id, one.quantity) == (other.type_id, other.quantity)
    near = abs(one.collected_at - other.collected_at) <= timedelta(minutes=one.type.lookalike_minutes)
    same_day = timezone.localdate(one.collected_at) == timezone.localdate(other.collected_at)
    on_paper = one.entered_by_id or other.entered_by_id
    alike = same and (near or (on_paper and same_day))
    late = paper.may_repeat(one, other) or paper.may_repeat(other, one)
    return None if (alike or late) and _same_source(one, other) else Decision.UNLIKE


def _same_source(one: Record, other: Record) -> bool:
    """A merge moves records in parts, so one of the two may still be on its way."""
    if one.source_id == other.source_id:
        return True
    return (one.source.merged_into_id or one.source_id) == (other.source.merged_into_id or other.source_id)


def follow(changed: Collection[UUID], *, now: datetime) -> None:
    """Bring the open flags on these records up to date. Any beyond one part are left to the worker."""
    if ids := _open_on(changed):
        _follow(ids[:PART], now, wait=False)


def _open_on(records: Collection[UUID]) -> list[UUID]:
    # Sifted here, since SQLite would read the whole queue by its index on the state.
    flags = Dispute.objects.flags_on(records).values_list("id", "state")
    return [id for id, state in flags if state == Dispute.State.OPEN]


def _follow_in_parts(ids: list[UUID], now: datetime) -> None:
    for part in batched(ids, PART):
        with transactions.unhurried():
            _follow(part, now, wait=True)


def _follow(ids: list[UUID], now: datetime, *, wait: bool) -> None:
    """A caller that has locked records must not `wait`: whoever has locked a flag may be waiting for them."""
    flags = Dispute.objects.filter(id__in=ids).order_by("id")
    flags = flags.select_related("collector", "twin", "record__type", "record__source")
    locked = list(flags.select_for_update(of=["self"], no_key=True, skip_locked=not wait))
    suspects = [flag.id for flag in locked if flag.record and flag.record.source.shared]
    shared = set(on_shared_sources().filter(id__in=suspects).values_list("id", flat=True))
    over, moved = [], []
    for flag in locked:
        assert flag.record
        if not flag.is_open:
            continue
        if decision := why_over(flag) or (flag.id in shared and Decision.SHARED):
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


def _open_in_parts(pairs: list[Pair], after: int, upto: int, now: datetime) -> None:
    """The job's place moves on with the last part. After a crash, the search finds those that are left."""
    for start in range(0, len(pairs) or 1, PART):
        with feed.advancing(JOB) as place:
            if place.position != after:  # Another worker has done these.
                return
            _open(pairs[start : start + PART], now)
            if start + PART >= len(pairs):
                place.position = upto


def _open(pairs: list[Pair], now: datetime) -> None:
    records = Record.objects.in_full().in_bulk({record for record, _ in pairs})
    before = list(Dispute.objects.flags().filter(record__in=records).values_list("record", "twin", "state"))
    opened_since = {(record, twin) for record, twin, state in before if state == Dispute.State.OPEN}
    counts, flags = Counter(record for record, *_ in before), []
    for id, twin in pairs:
        if (id, twin) not in opened_since:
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
