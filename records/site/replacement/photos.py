"""A restore keeps the photos of the replaced data. One whose record is lost waits for it to come again."""

import logging

from django.db import Error, transaction

from records.db import keyset, transactions
from records.history.events import Act
from records.models import Photo
from records.photos import album
from records.site.replacement.access import Ids
from records.site.replacement.sides import present

log = logging.getLogger(__name__)


def carry_over(ids: Ids, act: Act) -> None:
    """Damage among them must not stop the rest of a restore: phones send again what is left out."""
    try:
        for batch in keyset.batches(present(Photo).values_list("pk", named=True)):
            theirs = {row.pk for row in batch}
            ours = set(Photo.objects.filter(id__in=theirs).values_list("id", flat=True))
            for photos in album.batches(present(Photo).filter(id__in=theirs - ours)):
                _carry(list(filter(album.is_whole, photos)), ids, act)
    except Error as error:
        log.warning("Not every photo could be carried over: %s", transactions.in_brief(error))


def _carry(photos: list[Photo], ids: Ids, act: Act) -> None:
    for photo in photos:
        photo.collector_id, photo.added_by_id = ids[photo.collector_id], ids[photo.added_by_id]
    with transaction.atomic():
        Photo.objects.bulk_create(photos)
        album.announce([photo.id for photo in photos], act)
