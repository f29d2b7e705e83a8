from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from records.models.events import Event


class Endpoint(models.Model):
    url = models.CharField(max_length=500)
    secret = models.CharField(max_length=64)
    created_at = models.DateTimeField()
    # While it is off its deliveries wait, so turning it on again loses nothing.
    active = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]
        # The form carries the secret, so sending it twice adds one endpoint.
        constraints = [models.UniqueConstraint(fields=["secret"], name="endpoint_once_per_secret")]

    def __str__(self) -> str:
        """The host alone: the rest of the address may be a secret too."""
        return urlsplit(self.url).netloc


class Delivery(models.Model):
    class State(models.TextChoices):
        PENDING = "pending", _("Waiting")
        DONE = "done", _("Delivered")
        FAILED = "failed", _("Failed")

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="deliveries", db_index=False)
    event = models.ForeignKey(Event, models.PROTECT, related_name="deliveries", db_index=False)
    state = models.CharField(max_length=7, choices=State.choices, default=State.PENDING)
    # The next try. Claiming one moves this on, which is the lease: if the worker dies, it comes due again.
    due_at = models.DateTimeField()
    lease = models.BigIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    failing_since = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "endpoint"], name="event_once_per_endpoint")]
        indexes = [
            models.Index(fields=["endpoint", "due_at"], condition=Q(state="pending"), name="delivery_due"),
            models.Index(
                fields=["endpoint", "state", "id"], condition=~Q(state="done"), name="delivery_undone"
            ),
            models.Index(fields=["endpoint", "id"], name="delivery_by_endpoint"),
        ]


class Try(models.Model):
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="tries")
    at = models.DateTimeField(db_index=True)
    result = models.CharField(max_length=200)

    class Meta:
        ordering = ["id"]
