"""Flag records that may be one collection typed twice. It never blocks and never merges.

It follows the numbered events, since two records inserted at once cannot see each other.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import TruncDate
from django.db.models.lookups import IsNull

from records.db import keyset
from records.history import events, feed
from records.history.events import Act
from records.ledger import disputes
from records.models import Dispute, Event, Record, Type
from records.values import keys

JOB = "lookalikes"
LONGEST_DAY = timedelta(hours=25)
LATER = ["collected_at", "received_at", "id"]
EARLIER = [f"-{name}" for name in LATER]


def flag(*, now: datetime) -> bool:
    """One pass. True if there is more."""
    if feed.behind(JOB):
        with feed.next_batch(JOB) as batch:
            verbs = ["record.created", "record.corrected", "record.reinstated"]
            changes = list(batch.filter(type__in=verbs).values_list("record", "record__type", "version"))
            for type in Type.objects.filter(id__in={type for _, type, _ in changes}, lookalike_minutes__gt=0):
                changed = {record for record, its_type, _ in changes if its_type == type.id}
                new = {record for record, _, version in changes if version == 1}
                _open(_pairs(type, changed, new), now)
    return feed.behind(JOB)


def bridge(voided: Record, act: Act) -> None:
    """Typed three times, the middle one is flagged on both sides. When it goes, compare those that remain."""
    flags = Dispute.objects.open().filter(Q(record=voided) | Q(twin=voided), kind=Dispute.Kind.LOOKALIKE)
    for flag in (
        flags.exclude(id__in=[act.dispute.id] if act.dispute else []).select_for_update().order_by("id")
    ):
        assert flag.record_id and flag.twin_id
        if flag.record_id == voided.id:
            _open(_pairs(voided.type, {flag.twin_id}, {flag.twin_id}), act.now)
        elif twin := _nearest_twins(voided.type, [flag.record_id], EARLIER).get(flag.record_id):
            flag.twin_id, flag.version = twin, flag.version + 1
            flag.save()
            events.of_dispute("rematched", flag, act).save()


def _pairs(type: Type, changed: set[UUID], new: set[UUID]) -> dict[UUID, UUID]:
    """Each record to flag, and its twin."""
    # A record that arrives late may be the earlier twin of one that is already here.
    later = _nearest_twins(type, changed, LATER)
    earlier = _nearest_twins(type, changed | set(later.values()), EARLIER)
    involved = {*later, *later.values(), *earlier, *earlier.values()}
    flags = Dispute.objects.filter(kind=Dispute.Kind.LOOKALIKE, record__in=involved)
    raised = dict(flags.values_list("record", "twin"))
    pairs = {
        record: twin
        for record, twin in earlier.items()
        if record not in raised and raised.get(twin) != record
    }
    for record, twin in later.items():
        # The later twin has used its one flag on another, so the newcomer carries this one.
        if record in new and raised.get(twin, record) != record and record not in raised:
            pairs.setdefault(record, twin)
    return pairs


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


def _open(pairs: dict[UUID, UUID], now: datetime) -> None:
    flags = [
        disputes.about(
            record,
            Dispute.Kind.LOOKALIKE,
            id=keys.dispute_id(record.collector, record.key, "lookalike"),
            twin_id=pairs[record.id],
            collector=record.collector,
            key=record.key,
            receipt=record.receipt,
            opened_at=now,
        )
        for record in Record.objects.in_full().filter(id__in=pairs)
    ]
    Dispute.objects.bulk_create(flags)
    Event.objects.bulk_create(events.of_dispute("opened", flag, Act(None, now)) for flag in flags)
