from __future__ import annotations

from uuid import UUID

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Upper
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records.models.catalog import Source, Type
from records.models.circumstances import Circumstances
from records.models.lateness import LATE
from records.values import quantities

LIVE = ~Q(status="void")
UNSIGNED = ~Q(handover="signed") & ~Q(handover="none")


class Records(models.QuerySet["Record"]):
    def live(self) -> Records:
        return self.filter(LIVE)

    def seen_by(self, user: User) -> Records:
        return self if user.sees_everything else self.filter(collector=user)

    def in_full(self) -> Records:
        return self.select_related("collector", "type", "source")

    def locked(self) -> list[Record]:
        """In full, until the transaction ends. Always in one order, so that two callers cannot deadlock."""
        return list(self.in_full().select_for_update(of=["self"], no_key=True).order_by("id"))


class Record(Circumstances):
    """One collection. A trigger forbids deleting it."""

    class Status(models.TextChoices):
        ACCEPTED = "accepted", _("Accepted")
        APPROVED = "approved", _("Approved")
        VOID = "void", _("Void")

    class Handover(models.TextChoices):
        DUE = "due"
        SIGNED = "signed"
        CHANGED = "changed"  # Since it was signed for, so the next handover has an adjustment.
        NONE = "none"  # It is due in none: it was imported, or its type was not handed over.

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
    extra = models.JSONField(null=True, help_text="The type's own fields that are filled, by code, as text.")
    status = models.CharField(max_length=8, choices=Status.choices, default=Status.ACCEPTED)
    version = models.PositiveIntegerField(default=1)
    entered_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False, help_text="Set on a paper slip."
    )
    handover = models.CharField(max_length=7, choices=Handover.choices, default=Handover.DUE)
    # What the office last did to it, other than approve it, so that lists can tell the collector.
    # One that was mended before it was recorded is corrected from the start.
    corrected = models.BooleanField(default=False)
    changed_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)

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
            models.Index(fields=["collected_at"], name="record_by_time"),
            models.Index(fields=["collector", "collected_at"], name="record_by_collector"),
            models.Index(fields=["source", "collected_at"], name="record_by_source"),
            models.Index(fields=["collected_at", "id"], condition=Q(status="void"), name="record_void"),
            models.Index(fields=["source", "quantity", "collected_at"], name="record_twins"),
            models.Index(
                fields=["collector", "handover", "collected_at"], condition=UNSIGNED, name="record_unsigned"
            ),
            models.Index(
                fields=["collector", "changed_at"],
                condition=Q(changed_at__isnull=False),
                name="record_changed",
            ),
            models.Index(Upper("reference"), condition=~Q(reference=""), name="record_by_slip"),
            models.Index(fields=["received_at"], condition=LATE, name="record_late"),
            models.Index(fields=["collected_at"], condition=Q(latitude__isnull=False), name="record_placed"),
            models.Index(
                fields=["imported", "status"], condition=Q(imported__isnull=False), name="record_imported"
            ),
        ]

    @staticmethod
    def address(id: UUID | None) -> str:
        return f"/records/{id}/"

    def get_absolute_url(self) -> str:
        return self.address(self.id)

    @property
    def live(self) -> bool:
        return self.status != self.Status.VOID

    @property
    def amount(self) -> tuple[Type, int]:
        return self.type, self.quantity

    @property
    def counted(self) -> int:
        """What it adds to a total."""
        return self.quantity if self.live else 0
