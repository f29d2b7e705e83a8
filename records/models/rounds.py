from __future__ import annotations

from datetime import date

from django.db import models
from django.db.models import F, Q

from accounts.models import User
from records.models.catalog import Source, Type
from records.values.hours import DAY


class Round(models.Model):
    """A collector's ordered stops. All but its name is in its editions, so that an edit leaves the past."""

    name = models.CharField(max_length=100)
    folded_name = models.TextField(editable=False)
    version = models.PositiveIntegerField(default=1, help_text="Each edit raises it.")
    made_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name"]
        # A file names a round, however it is written.
        constraints = [models.UniqueConstraint(fields=["folded_name"], name="round_name_unique")]

    def __str__(self) -> str:
        return self.name


class Editions(models.QuerySet["Edition"]):
    def latest_of_each(self) -> Editions:
        """As the console edits them. A retired round has none."""
        return self.filter(ended=None)

    def between(self, first: date, last: date) -> Editions:
        return self.filter(Q(ended=None) | Q(ended__gt=first), since__lte=last)

    def in_full(self) -> Editions:
        return self.select_related("round", "collector", "type")


class Edition(models.Model):
    """A round as it stood for some days."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="editions", db_index=False)
    since = models.DateField()
    ended = models.DateField(null=True, help_text="The first day on which it no longer holds.")
    collector = models.ForeignKey(User, models.PROTECT, related_name="+")
    type = models.ForeignKey(Type, models.PROTECT, related_name="+", db_index=False)
    weekdays = models.CharField(max_length=7, help_text="Their digits in order, with 0 for Monday.")
    # Minutes after the midnight that begins its day. A night round closes on the next.
    opens = models.PositiveSmallIntegerField()
    closes = models.PositiveSmallIntegerField()

    objects = Editions.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "since"], name="edition_once_a_day"),
            models.UniqueConstraint(fields=["round"], condition=Q(ended=None), name="one_latest_edition"),
            models.CheckConstraint(
                condition=Q(ended=None) | Q(ended__gt=F("since")), name="edition_lasts_a_day"
            ),
            # Any longer, and one record would answer for two days.
            models.CheckConstraint(
                condition=Q(opens__lt=DAY, closes__gt=F("opens"), closes__lte=F("opens") + DAY),
                name="round_within_a_day",
            ),
        ]
        indexes = [models.Index(fields=["ended"], name="edition_by_end")]

    def falls_on(self, day: date) -> bool:
        return self.since <= day < (self.ended or date.max) and str(day.weekday()) in self.weekdays


class Stop(models.Model):
    edition = models.ForeignKey(Edition, models.CASCADE, related_name="stops", db_index=False)
    position = models.PositiveSmallIntegerField()
    source = models.ForeignKey(Source, models.PROTECT, related_name="+")
    usual = models.BigIntegerField(null=True, help_text="In thousandths of the type's unit.")
    resting = models.BooleanField(default=False, help_text="Its source was retired during this edition.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["edition", "source"], name="stop_once_per_edition")]


class Loan(models.Model):
    """A stand-in works a round for one day."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="loans", db_index=False)
    day = models.DateField()
    collector = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "round"], name="one_stand_in_a_day")]
