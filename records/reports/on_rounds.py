"""The one round that each record counts for, so that totals by round add up."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from records.db import sql
from records.models import Record
from records.rounds.coverage import Coverage


def by_round(records: QuerySet[Record]) -> dict[int | None, Q]:
    """A filter for each round's share of these records. Those on none are under None.

    A record that accounts for a stop of two rounds counts for the one that was made first.
    """
    rows = records.order_by("collected_at").values_list("id", "type", "source", "collected_at")
    zone, ids = timezone.get_current_timezone(), defaultdict(list)
    for day, its in groupby(rows.iterator(), key=lambda row: row[3].astimezone(zone).date()):
        that_day = list(its)
        coverage = Coverage(day, day, {source for _id, _type, source, _time in that_day})
        for id, type, source, time in that_day:
            rounds = (round for round, _day in coverage.at(type, source, time))
            ids[min(rounds, default=None)].append(id)
    return {round: _among(its) for round, its in ids.items()}


def counted_for(round_id: int | None, records: QuerySet[Record]) -> Q:
    return by_round(records).get(round_id, Q(id__in=[]))


def _among(ids: Iterable[UUID]) -> Q:
    """As one value, since there may be more than a statement can take."""
    if sql.POSTGRES:
        each = "SELECT json_array_elements_text(%s::json)::uuid"
    else:
        each = "SELECT value FROM json_each(%s)"
    return Q(id__in=RawSQL(each, [sql.listed(id.hex for id in ids)]))
