from __future__ import annotations

import json
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from accounts.models import User


class Jobs(models.QuerySet["Job"]):
    def unfinished(self) -> Jobs:
        return self.filter(finished_at=None)


class Job(models.Model):
    """An action that is decided, and is carried out in parts."""

    class Kind(models.TextChoices):
        HANDOVER = "handover", _("Approving the records of a signed handover")
        MERGE = "merge", _("Moving the records of a merged source")
        IMPORT_SOURCES = "import sources", _("Importing sources")
        IMPORT_RECORDS = "import records", _("Importing records")
        IMPORT_ROUNDS = "import rounds", _("Importing rounds")
        VOID_IMPORT = "void import", _("Voiding an import")
        RESEND = "resend", _("Queueing a webhook's failed events")
        REMOVE_WEBHOOK = "remove webhook", _("Removing a webhook")
        CLOSE = "close", _("Writing a closed period's lines and payments")
        DECIDE = "decide", _("Deciding disputes")

    id = models.UUIDField(primary_key=True)
    kind = models.CharField(max_length=32)
    subject = models.CharField(max_length=64, blank=True, help_text="What it has to itself, if anything.")
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField()
    reason = models.TextField(blank=True)
    only_operator = models.BooleanField(default=False)
    payload = models.TextField(help_text="What every part needs to know, as JSON.")
    total = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)
    left_out = models.PositiveIntegerField(default=0, help_text="Of those done, how many no longer applied.")
    attended_at = models.DateTimeField(help_text="When whoever began it last did a part.")
    failing = models.BooleanField(default=False, help_text="Its last part met a fault, and is tried again.")
    finished_at = models.DateTimeField(null=True)

    objects = Jobs.as_manager()

    class Meta:
        constraints = [
            # The second would be planned on figures that the first has yet to write.
            models.UniqueConstraint(
                fields=["kind", "subject"],
                condition=Q(finished_at=None) & ~Q(subject=""),
                name="one_job_at_a_time_for_a_subject",
            )
        ]
        indexes = [models.Index(fields=["at"], condition=Q(finished_at=None), name="job_unfinished")]

    @property
    def title(self) -> str:
        return str(self.Kind(self.kind).label)

    @cached_property
    def details(self) -> dict[str, Any]:
        return dict(json.loads(self.payload))


class Part(models.Model):
    """Some of a job's work. It is deleted in the transaction that does it, so it is done once."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="parts")
    items = models.TextField(help_text="A JSON list.")
