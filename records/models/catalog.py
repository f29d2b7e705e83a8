from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q


class Type(models.Model):
    """What is collected."""

    code = models.CharField(max_length=32)
    name = models.CharField(max_length=100)
    unit = models.CharField(max_length=16)
    decimals = models.PositiveSmallIntegerField(choices=[(n, str(n)) for n in range(4)])
    lookalike_minutes = models.PositiveSmallIntegerField(default=10, validators=[MaxValueValidator(1440)])
    active = models.BooleanField(default=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["code"], name="type_code_unique"),
            # Quantities are stored in thousandths, so a fourth decimal would be lost.
            models.CheckConstraint(condition=Q(decimals__lte=3), name="type_decimals_0_to_3"),
        ]

    def __str__(self) -> str:
        return self.name


class Source(models.Model):
    """Who or where it is collected from."""

    code = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    area = models.CharField(max_length=200, blank=True)
    active = models.BooleanField(default=True)
    # Folded here because SQLite ignores case in ASCII alone, and neither database ignores accents.
    search_text = models.TextField(editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["code"], name="source_code_unique"),
            models.CheckConstraint(condition=~Q(code=""), name="source_has_code"),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.code})"
