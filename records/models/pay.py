"""Amounts are as records/values/money.py has them. Triggers forbid changing what a closing stored."""

from __future__ import annotations

import json
from functools import cached_property

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records.models.catalog import Source, Type
from records.models.records import Record
from records.values.money import Currency


class Rate(models.Model):
    """What a unit is worth. A type's rates from one date are a set, which the next date's replaces."""

    type = models.ForeignKey(Type, models.PROTECT, related_name="rates", db_index=False)
    since = models.DateField()
    field = models.CharField(max_length=64, blank=True, help_text="Its code. Blank for the fallback.")
    value = models.TextField(blank=True, help_text="A choice, or a number's threshold, as records store it.")
    amount = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["type", "since", "value"], name="rate_once_per_band"),
            models.CheckConstraint(
                condition=Q(field="", value="") | (~Q(field="") & ~Q(value="")), name="band_is_whole"
            ),
        ]


class Period(models.Model):
    """Days that are closed."""

    id = models.UUIDField(primary_key=True)
    since = models.DateField()
    through = models.DateField()
    # Kept, so that a change of the site's zone moves no record to another day's rate, or between periods.
    zone = models.CharField(max_length=64)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(help_text="The first moment after it.")
    events_read = models.BigIntegerField(help_text="Its figures reflect every event up to this number.")
    currency_code = models.CharField(
        max_length=3, blank=True, help_text="Blank if it closed quantities alone."
    )
    decimals = models.PositiveSmallIntegerField()
    records = models.PositiveIntegerField(help_text="How many of its lines are no adjustment.")
    adjustments = models.PositiveIntegerField()
    to_pay = models.BigIntegerField()
    closed_at = models.DateTimeField()
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    reason = models.TextField(blank=True)
    labels = models.JSONField(null=True, help_text="The names of the site, types and fields at its closing.")

    class Meta:
        ordering = ["since"]
        constraints = [
            # Two closings at once would both follow the same period.
            models.UniqueConstraint(fields=["since"], name="period_follows_one"),
            models.UniqueConstraint(fields=["through"], name="period_ends_once"),
            models.CheckConstraint(condition=Q(through__gte=F("since")), name="period_has_a_day"),
        ]

    @property
    def currency(self) -> Currency:
        return Currency(self.currency_code, self.decimals)


class PeriodLine(models.Model):
    """One version of a record, frozen. Its lines for a source add up to what was counted for it."""

    class Cause(models.TextChoices):
        LATE = "late", _("Arrived after its period was closed")
        CORRECTED = "corrected", _("Corrected")
        VOIDED = "voided", _("Voided")
        REINSTATED = "reinstated", _("Reinstated")

    period = models.ForeignKey(Period, models.PROTECT, related_name="lines", db_index=False)
    record = models.ForeignKey(Record, models.PROTECT, related_name="period_lines", db_index=False)
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    type = models.ForeignKey(Type, models.PROTECT, related_name="+", db_index=False)
    version = models.PositiveIntegerField()
    quantity = models.BigIntegerField()
    rate = models.BigIntegerField(null=True, help_text="Null where none applies.")
    amount = models.BigIntegerField()
    cause = models.CharField(max_length=10, choices=Cause.choices, blank=True, help_text="Of an adjustment.")
    reason = models.TextField(blank=True, help_text="The office's, for the change.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["record", "period", "source", "type"], name="line_once_per_period"
            )
        ]
        indexes = [models.Index(fields=["period", "source"], name="line_by_statement")]

    @property
    def adjustment(self) -> bool:
        return bool(self.cause)


class Payment(models.Model):
    """What one period came to for one source, with its name and account as they were then."""

    id = models.UUIDField(primary_key=True, help_text="The same, if its period is lost and closed again.")
    period = models.ForeignKey(Period, models.PROTECT, related_name="payments", db_index=False)
    source = models.ForeignKey(Source, models.PROTECT, related_name="payments")
    name = models.CharField(max_length=200)
    account = models.CharField(max_length=64, blank=True)
    earned = models.BigIntegerField()
    adjustments = models.BigIntegerField()
    brought_forward = models.BigIntegerField()
    to_pay = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["period", "source"], name="source_paid_once_per_period"),
            models.CheckConstraint(
                condition=Q(to_pay__gte=0, brought_forward__lte=0), name="debt_is_carried_not_paid"
            ),
        ]

    @property
    def carried_forward(self) -> int:
        return self.earned + self.adjustments + self.brought_forward - self.to_pay


class LostPeriod(models.Model):
    """It was closed, and perhaps paid, and then a restore lost it."""

    id = models.UUIDField(primary_key=True)
    since = models.DateField()
    through = models.DateField()
    closed_at = models.DateTimeField()
    listed = models.TextField(help_text="What it said to pay, by each source's code, as JSON.")

    class Meta:
        ordering = ["closed_at"]

    @cached_property
    def to_pay(self) -> dict[str, int]:
        return dict(json.loads(self.listed))
