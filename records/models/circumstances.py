from datetime import datetime
from typing import Any

from django.db import models

from records.models.imports import Import
from records.values.places import Place


class Circumstances(models.Model):
    """What came with an entry's first arrival, outside its fingerprint. Nothing changes it afterwards."""

    # All may be null, which takes no room on a site that uses none of them.
    latitude = models.FloatField(null=True)
    longitude = models.FloatField(null=True)
    accuracy = models.FloatField(null=True, help_text="In metres.")
    photo_taken = models.BooleanField(null=True, help_text="The phone has a photo, which follows by itself.")
    saved_at = models.DateTimeField(null=True, help_text="When a phone saved it, if its time was typed.")
    imported = models.ForeignKey(Import, models.PROTECT, null=True, related_name="%(class)ss", db_index=False)

    class Meta:
        abstract = True

    @property
    def place(self) -> Place | None:
        if self.latitude is None or self.longitude is None:
            return None
        return Place(self.latitude, self.longitude, self.accuracy)

    def circumstances(self) -> dict[str, Any]:
        """For the record that a held entry becomes."""
        return columns(
            self.place,
            photo_taken=bool(self.photo_taken),
            saved_at=self.saved_at,
            imported_id=self.imported_id,
        )


def columns(
    place: Place | None, *, photo_taken: bool, saved_at: datetime | None, imported_id: int | None
) -> dict[str, Any]:
    return (place._asdict() if place else {}) | {
        "photo_taken": photo_taken or None,
        "saved_at": saved_at,
        "imported_id": imported_id,
    }
