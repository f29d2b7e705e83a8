from datetime import datetime

from django.db import models


class Upload(models.Model):
    """A file between its preview and its import. It is here, so that any web node can finish."""

    id = models.CharField(primary_key=True, max_length=64, help_text="The SHA-256 of its bytes.")
    name = models.CharField(max_length=255)
    data = models.BinaryField()
    at = models.DateTimeField()


class Preference(models.Model):
    """Something that an admin has chosen for the whole site, such as its time zone."""

    name = models.CharField(max_length=32, primary_key=True)
    value = models.TextField()


class Restoration(models.Model):
    """A restore, and the period whose changes it lost."""

    lost_from = models.DateTimeField()
    lost_until = models.DateTimeField()


class Counter(models.Model):
    """How often something has happened, for the metrics."""

    name = models.CharField(max_length=32, primary_key=True)
    value = models.BigIntegerField(default=0)


class Milestone(models.Model):
    """When something last happened."""

    class Name(models.TextChoices):
        BACKUP_BEGUN = "backup begun"
        BACKUP_MADE = "backup made"
        WORKER_SEEN = "worker seen"

    name = models.CharField(max_length=32, primary_key=True)
    at = models.DateTimeField()

    @classmethod
    def reach(cls, name: Name, at: datetime) -> None:
        cls.objects.update_or_create(name=name, defaults={"at": at})

    @classmethod
    def last(cls, name: Name) -> datetime | None:
        return cls.objects.filter(name=name).values_list("at", flat=True).first()
