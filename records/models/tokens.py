import base64
from collections.abc import Collection
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records.models.records import Record


class Channel(models.TextChoices):
    FORM = "form", _("Form")
    CONSOLE = "console", _("Console")
    PHONE = "phone", _("Phone queue")
    RECOVERED = "recovered", _("Recovered from a phone")
    RESCUE = "rescue", _("Rescue file")
    API = "api", _("API")
    IMPORT = "import", _("Import")


# Two of a token's columns are stored short, since each record has a token. `Token.from_db` undoes it.
ITS_RECORD = "@"  # As a target: the page of the token's own record.
_SHORT_FINGERPRINT = 43


def short_fingerprint(fingerprint: str) -> str:
    """The same 256 bits, in base 64 instead of hexadecimal."""
    return base64.b64encode(bytes.fromhex(fingerprint)).decode()[:_SHORT_FINGERPRINT]


def whole_fingerprint(stored: str) -> str:
    return base64.b64decode(f"{stored}=").hex() if len(stored) == _SHORT_FINGERPRINT else stored


class Token(models.Model):
    """The row for a key: open, or spent with what it was spent on."""

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        SPENT = "spent", _("Spent")

    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    receipt = models.CharField(max_length=9)
    state = models.CharField(max_length=5, choices=State.choices, default=State.OPEN)
    minted_at = models.DateTimeField()
    expires_at = models.DateTimeField()

    # The arrival that spent it, and its outcome.
    spent_at = models.DateTimeField(null=True)
    channel = models.CharField(max_length=10, choices=Channel.choices, blank=True)
    device = models.CharField(max_length=200, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    target = models.CharField(max_length=200, blank=True)
    # The token goes in before the row that it names. Under a constraint SQLite would search every table that
    # refers to records for each one inserted. Neither row is ever deleted, and `verify` checks both.
    record = models.ForeignKey(
        "Record", models.PROTECT, null=True, related_name="tokens", db_constraint=False, db_index=False
    )
    dispute = models.ForeignKey(
        "Dispute", models.PROTECT, null=True, related_name="+", db_constraint=False, db_index=False
    )
    version = models.PositiveIntegerField(null=True, help_text="Of the record, if the action changed one.")

    class Meta:
        constraints = [
            # One key, one token. The key leads, so that the console can search by it.
            models.UniqueConstraint(fields=["key", "user"], name="token_once_per_user"),
            # No token is half spent: it has a whole answer to repeat, or none.
            models.CheckConstraint(
                condition=Q(state="open", spent_at=None, fingerprint="", target="", record=None, dispute=None)
                | Q(~Q(fingerprint=""), ~Q(target=""), state="spent", spent_at__isnull=False),
                name="token_open_or_wholly_spent",
            ),
        ]
        indexes = [
            models.Index(fields=["receipt"], name="token_by_receipt"),
            models.Index(fields=["user", "id"], name="token_by_user"),
            models.Index(fields=["id"], condition=Q(state="open"), name="token_open"),
            models.Index(fields=["spent_at"], condition=Q(channel="recovered"), name="token_recovered"),
        ]

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:
        token = super().from_db(db, field_names, values)
        if "fingerprint" in field_names:
            token.fingerprint = whole_fingerprint(token.fingerprint)
        if "target" in field_names and token.target == ITS_RECORD:
            token.target = Record.address(token.record_id)
        return token

    @property
    def expired(self) -> bool:
        return self.state == self.State.OPEN and self.expires_at <= timezone.now()


class Attempt(models.Model):
    """An arrival that did not spend its token. It names the key, because it outlives an open token."""

    class Answer(models.TextChoices):
        REPEAT = "repeat", _("Repeat: given the first answer")
        CONFLICT = "conflict", _("Other content: held as a conflict")
        REUSED = "reused", _("Other content: refused")
        INVALID = "invalid", _("Not valid: refused")
        STALE = "stale", _("Changed meanwhile: refused")
        EXPIRED = "expired", _("Expired: asked to confirm")
        TOO_MANY = "too-many", _("Too many disputes: refused")
        IN_FLIGHT = "in-flight", _("Still running: told to send again")
        UNCONFIRMED = "unconfirmed", _("Not confirmed: told to send again")

    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    at = models.DateTimeField()
    answer = models.CharField(max_length=12, choices=Answer.choices)
    channel = models.CharField(max_length=10, choices=Channel.choices)
    device = models.CharField(max_length=200, blank=True)
    refused = models.CharField(max_length=64, blank=True, help_text="The fingerprint of what was not valid.")
    # Above 1 on a key's last kept attempt, which counts all those after it.
    times = models.PositiveIntegerField(default=1)

    class Meta:
        indexes = [
            models.Index(fields=["key", "user"], name="attempt_by_key"),
            models.Index(fields=["at"], name="attempt_by_time"),
        ]
