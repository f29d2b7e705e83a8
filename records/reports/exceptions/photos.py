"""Checks of a record's photo."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from records.ledger import entry_photos
from records.models import Photo, Record, Type
from records.reports.exceptions import findings
from records.reports.exceptions.findings import Finding, Reason, Row
from records.values import times
from records.values.batches import batched

OVERDUE = timedelta(days=3)


def reused(records: QuerySet[Record]) -> Iterator[Finding]:
    """The same file, byte for byte. One picture may serve all that was taken at a stop that day."""
    earlier = Photo.objects.filter(sha256=OuterRef("sha256"), added_at__lt=OuterRef("added_at"))
    copies = Photo.objects.filter(Exists(earlier), id__in=records.values("id"))
    for batch in batched(copies.values_list("id", "sha256"), 1000):
        names = dict(batch)
        uses = _uses(list(set(names.values())))
        for row in findings.read(Record.objects.filter(id__in=names)):
            for other in uses[names[row.id]]:
                if other.id == row.id:
                    break
                if (other.source_id, timezone.localdate(other.collected_at)) != (row.source_id, row.day):
                    text = _("The same photo as %(receipt)s, of %(day)s.")
                    values = {"receipt": other.receipt, "day": times.day(other.collected_at)}
                    yield Finding(row, Reason.PHOTO_REUSED, text % values)
                    break


def _uses(names: Sequence[str]) -> dict[str, list[Record]]:
    """The live records that have each photo, in the order in which they were given it."""
    photos = dict(Photo.objects.filter(sha256__in=names).order_by("added_at").values_list("id", "sha256"))
    records = Record.objects.live().only("receipt", "source", "collected_at").in_bulk(photos)
    found = defaultdict(list)
    for id, name in photos.items():
        if id in records:
            found[name].append(records[id])
    return found


def overdue(records: QuerySet[Record], *, now: datetime) -> Iterator[Finding]:
    asked = Q(photo_taken=True) | Q(type__in=Type.objects.filter(photo=Type.Photo.REQUIRED))
    lacking = records.filter(asked, ~Exists(Photo.objects.filter(id=OuterRef("id"))))
    lacking = lacking.filter(entered_by=None, received_at__lt=now - OVERDUE)
    for record in lacking.select_related("type").iterator():
        if entry_photos.awaits(record):
            text = _("Its photo has not come, %(days)s days after it arrived.")
            cells = (getattr(record, name) for name in Row._fields[1:])
            row = Row(timezone.localdate(record.collected_at), *cells)
            yield Finding(row, Reason.PHOTO_OVERDUE, text % {"days": (now - record.received_at).days})
