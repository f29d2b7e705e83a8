from django.db import models
from django.db.models import F, Q

from accounts.models import User
from records.models.catalog import Type
from records.models.records import Record


class Handover(models.Model):
    """What a collector brought in, against what they had recorded. Amounts are in thousandths."""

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

    class Meta:
        constraints = [
            # Nobody signs for their own records, unless they are the site's only operator.
            models.CheckConstraint(
                condition=~Q(signed_by=F("collector")) | Q(only_operator=True),
                name="handover_signed_by_another",
            ),
            models.CheckConstraint(
                condition=Q(expected=F("counted"), held=0) | ~Q(reason=""), name="handover_explained"
            ),
        ]
        indexes = [models.Index(fields=["signed_at", "id"], name="handover_by_time")]

    @property
    def difference(self) -> int:
        return self.counted - self.expected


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
