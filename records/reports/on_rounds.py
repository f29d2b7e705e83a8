"""The one round that each record counts for, so that totals by round add up."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from records.db import sql
from records.models import Record
from records.rounds import stops
from records.rounds.coverage import Coverage

DAYS_AT_ONCE = 16  # More would save few statements, and take more memory.


def each(records: QuerySet[Record], *columns: str) -> Iterator[tuple[int | None, list[Any]]]:
    """Each record's round, or None, with those columns of it.

    A record that accounts for a stop of two rounds counts for the one that was made first.
    """
    rows = records.order_by("collected_at").values_list("collected_at", "type", "source", *columns)
    for _, its in groupby(rows.iterator(), key=lambda row: row[0].toordinal() // DAYS_AT_ONCE):
        some = list(its)
        first, last = (timezone.localdate(row[0]) for row in (some[0], some[-1]))
        coverage = Coverage(first, last, {row[2] for row in some})
        for time, type, source, *cells in some:
            yield min((round for round, _day in coverage.at(type, source, time)), default=None), cells


def counted_for(round_id: int | None, records: QuerySet[Record]) -> Q:
    if round_id is not None:
        records = records.filter(source__in=stops.sources_of(round_id))
    return _among(id for its_round, [id] in each(records, "id") if its_round == round_id)


def _among(ids: Iterable[UUID]) -> Q:
    """As one value, since there may be more than a statement can take."""
    if sql.POSTGRES:
        listed = "SELECT json_array_elements_text(%s::json)::uuid"
    else:
        listed = "SELECT value FROM json_each(%s)"
    return Q(id__in=RawSQL(listed, [sql.listed(id.hex for id in ids)]))
