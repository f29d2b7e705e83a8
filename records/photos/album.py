"""Keeping photos. A record takes one, for good: the same bytes again are a repeat, and others are refused."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from accounts.models import User
from records.db import keyset, transactions
from records.history import events
from records.history.events import Act
from records.models import Event, Photo, Record
from records.photos import pictures

ADDED = "record.photo_added"
BATCH = 20  # Photos in memory at a time.

Store = Callable[[Photo, Act], bool]


class Result(StrEnum):
    FIRST = "first"
    REPEAT = "repeat"
    OTHER = "other"  # It has another.


def add(record: Record, data: bytes, act: Act) -> Result:
    """Whoever may see a record may add its photo. It may raise `pictures.Unfit` or `pictures.Busy`."""
    return keep(record.id, record.collector, data, act)


def store(photo: Photo, act: Act) -> bool:
    """In the caller's transaction. The database says who is first: a rival waits on the id, and loses."""
    # The record before the photo, as a decision takes them, so that the two cannot deadlock.
    Record.objects.select_for_update(no_key=True).filter(id=photo.id).exists()
    try:
        with transaction.atomic():
            photo.save(force_insert=True)
    except IntegrityError:
        if not _name_of(photo.id):
            raise
        return False
    announce([photo.id], act)
    return True


def keep(id: UUID, collector: User, data: bytes, act: Act, *, store: Store = store) -> Result:
    """For the record that has this id, or will."""
    pictures.check(data)
    sha256 = hashlib.sha256(data).hexdigest()
    if not (kept := _name_of(id)):
        picture = pictures.read(data)
        photo = Photo(id, sha256, collector=collector, added_at=act.now, **vars(picture))
        photo.added_by = act.actor or collector
        photo.checksum = pictures.checksum(picture.thumbnail, picture.image)
        with transactions.bounded():
            if store(photo, act):
                return Result.FIRST
        kept = _name_of(id)
    return Result.REPEAT if kept == sha256 else Result.OTHER


def copy(id: UUID, to: Record, act: Act) -> None:
    """Give a record the photo that was kept under this id, if there is one and the record has none."""
    if photo := Photo.objects.filter(id=id).first():
        photo.id = to.id
        store(photo, act)


def announce(ids: Collection[UUID], act: Act) -> None:
    """Put each photo in its record's history, once both are here."""
    if not (photos := Photo.objects.light().select_related("added_by").in_bulk(ids)):
        return
    # Locked, so that the event shows the record as it stands, and is written once.
    records = Record.objects.filter(id__in=photos).locked()
    told = set(Event.objects.filter(record__in=records, type=ADDED).values_list("record", flat=True))
    Event.objects.bulk_create(_event(each, photos[each.id], act) for each in records if each.id not in told)


def batches(photos: QuerySet) -> Iterator[list[Photo]]:
    """With their images."""
    for rows in keyset.batches(photos.values_list("pk", named=True)):
        for start in range(0, len(rows), BATCH):
            ids = [row.pk for row in rows[start : start + BATCH]]
            yield list(Photo.objects.using(photos.db).filter(id__in=ids))


def is_whole(photo: Photo) -> bool:
    # In a damaged SQLite file a column may hold anything.
    if not all(isinstance(each, bytes | memoryview) for each in (photo.thumbnail, photo.image)):
        return False
    return photo.checksum == pictures.checksum(photo.thumbnail, photo.image)


def data(photo: Photo) -> dict[str, Any]:
    """As other programs see it."""
    url = f"/api/v1/records/{photo.id}/photo"
    return {"state": "kept", "sha256": photo.sha256, "width": photo.width, "height": photo.height, "url": url}


def _event(record: Record, photo: Photo, act: Act) -> Event:
    """It makes no version, so a correction that someone has open stays good."""
    routine = photo.added_by_id == record.collector_id
    event = events.of_record(
        "photo_added", record, Act(photo.added_by, act.now), version=None, routine=routine
    )
    event.payload = json.dumps(json.loads(event.payload) | {"photo": data(photo)})
    return event


def _name_of(id: UUID) -> str | None:
    return Photo.objects.filter(id=id).values_list("sha256", flat=True).first()
