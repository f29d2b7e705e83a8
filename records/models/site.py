from django.db import models


class Upload(models.Model):
    """A file between its preview and its import. It is here, so that any web node can finish."""

    id = models.CharField(primary_key=True, max_length=64, help_text="The SHA-256 of its bytes.")
    name = models.CharField(max_length=255)
    data = models.BinaryField()
    at = models.DateTimeField()


class Restoration(models.Model):
    """A restore, and the period whose changes it lost."""

    lost_from = models.DateTimeField()
    lost_until = models.DateTimeField()
