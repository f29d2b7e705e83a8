from __future__ import annotations

from django.db import models

from accounts.models import User


class Photos(models.QuerySet["Photo"]):
    def seen_by(self, user: User) -> Photos:
        return self if user.sees_everything else self.filter(collector=user)

    def light(self) -> Photos:
        return self.defer("thumbnail", "image")


class Photo(models.Model):
    """A record's one photo. Triggers forbid changing or deleting it."""

    # The record's own id, so the database says who is first. It is no foreign key, because the photo may
    # be here first: that of a held entry, or of one that a phone is to send again after a restore.
    id = models.UUIDField(primary_key=True)
    sha256 = models.CharField(max_length=64, help_text="Of the bytes that were sent, which are not kept.")
    collector = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    added_at = models.DateTimeField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    checksum = models.CharField(max_length=64, help_text="Of the thumbnail and the image.")
    # JPEGs. They come last, since SQLite reads through a long value to reach the columns after it.
    thumbnail = models.BinaryField()
    image = models.BinaryField()

    objects = Photos.as_manager()

    class Meta:
        indexes = [models.Index(fields=["sha256", "added_at"], name="photo_by_content")]

    def get_absolute_url(self) -> str:
        return f"/photos/{self.id}.jpg"
