"""What `verify` asks of photos. Only the checksum reads the images, a few at a time."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from records.db import keyset
from records.models import Event, Photo, Record
from records.photos import album


def problems(photos: list[Photo]) -> Iterator[str]:
    ids = [photo.id for photo in photos]
    records = Record.objects.only("collector", "received_at").in_bulk(ids)
    names = defaultdict(list)
    for event in Event.objects.filter(record__in=ids, type=album.ADDED):
        names[event.record_id].append(event.data["photo"]["sha256"])
    for photo in photos:
        if not (record := records.get(photo.id)):  # It waits for one.
            continue
        if record.collector_id != photo.collector_id:
            yield f"The photo of record {photo.id} is filed under another collector."
        told = names[photo.id]
        # The worker writes the event of one that a restore carried over before its record came again.
        if told != [photo.sha256] and (told or record.received_at <= photo.added_at):
            yield f"The photo of record {photo.id} does not agree with its history."
    for batch in album.batches(Photo.objects.filter(id__in=ids)):
        yield from (f"The photo {photo.id} is damaged." for photo in batch if not album.is_whole(photo))


def missing() -> Iterator[str]:
    added = Event.objects.filter(type=album.ADDED).only("record")
    for event in keyset.stream(added.exclude(Exists(Photo.objects.filter(id=OuterRef("record"))))):
        yield f"Record {event.record_id} has lost its photo."
