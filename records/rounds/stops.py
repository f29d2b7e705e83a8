"""Stops as they are to be worked. If a stop's source was merged, it is at the one that it became."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from records.models import Stop

FEW_SOURCES = 1000  # Up to so many are looked up by source. For more, it is quicker to read them all.


class Planned(NamedTuple):
    """A large site has 20,000, so it is no model."""

    usual: int | None
    resting: bool
    active: bool  # Its source is, now.

    def is_expected(self, day: date, *, today: date) -> bool:
        """A source does not know when it was retired, so for past days its stop says."""
        return not self.resting if day < today else self.active


def _located() -> QuerySet:
    return Stop.objects.annotate(
        now_at=Coalesce("source__merged_into", "source"),
        active=Coalesce("source__merged_into__active", "source__active"),
    )


def of(editions: Iterable[int], sources: Collection[int] | None = None) -> dict[int, dict[int, Planned]]:
    """By each edition's id and then each source's, in order. Two stops whose sources were merged are one.

    With `sources`, stops at any others may be left out.
    """
    found: dict[int, dict[int, Planned]] = {edition: {} for edition in editions}
    stops = _located().filter(edition__in=found)
    if sources is not None and len(sources) <= FEW_SOURCES:
        stops = stops.filter(now_at__in=sources)
    for edition, source, *rest in stops.values_list("edition", "now_at", *Planned._fields):
        found[edition].setdefault(source, Planned(*rest))
    return found


def sources_of(round_id: int) -> set[int]:
    """All that it has ever called at."""
    return set(_located().filter(edition__round=round_id).values_list("now_at", flat=True))
