from __future__ import annotations

from django.db import models
from django.db.models import F, Q, Sum

from accounts.models import User
from records.models.catalog import Type
from records.models.records import Record

_ALL_DUE = F("expected") + F("brought_forward")


class Handovers(models.QuerySet["Handover"]):
    def balances(self) -> dict[tuple[int, int], int]:
        """What is owed, by collector and type, where that is anything. Below zero, the office owes it."""
        carried = self.filter(brought_forward__isnull=False).order_by().values_list("collector", "type")
        sums = carried.annotate(left=Sum(F("expected") - F("counted") - F("written_off")))
        return {(collector, type): owed for collector, type, owed in sums if owed}


class Handover(models.Model):
    """What a collector brought in, against what they had recorded. Amounts are in thousandths.

    One with no lines only pays in or writes off what was owed.
    """

    id = models.UUIDField(primary_key=True)
    collector = models.ForeignKey(User, models.PROTECT, related_name="+")
    type = models.ForeignKey(Type, models.PROTECT, related_name="+")
    signed_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    only_operator = models.BooleanField(default=False, help_text="Nobody else could have signed.")
    signed_at = models.DateTimeField()
    expected = models.BigIntegerField()
    counted = models.BigIntegerField()
    held = models.PositiveIntegerField(help_text="How many disputes held content at the time.")
    reason = models.TextField(blank=True)
    until = models.DateTimeField(
        null=True, help_text="What was collected from then on was left for the next."
    )
    brought_forward = models.BigIntegerField(
        null=True, help_text="What was owed before it. Null where its difference is only noted."
    )
    written_off = models.BigIntegerField(default=0)

    objects = Handovers.as_manager()

    class Meta:
        constraints = [
            # Nobody signs for their own records, unless they are the site's only operator.
            models.CheckConstraint(
                condition=~Q(signed_by=F("collector")) | Q(only_operator=True),
                name="handover_signed_by_another",
            ),
            # With no reason, the count is what was recorded, or that and up to all that was owed.
            models.CheckConstraint(
                condition=~Q(reason="")
                | Q(
                    Q(counted=F("expected"))
                    | Q(brought_forward__isnull=False, counted__range=(F("expected"), _ALL_DUE))
                    | Q(brought_forward__isnull=False, counted__range=(_ALL_DUE, F("expected"))),
                    held=0,
                    written_off=0,
                ),
                name="handover_explained",
            ),
        ]
        indexes = [models.Index(fields=["signed_at", "id"], name="handover_by_time")]

    @property
    def difference(self) -> int:
        """From this sheet's own records."""
        return self.counted - self.expected

    @property
    def carries(self) -> bool:
        return self.brought_forward is not None

    @property
    def owed(self) -> int | None:
        """After it."""
        return (
            None
            if self.brought_forward is None
            else self.brought_forward - self.difference - self.written_off
        )

    @property
    def unexplained(self) -> int:
        """The part of the difference that does not settle what was owed."""
        low, high = sorted((0, self.brought_forward or 0))
        return self.difference - min(max(self.difference, low), high)


class HandoverLine(models.Model):
    """One version of a record, frozen. A record's lines in a type add up to what was signed for."""

    handover = models.ForeignKey(Handover, models.PROTECT, related_name="lines", db_index=False)
    record = models.ForeignKey(Record, models.PROTECT, related_name="handover_lines")
    version = models.PositiveIntegerField()
    amount = models.BigIntegerField()
    adjustment = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["handover", "record"], name="record_once_per_handover")
        ]
