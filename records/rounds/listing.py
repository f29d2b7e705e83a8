"""Every round at a glance, and as a file that can be imported again."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery

from records.db import transactions
from records.models import Edition, Round
from records.rounds import schedule
from records.sheets.writer import Export
from records.values import hours, quantities
from records.values.batches import batched

COLUMNS = ["round", "collector", "type", "days", "from", "until", "source", "usual"]
ROUNDS_AT_ONCE = 50


def last_editions() -> QuerySet[Edition]:
    """One for each round, retired or not."""
    its_last = Edition.objects.filter(round=OuterRef("id")).order_by("-since").values("id")[:1]
    ids = Round.objects.values_list(Subquery(its_last))
    return Edition.objects.filter(id__in=ids).in_full().annotate(size=Count("stops"))


def export() -> Export:
    """Retired rounds are left out, since importing one would bring it back."""
    return Export("rounds", COLUMNS, _rows())


def _rows() -> Iterator[list[Any]]:
    with transactions.snapshot():
        latest = list(Edition.objects.latest_of_each().in_full().order_by("round__folded_name"))
        for some in batched(latest, ROUNDS_AT_ONCE):
            calls = schedule.calls(some)
            for edition in some:
                details = [
                    edition.round.name,
                    edition.collector.username,
                    edition.type.code,
                    hours.weekdays_written(edition.weekdays),
                    hours.clock(edition.opens),
                    hours.clock(edition.closes),
                ]
                stops = [[call.source.code, _one_way(call.usual)] for call in calls[edition.id]]
                for stop in stops or [["", None]]:
                    yield [*details, *stop]


def _one_way(usual: int | None) -> Decimal | None:
    """1.1250, since an import could take 1.125 for over a thousand."""
    return Decimal(quantities.unambiguous(quantities.plain(usual))) if usual else None
