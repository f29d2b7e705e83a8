from datetime import timedelta

from django.db import models
from django.utils import timezone

from accounts.models import User

SILENT_AFTER = timedelta(minutes=15)  # An open app reports every five.


class Phone(models.Model):
    """One browser's queue for one collector, as it last reported. It may have changed since."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=32, help_text="Made up by the phone.")
    device = models.CharField(max_length=200, blank=True)
    last_contact = models.DateTimeField()
    clock_error = models.BigIntegerField(default=0, help_text="Seconds ahead of the server.")
    unsent = models.PositiveIntegerField(default=0)
    oldest_unsent = models.DateTimeField(null=True)
    # The phone numbers its entries from 1. These are the runs, as [first, last], that have arrived.
    arrived = models.JSONField(default=list)
    retired = models.BooleanField(default=False, help_text="No longer waited for, until it is heard from.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="phone_once_per_user")]

    @property
    def silent(self) -> bool:
        return self.last_contact < timezone.now() - SILENT_AFTER

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """The runs that never arrived, though a later entry did."""
        ends = [0, *(last for _, last in self.arrived)]
        return [
            (end + 1, first - 1)
            for end, (first, _) in zip(ends, self.arrived, strict=False)
            if first > end + 1
        ]
