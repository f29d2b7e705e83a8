import uuid
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q

from accounts.models import User
from records.models.catalog import Source
from records.models.records import Record
from records.values import payloads


class Event(models.Model):
    """One line of history. Triggers forbid deleting it, and every change but giving it a number."""

    uuid = models.UUIDField(default=uuid.uuid4)
    # Given after commit: ids are handed out before, so a reader who followed them would skip a slow one.
    number = models.BigIntegerField(null=True)
    type = models.CharField(max_length=32)
    at = models.DateTimeField()
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    reason = models.TextField(blank=True)
    record = models.ForeignKey(Record, models.PROTECT, null=True, related_name="events", db_index=False)
    # The version of the record that this event made, if it made one.
    version = models.PositiveIntegerField(null=True)
    dispute = models.ForeignKey("Dispute", models.PROTECT, null=True, related_name="events", db_index=False)
    # So that a source's statement can show what was corrected away from it.
    former_source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="+", db_index=False)
    # The ordinary flow of collections, which would drown the activity page.
    routine = models.BooleanField(default=False)
    # The subject as it then stood. ASCII-escaped JSON text, because jsonb refuses NUL. See payloads.py.
    payload = models.TextField()

    class Meta:
        constraints = [
            # No version of a record is made twice.
            models.UniqueConstraint(fields=["record", "version"], name="event_once_per_version"),
            models.UniqueConstraint(
                fields=["number"], condition=Q(number__isnull=False), name="event_number_once"
            ),
        ]
        indexes = [
            models.Index(fields=["dispute"], condition=Q(dispute__isnull=False), name="event_by_dispute"),
            models.Index(fields=["id"], condition=Q(number=None), name="event_unnumbered"),
            models.Index(fields=["id"], condition=Q(routine=False), name="event_activity"),
            models.Index(
                fields=["former_source"], condition=Q(former_source__isnull=False), name="event_moved"
            ),
        ]

    @cached_property
    def data(self) -> dict[str, Any]:
        return payloads.read(self.payload)


class Cursor(models.Model):
    """How far a job has read. Locking the row keeps the job to one worker."""

    job = models.CharField(max_length=32, primary_key=True)
    position = models.BigIntegerField(default=0)
