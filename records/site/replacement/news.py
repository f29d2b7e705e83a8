"""Tell other programs what a restore lost, in events that outrank those they have had."""

from collections import Counter
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import Max

from records.db import keyset
from records.history import events
from records.history.events import Act
from records.ledger import restatements
from records.models import Carryover, Dispute, Endpoint, Event, Handover, Job, LostRecord, Record, Restoration
from records.site.replacement.sides import carry, present

# A version alone could be the same on two sides that parted at an earlier restore.
_TELLING = {
    Record: ("version", "received_at", "changed_at"),
    Dispute: ("version", "opened_at", "changed_at"),
    Handover: ("signed_at",),
}
_OF_RESTORES = ("site.restored", "restore.voided", "dispute.lost", "handover.lost", "period.lost")


def carry_over() -> None:
    """Who must be told, and what earlier restores have said, which may not have been delivered yet."""
    _endpoints()
    for earlier in list(present(Restoration).select_related("carryover")):
        copy, _ = Restoration.objects.get_or_create(
            lost_from=earlier.lost_from, lost_until=earlier.lost_until
        )
        if learnt := getattr(earlier, "carryover", None):
            learnt.restoration_id = copy.id
            learnt.save(using="default")
    for batch in keyset.batches(present(LostRecord)):
        LostRecord.objects.bulk_create(batch, ignore_conflicts=True)
    known = set(Event.objects.filter(type__in=_OF_RESTORES).values_list("uuid", flat=True))
    for said in keyset.batches(present(Event).filter(type__in=_OF_RESTORES, record=None)):
        Event.objects.bulk_create(
            Event(
                uuid=each.uuid,
                type=each.type,
                at=each.at,
                reason=each.reason,
                payload=each.payload,
                routine=True,
            )
            for each in said
            if each.uuid not in known
        )


def _endpoints() -> None:
    endpoints = list(present(Endpoint))
    removed = Endpoint.objects.exclude(secret__in=[each.secret for each in endpoints])
    # One that the backup was in the middle of removing is left to that job.
    going = Job.objects.unfinished().filter(kind=Job.Kind.REMOVE_WEBHOOK).values_list("subject", flat=True)
    removed.exclude(id__in=list(going)).delete()
    for endpoint in endpoints:
        if not Endpoint.objects.filter(secret=endpoint.secret).update(active=endpoint.active):
            carry(endpoint)


def highest_version() -> int:
    """Of any record in the present data."""
    of_records = present(Record).aggregate(most=Max("version"))["most"] or 0
    return max(of_records, present(Carryover).aggregate(most=Max("highest_version"))["most"] or 0)


def of_records(act: Act) -> Counter[str]:
    """Returns how many are `lost`, and how many have `changed` back."""
    counts, version = Counter[str](), Carryover.used_versions()
    for lost, changed in _differences(Record):
        gone = list(present(Record).select_related("collector", "type", "source").filter(id__in=lost))
        Event.objects.bulk_create(events.of_lost_record(record, version, act) for record in gone)
        LostRecord.objects.bulk_create([LostRecord(id) for id in lost], ignore_conflicts=True)
        counted = present(Record).filter(id__in=changed).exclude(status=Record.Status.VOID)
        restatements.restate(changed, act, counted=set(counted.values_list("id", flat=True)))
        # A phone that was told of the lost change asks again.
        amended = present(Record).filter(id__in=changed).exclude(changed_at=None)
        Record.objects.filter(id__in=list(amended.values_list("id", flat=True))).update(changed_at=act.now)
        counts.update(lost=len(lost), changed=len(changed))
    return counts


def of_disputes_and_handovers(act: Act) -> None:
    subjects: list[tuple[Any, Any]] = [(Dispute, events.dispute_data), (Handover, events.handover_data)]
    for model, data in subjects:
        for lost, changed in _differences(model):
            sides = {
                "lost": present(model).filter(id__in=lost),
                "restored": model.objects.filter(id__in=changed),
            }
            Event.objects.bulk_create(
                events.of_restore(f"{model._meta.model_name}.{verb}", data(row), act)
                for verb, rows in sides.items()
                for row in rows.select_related("collector")
            )


def _differences(model: Any) -> Iterator[tuple[list[UUID], list[UUID]]]:
    """In batches: those that the backup lacks, and those that it alone has, or has otherwise."""
    columns, in_both = ("pk", *_TELLING[model]), 0
    for batch in keyset.batches(present(model).values_list(*columns, named=True)):
        ours = {row.pk: row for row in _beside(batch, model.objects, columns)}
        lost = [row.pk for row in batch if row.pk not in ours]
        changed = [row.pk for row in batch if ours.get(row.pk, row) != row]
        in_both += len(batch) - len(lost)
        if lost or changed:
            yield lost, changed
    if in_both == model.objects.count():  # As usual. The site is closed, so the second pass is spared.
        return
    for batch in keyset.batches(model.objects.values_list("pk", named=True)):
        if back := set(batch) - set(_beside(batch, present(model), ["pk"])):
            yield [], [row.pk for row in back]


def _beside(batch: list[Any], rows: Any, columns: Any) -> Any:
    """The other side's rows in the same stretch of ids."""
    return rows.filter(pk__range=(batch[0].pk, batch[-1].pk)).values_list(*columns, named=True)
