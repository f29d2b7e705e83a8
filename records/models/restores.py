from django.db import models
from django.db.models import Max

from records.models.site import Restoration


class Carryover(models.Model):
    """What a restore learnt from the data that it replaced."""

    restoration = models.OneToOneField(Restoration, models.PROTECT, primary_key=True)
    highest_version = models.PositiveIntegerField(help_text="No lost version of a record was above it.")
    whole = models.BooleanField(help_text="It knew all that had happened since the backup.")
    access_in_doubt = models.BooleanField(help_text="Until an admin has reviewed who may sign in.")

    @classmethod
    def used_versions(cls) -> int:
        """A change to a record goes above this, so that it outranks any that was lost."""
        return cls.objects.aggregate(most=Max("highest_version"))["most"] or 0


class LostRecord(models.Model):
    """Other programs were told that it is void. If it is sent again, they must be told that it counts."""

    id = models.UUIDField(primary_key=True)
