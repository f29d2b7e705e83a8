from __future__ import annotations

from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records.content import Content
from records.models.catalog import Source, Type
from records.models.records import Record


class Disputes(models.QuerySet["Dispute"]):
    def open(self) -> Disputes:
        return self.filter(state=Dispute.State.OPEN)

    def seen_by(self, user: User) -> Disputes:
        return self if user.is_operator else self.filter(collector=user)

    def in_full(self) -> Disputes:
        return self.select_related("collector", "type", "source", "record__type", "record__source")


class Dispute(models.Model):
    """Something that a person must judge."""

    class Kind(models.TextChoices):
        CONFLICT = "conflict", _("Sent twice, differently")
        REFERENCE = "reference", _("Slip number used again")

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        DECIDED = "decided", _("Decided")

    id = models.UUIDField(primary_key=True)
    kind = models.CharField(max_length=10, choices=Kind.choices)
    state = models.CharField(max_length=7, choices=State.choices, default=State.OPEN)
    collector = models.ForeignKey(User, models.PROTECT, related_name="+")
    key = models.CharField(max_length=255)
    receipt = models.CharField(max_length=9)
    opened_at = models.DateTimeField()
    record = models.ForeignKey(Record, models.PROTECT, null=True, related_name="disputes")

    # The held content, whole, as ASCII-escaped JSON; then as much of it as could be read, for lists.
    submitted = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    type = models.ForeignKey(Type, models.PROTECT, null=True, related_name="+")
    source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="+")
    quantity = models.BigIntegerField(null=True)
    collected_at = models.DateTimeField()

    objects = Disputes.as_manager()

    class Meta:
        constraints = [
            # The same content under the same key is held once.
            models.UniqueConstraint(
                fields=["key", "collector", "fingerprint"],
                condition=~Q(fingerprint=""),
                name="dispute_once_per_content",
            ),
        ]
        indexes = [
            models.Index(fields=["state", "opened_at", "id"], name="dispute_queue"),
            models.Index(fields=["receipt"], name="dispute_by_receipt"),
        ]

    def get_absolute_url(self) -> str:
        return f"/disputes/{self.id}/"

    @cached_property
    def content(self) -> Content:
        return Content.from_json(self.submitted)
