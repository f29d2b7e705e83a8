from datetime import datetime

from babel.numbers import is_currency
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from records.values import own_fields as own
from records.values.fields import Field

# Currencies' codes that are as likely to mean kilograms, cups or ounces of a metal.
_MEASURES = {"KGS", "CUP", "XAU", "XAG", "XPT", "XPD"}
# A collector may owe what is short of these too, but they are not money.
_UNITS = {"l", "ltr", "litres", "liters", "ml", "gal", "m3", "m³", "g", "kg", "kgs", "t", "tonnes", "lb"}


class Type(models.Model):
    """What is collected."""

    class Photo(models.TextChoices):
        NONE = "", _("No photo")
        OPTIONAL = "optional", _("Optional")
        REQUIRED = "required", _("Required")

    class Handover(models.TextChoices):
        NOTED = "noted", _("Differences are noted")
        OWED = "owed", _("Differences are owed")
        NONE = "none", _("Not handed over")

    code = models.CharField(max_length=32)
    name = models.CharField(max_length=100)
    unit = models.CharField(max_length=16)
    decimals = models.PositiveSmallIntegerField(choices=[(n, str(n)) for n in range(4)])
    # Outside these, in thousandths, the form asks before it accepts.
    low = models.BigIntegerField(null=True, blank=True)
    high = models.BigIntegerField(null=True, blank=True)
    lookalike_minutes = models.PositiveSmallIntegerField(default=10, validators=[MaxValueValidator(1440)])
    active = models.BooleanField(default=True)
    own_fields = models.TextField(blank=True, help_text="As records/values/own_fields.py stores them.")
    place = models.BooleanField(default=False, help_text="The phone attaches where it is.")
    photo = models.CharField(max_length=8, choices=Photo.choices, blank=True)
    photo_required_at = models.DateTimeField(
        null=True, blank=True, help_text="Records that were received before this need no photo."
    )
    handover = models.CharField(max_length=5, choices=Handover.choices, default=Handover.NOTED)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["code"], name="type_code_unique"),
            # Quantities are stored in thousandths, so a fourth decimal would be lost.
            models.CheckConstraint(condition=Q(decimals__lte=3), name="type_decimals_0_to_3"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def fields(self) -> tuple[Field, ...]:
        """Its own, retired ones too."""
        return own.fields(self.own_fields)

    @property
    def is_money(self) -> bool:
        owed = self.handover == self.Handover.OWED
        if is_currency(self.unit):
            return owed or self.unit not in _MEASURES
        return owed and self.unit.lower() not in _UNITS

    def requires_photo(self, received_at: datetime) -> bool:
        return self.photo == self.Photo.REQUIRED and received_at >= (self.photo_required_at or received_at)

    def is_plausible(self, quantity: int) -> bool:
        """Zero always is: it means visited, and nothing collected."""
        return not quantity or (self.low or 0) <= quantity <= (quantity if self.high is None else self.high)


class Source(models.Model):
    """Who or where it is collected from."""

    code = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    area = models.CharField(max_length=200, blank=True)
    phone = models.CharField(max_length=32, blank=True, db_default="", default="", help_text="In E.164.")
    account = models.CharField(
        max_length=64, blank=True, db_default="", default="", help_text="No phone is sent it."
    )
    latitude = models.FloatField(null=True, blank=True)
    longitude = models.FloatField(null=True, blank=True)
    active = models.BooleanField(default=True)
    shared = models.BooleanField(
        default=False,
        db_default=False,
        help_text="It stands for many people, so its records are not look-alikes.",
    )
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    origin = models.CharField(
        max_length=64, blank=True, help_text="For a made code, a digest of its row in the file."
    )
    # Folded here because SQLite ignores case in ASCII alone, and neither database ignores accents.
    search_text = models.TextField(editable=False)
    revision = models.BigIntegerField(
        default=0,
        db_default=0,
        editable=False,
        help_text="A trigger numbers each change that phones need, in the order of commit.",
    )

    class Meta:
        indexes = [models.Index(fields=["revision"], name="source_by_revision")]
        constraints = [
            models.UniqueConstraint(fields=["code"], name="source_code_unique"),
            models.CheckConstraint(condition=~Q(code=""), name="source_has_code"),
            models.CheckConstraint(
                condition=Q(merged_into=None) | Q(active=False), name="merged_source_is_retired"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.code})"


class Catalog(models.Model):
    """The one row that stands for all the types and sources."""

    ONLY = 1

    version = models.BigIntegerField(default=0, help_text="It differs after every change.")
