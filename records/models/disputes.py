from __future__ import annotations

import json
from collections.abc import Collection
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from accounts.folding import fold
from accounts.models import User
from records.models.catalog import Source, Type
from records.models.circumstances import Circumstances
from records.models.records import Record
from records.values import keys
from records.values.content import Content
from records.values.problems import Problem
from records.values.text import storable


class Disputes(models.QuerySet["Dispute"]):
    def open(self) -> Disputes:
        return self.filter(state=Dispute.State.OPEN)

    def holding(self) -> Disputes:
        return self.exclude(kind=Dispute.Kind.LOOKALIKE)

    def flags(self) -> Disputes:
        return self.filter(kind=Dispute.Kind.LOOKALIKE)

    def flags_on(self, records: Collection[UUID]) -> Disputes:
        return self.flags().filter(Q(record__in=records) | Q(twin__in=records))

    def conflicts_on(self, key: str, collector_id: int) -> Disputes:
        """Found by receipt, which has an index. Theirs need not be the one stored with the key's token."""
        on_key = self.filter(receipt__in=keys.receipts(key), key=key, collector=collector_id)
        return on_key.filter(kind=Dispute.Kind.CONFLICT)

    def bearing_on(self, **lookups: Any) -> Disputes:
        """Those where the held content, the record or its twin fits."""
        sides = [
            Q(**{side + name: value for name, value in lookups.items()})
            for side in ("", "record__", "twin__")
        ]
        return self.filter(sides[0] | sides[1] | sides[2])

    def seen_by(self, user: User) -> Disputes:
        return self if user.sees_everything else self.filter(collector=user)

    def in_full(self) -> Disputes:
        return self.select_related(
            "collector", "type", "source", "record__type", "record__source", "result", "decided_by"
        )


