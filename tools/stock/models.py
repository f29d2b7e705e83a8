from typing import Any

from django.db import models


class Named(models.Model):
    name: Any = models.CharField(max_length=100)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.name)


class Kind(Named):
    pass


class Farm(Named):
    pass


class Collection(models.Model):
    collector: Any = models.ForeignKey("auth.User", models.PROTECT)
    type: Any = models.ForeignKey(Kind, models.PROTECT)
    source: Any = models.ForeignKey(Farm, models.PROTECT)
    quantity: Any = models.DecimalField(max_digits=15, decimal_places=3)
    note: Any = models.TextField(blank=True)
    received_at: Any = models.DateTimeField(auto_now_add=True)
