"""Say again how a record stands, at a version above any that a restore lost."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet

from records.history import events
from records.history.events import Act
from records.ledger import amendments
from records.models import Event, LostRecord, Photo, Record
from records.photos import album


def restate(ids: Collection[UUID], act: Act, *, counted: Collection[UUID] = ()) -> None:
    """Other programs take those that are not among the `counted` to be void."""
    records = Record.objects.filter(id__in=ids).locked()
    amendments.raise_versions(records)
    Event.objects.bulk_create(
        events.of_restated_record(record, act, was_counted=record.id in counted) for record in records
    )


def of_those_sent_again(batch: QuerySet[Event], *, now: datetime) -> None:
    """Each comes back at version 1, since a save reads nothing. That cannot outrank the news of its loss."""
    new = batch.filter(version=1).values("record")
    if ids := list(LostRecord.objects.filter(id__in=new).values_list("id", flat=True)):
        restate(ids, Act(None, now))
        LostRecord.objects.filter(id__in=ids).delete()
    # The restore may have carried its photo over.
    album.announce(list(Photo.objects.filter(id__in=new).values_list("id", flat=True)), Act(None, now))
