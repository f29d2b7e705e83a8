from __future__ import annotations

import json
import uuid
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Upper
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records import quantities
from records.models.catalog import Source, Type

LIVE = ~Q(status="void")


class Records(models.QuerySet["Record"]):
    def live(self) -> Records:
        return self.filter(LIVE)

    def seen_by(self, user: User) -> Records:
        return self if user.is_operator else self.filter(collector=user)

    def in_full(self) -> Records:
        return self.select_related("collector", "type", "source")


class Record(models.Model):
    """One collection. A trigger forbids deleting it."""

    class Status(models.TextChoices):
        ACCEPTED = "accepted", _("Accepted")
        APPROVED = "approved", _("Approved")
        VOID = "void", _("Void")

    # Derived from the collector and the key: a second defence behind the token.
    id = models.UUIDField(primary_key=True)
    key = models.CharField(max_length=255)
    receipt = models.CharField(max_length=9)
    collector = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    type = models.ForeignKey(Type, models.PROTECT, related_name="records", db_index=False)
    source = models.ForeignKey(Source, models.PROTECT, related_name="records", db_index=False)
    quantity = models.BigIntegerField(help_text="In thousandths of the type's unit.")
    collected_at = models.DateTimeField()
    received_at = models.DateTimeField()
    reference = models.CharField(max_length=64, blank=True)
    note = models.TextField(blank=True)
    status = models.CharField(max_length=8, choices=Status.choices, default=Status.ACCEPTED)
    version = models.PositiveIntegerField(default=1)

    objects = Records.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(quantity__gte=0, quantity__lt=quantities.LIMIT), name="record_quantity_in_range"
            ),
            models.CheckConstraint(
                condition=Q(status__in=["accepted", "approved", "void"]), name="record_status_known"
            ),
            # One paper slip cannot count twice.
            models.UniqueConstraint(
                F("collector"),
                F("type"),
                Upper("reference"),
                condition=LIVE & ~Q(reference=""),
                name="record_reference_once",
            ),
        ]
        indexes = [
            models.Index(fields=["collected_at", "id"], name="record_by_time"),
            models.Index(fields=["collector", "collected_at"], name="record_by_collector"),
            models.Index(fields=["source", "collected_at"], name="record_by_source"),
            models.Index(fields=["receipt"], name="record_by_receipt"),
            models.Index(Upper("reference"), condition=~Q(reference=""), name="record_by_slip"),
        ]

    def get_absolute_url(self) -> str:
        return f"/records/{self.id}/"

    @property
    def live(self) -> bool:
        return self.status != self.Status.VOID


class Event(models.Model):
    """One line of history. Triggers forbid changing or deleting it."""

    uuid = models.UUIDField(default=uuid.uuid4)
    type = models.CharField(max_length=32)
    at = models.DateTimeField()
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    reason = models.TextField(blank=True)
    record = models.ForeignKey(Record, models.PROTECT, null=True, related_name="events", db_index=False)
    # The version of the record that this event made, if it made one.
    version = models.PositiveIntegerField(null=True)
    dispute = models.ForeignKey("Dispute", models.PROTECT, null=True, related_name="events", db_index=False)
    # The subject as it then stood. ASCII-escaped JSON text, because jsonb refuses NUL.
    payload = models.TextField()

    class Meta:
        constraints = [
            # No version of a record is made twice.
            models.UniqueConstraint(fields=["record", "version"], name="event_once_per_version"),
        ]
        indexes = [
            models.Index(fields=["dispute"], condition=Q(dispute__isnull=False), name="event_by_dispute"),
        ]

    @cached_property
    def data(self) -> dict[str, Any]:
        return dict(json.loads(self.payload))
