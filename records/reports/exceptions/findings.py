"""What the checks read, and what they say."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from records.models import Record, Token
from records.values.batches import batched


class Reason(TextChoices):
    RANGE = "range", _("Outside the range")
    AMOUNT = "amount", _("Not the usual amount")
    BACKDATED = "backdated", _("Dated back")
    FAR = "far", _("Far away")
    OFF_ROUND = "off-round", _("Off the rounds")
    TOO_SOON = "too-soon", _("Too soon")
    PHOTO_REUSED = "photo-reused", _("Photo used before")
    PHOTO_OVERDUE = "photo-overdue", _("Photo overdue")


class Row(NamedTuple):
    """As much of a record as the checks need. A month of whole ones would take several times as long."""

    day: date
    id: UUID
    key: str
    collector_id: int
    type_id: int
    source_id: int
    quantity: int
    collected_at: datetime
    received_at: datetime
    saved_at: datetime | None  # By the phone's clock, where the collector typed the time.
    entered_by_id: int | None
    latitude: float | None
    longitude: float | None
    accuracy: float | None

    @property
    def by_clock(self) -> bool:
        """Whether a clock gave its time. Nothing stored says so, but a typed time is a whole minute."""
        return not self.entered_by_id and bool(self.collected_at.second or self.collected_at.microsecond)


class Finding(NamedTuple):
    row: Row
    reason: Reason
    words: str


def checked() -> QuerySet[Record]:
    """Imported history was not made here, so nothing is known of how it was."""
    return Record.objects.live().filter(imported=None)


def read(records: QuerySet[Record]) -> list[Row]:
    zone, time = timezone.get_current_timezone(), Row._fields.index("collected_at") - 1
    found = records.values_list(*Row._fields[1:])
    return [Row(values[time].astimezone(zone).date(), *values) for values in found.iterator()]


def arrivals(rows: Iterable[Row]) -> dict[UUID, Token]:
    """The token that each came under, by the record's id. One that a decision made of a conflict has none."""
    found = {}
    for batch in batched(rows, 1000):
        ids = {(row.collector_id, row.key): row.id for row in batch}
        for token in Token.objects.filter(key__in={row.key for row in batch}):
            if id := ids.get((token.user_id, token.key)):
                found[id] = token
    return found
