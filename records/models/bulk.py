import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records.models.jobs import Job


class BulkDecision(models.Model):
    """One decision for many disputes. It is stored as previewed, so that nothing else can be decided."""

    class Choice(models.TextChoices):
        BOTH_REAL = "both-real", _("All are real")
        KEEP_FIRST = "keep-first", _("Keep the earliest, and void its duplicates")
        KEEP_LAST = "keep-last", _("Keep the latest, and void its duplicates")
        RECORD = "record", _("Record them as they were sent")
        RECORD_UNNUMBERED = "unnumbered", _("Record them with no slip number")
        CORRECT = "correct", _("Use each to correct its first")
        DISCARD = "discard", _("Discard them")
        APPLY = "apply", _("Apply the requests")
        DECLINE = "decline", _("Decline the requests")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    choice = models.CharField(max_length=16)
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    made_at = models.DateTimeField()
    query = models.TextField(blank=True, help_text="The filter of the list that they were chosen from.")
    ticked = models.BooleanField(help_text="Otherwise it was all that the filter found.")
    items = models.TextField(blank=True, help_text="What to decide, as JSON, until its job takes that over.")
    foreseen = models.TextField(help_text="The preview's tally, as JSON.")
    achieved = models.TextField(blank=True, help_text="The tally of what its job has done, as JSON.")
    job = models.OneToOneField(Job, models.CASCADE, null=True, related_name="+")

    @property
    def title(self) -> str:
        return str(self.Choice(self.choice).label)