class Dispute(Circumstances):
    """Something that a person must judge."""

    class Kind(models.TextChoices):
        CONFLICT = "conflict", _("Sent twice, differently")
        REFERENCE = "reference", _("Slip number used again")
        INVALID = "invalid", _("Needs mending")
        LOOKALIKE = "lookalike", _("Look-alike")
        REPORTED = "reported", _("Change requested")

    class Decision(models.TextChoices):
        RECORD = "record", _("Recorded")
        CORRECT = "correct", _("Used as a correction")
        DISCARD = "discard", _("Discarded")
        BOTH_REAL = "both-real", _("Both are real")
        VOID_RECORD = "void-record", _("The second was a duplicate")
        VOID_TWIN = "void-twin", _("The first was a duplicate")
        APPLY = "apply", _("Request applied")
        DECLINE = "decline", _("Request declined")
        TAKEN_BACK = "taken-back", _("Request taken back")
        # A look-alike with nothing left to judge.
        UNLIKE = "unlike", _("Closed: no longer alike")
        ONE_VOID = "one-void", _("Closed: one is void")
        SHARED = "shared", _("Closed: the source is shared")

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        DECIDED = "decided", _("Decided")

    id = models.UUIDField(primary_key=True)
    kind = models.CharField(max_length=10, choices=Kind.choices)
    state = models.CharField(max_length=7, choices=State.choices, default=State.OPEN)
    collector = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    receipt = models.CharField(max_length=9)
    opened_at = models.DateTimeField()
    opened_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    version = models.PositiveIntegerField(default=1)
    changed_at = models.DateTimeField(null=True)
    record = models.ForeignKey(Record, models.PROTECT, null=True, related_name="disputes")
    twin = models.ForeignKey(Record, models.PROTECT, null=True, related_name="twin_disputes")
    # Why it is here: what was not valid, or what the collector wrote.
    cause = models.TextField(blank=True)
    problems = models.TextField(
        blank=True, help_text="What was not valid, as JSON: each one's code and values."
    )
    record_version = models.PositiveIntegerField(null=True, help_text="The one that a request was made from.")
    meant_as_correction = models.BooleanField(default=False)

    # The held content, whole, as ASCII-escaped JSON; then as much of it as could be read, for lists.
    submitted = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    type = models.ForeignKey(Type, models.PROTECT, null=True, related_name="+")
    source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="+")
    quantity = models.BigIntegerField(null=True)
    collected_at = models.DateTimeField()

    decision = models.CharField(max_length=12, choices=Decision.choices, blank=True)
    reason = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    # The record that the decision made or changed, and the version it gave it.
    result = models.ForeignKey(Record, models.PROTECT, null=True, related_name="+", db_index=False)
    result_version = models.PositiveIntegerField(null=True)

    objects = Disputes.as_manager()

    class Meta:
        constraints = [
            # The same content under the same key is held once.
            models.UniqueConstraint(
                fields=["key", "collector", "fingerprint"],
                condition=~Q(fingerprint=""),
                name="dispute_once_per_content",
            ),
            models.UniqueConstraint(
                fields=["record", "twin"],
                condition=Q(kind="lookalike", state="open"),
                name="one_open_flag_per_pair",
            ),
            models.UniqueConstraint(
                fields=["record"],
                condition=Q(kind="reported", state="open"),
                name="one_open_request_per_record",
            ),
            # An open dispute has no decision. Only a look-alike that closes by itself has no decider.
            models.CheckConstraint(
                condition=Q(state="open", decision="", decided_at=None, decided_by=None, result=None)
                | Q(~Q(decision=""), state="decided", decided_at__isnull=False, decided_by__isnull=False)
                | Q(
                    kind="lookalike",
                    decision__in=["unlike", "one-void", "shared"],
                    state="decided",
                    decided_at__isnull=False,
                ),
                name="dispute_open_or_wholly_decided",
            ),
        ]
        indexes = [
            models.Index(fields=["state", "opened_at", "id"], name="dispute_queue"),
            models.Index(fields=["opened_at", "id"], name="dispute_by_time"),
            models.Index(fields=["collector", "state", "decided_at"], name="dispute_by_collector"),
            models.Index(fields=["collector", "changed_at"], name="dispute_changed"),
            models.Index(fields=["receipt"], name="dispute_by_receipt"),
            models.Index(fields=["imported"], condition=Q(imported__isnull=False), name="dispute_imported"),
        ]

    def get_absolute_url(self) -> str:
        return f"/disputes/{self.id}/"

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def is_withdrawal(self) -> bool:
        return self.kind == self.Kind.REPORTED and not self.submitted

    @property
    def is_entry(self) -> bool:
        """It holds a collection that was sent, and is not about one that was accepted."""
        return self.kind not in (self.Kind.LOOKALIKE, self.Kind.REPORTED)

    @property
    def known_as(self) -> str:
        """The receipt that its collector has for it."""
        return self.record.receipt if self.record and not self.is_entry else self.receipt

    @property
    def is_struck(self) -> bool:
        """Its quantity is that of a record which is now void."""
        record = self.record if self.kind == self.Kind.LOOKALIKE else self.result
        return bool(record and not record.live)

    @property
    def causes(self) -> list[str]:
        """Why it is held, in the reader's language."""
        return [storable(Problem(code, **values)) for code, values in json.loads(self.problems or "[]")]

    def is_held_for(self, *causes: str) -> bool:
        return any(code in causes for code, _values in json.loads(self.problems or "[]"))

    def meant_other_than(self, source: Source) -> bool:
        """Its phone knew the source's code under another name."""
        names = (values["name"] for code, values in json.loads(self.problems or "[]") if code == "source-was")
        return any(fold(name) != fold(source.name) for name in names)

    @property
    def time_is_estimated(self) -> bool:
        """None was typed, and the phone's clock could not be believed."""
        return self.is_held_for("wrong-clock") and not self.content["collected_at"]

    @cached_property
    def content(self) -> Content:
        return Content.from_json(self.submitted)
