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

    @classmethod
    def era(cls) -> int:
        """It changes with every restore. Ids and counts need not, since earlier ones are carried over."""
        latest = cls.objects.aggregate(at=models.Max("lost_until"))["at"]
        return int(latest.timestamp() * 1000) if latest else 0


class DailyBackup(models.Model):
    """How the worker's backups stand. There is one row, which all workers share."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    wanted_since = models.DateTimeField(null=True)
    tried_at = models.DateTimeField(null=True)
    # The last that was made and proved, and where its disk was mounted.
    made_at = models.DateTimeField(null=True)
    file = models.TextField(blank=True)
    disk = models.TextField(blank=True)
    beside_data = models.BooleanField(default=False, help_text="It is on the data directory's own disk.")
    # Why there has been none since.
    failure = models.TextField(blank=True)
    failing_since = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="daily_backup_has_one_row")]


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
