import json

from django.db import models
from django.db.models import Q

from accounts.models import User


class Import(models.Model):
    """One file of past collections. Its records and conflicts point to it."""

    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, help_text="Of the file and of how it was read.")
    zone = models.CharField(max_length=64, help_text="In which its times were read.")
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField()
    # Of the file's rows, as its preview counted them.
    new = models.PositiveIntegerField()
    known = models.PositiveIntegerField()
    edited = models.PositiveIntegerField()
    repeated = models.PositiveIntegerField()
    finished_at = models.DateTimeField(null=True)
    summed = models.TextField(
        blank=True, help_text="Each type's id, records and quantity when it finished, as JSON."
    )
    voided_at = models.DateTimeField(null=True)
    voided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            # A file that is run again after an interruption goes on as the same import.
            models.UniqueConstraint(
                fields=["digest"],
                condition=Q(finished_at=None, voided_at=None),
                name="import_unfinished_once",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def sums(self) -> list[list[int]]:
        return list(json.loads(self.summed or "[]"))
