"""What `verify` asks of each record.

There may be millions, so one query gives a flat row for each, with what its token, events and handover lines
come to. Only a record with an unusual history needs another.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, FilteredRelation, Func, OuterRef, Q, QuerySet, Subquery, Sum

from accounts.models import User
from records.models import Carryover, Event, HandoverLine, Record, Token
from records.values import fields, keys, payloads
from records.values.places import Place

ORDER = ("collected_at", "id")  # Near enough the order in which their events and tokens lie on disk.

# What an event holds, and where the record has it.
_COMPARED = {field.name: field.name + field.kind.lookup for field in fields.FIELDS} | {
    "key": "key",
    "unit": "type__unit",
    "status": "status",
    "received_at": "received_at",
    **{name: name for name in ("extra", *Place._fields)},
}
_NOWHERE = dict.fromkeys(Place._fields)


def rows() -> QuerySet[Record, Any]:
    spent = Token.objects.filter(user=OuterRef("collector"), key=OuterRef("key"), state=Token.State.SPENT)
    versions = Event.objects.filter(record=OuterRef("pk"), version__isnull=False)
    lines = HandoverLine.objects.filter(record=OuterRef("pk"))
    found = {
        "payload": F("last__payload"),
        "at": F("last__at"),
        "has_token": Exists(spent.filter(record=OuterRef("pk"))),
        "versions": _over(versions.filter(version__range=(1, OuterRef("version"))), "COUNT", "version"),
        "overtaken": Exists(versions.filter(version__gt=OuterRef("version"))),
        "signed_for": _over(lines, "SUM", "amount"),
        "signed_as_another": Exists(lines.exclude(handover__type=OuterRef("type"))),
    }
    own = ("id", "receipt", "collector_id", "type_id", "version", "handover")
    return (
        Record.objects.alias(last=FilteredRelation("events", condition=Q(events__version=F("version"))))
        .annotate(**found)
        .values_list(*_COMPARED.values(), *own, *found, named=True)
    )


def _over(rows: QuerySet, function: str, column: str) -> Subquery:
    return Subquery(rows.order_by().values(found=Func(column, function=function)))


def problems(batch: list[Any], people: dict[int, User]) -> Iterator[str]:
    for row in batch:
        if row.id != keys.record_id(people[row.collector_id], row.key) or not _own_receipt(row):
            yield f"Record {row.id} has an id or receipt that does not derive from its key."
        if not row.has_token and not _made_from_dispute(row):
            yield f"Record {row.id} has no token spent on it."
        if not row.payload or row.overtaken or (row.versions != row.version and not _only_skips(row.id)):
            yield f"Record {row.id} does not have one event for each version."
        elif differing := _differing(row):
            yield f"Record {row.id} differs from its last event in {', '.join(differing)}."
        if not _signed_for(row):
            yield f"Record {row.id} does not agree with its handovers."


def _own_receipt(row: Any) -> bool:
    return bool(row.receipt == keys.receipt(row.key) or row.receipt in keys.receipts(row.key))


def _made_from_dispute(row: Any) -> bool:
    """A token spent on a dispute stands behind the record that the dispute became."""
    made_by = Event.objects.filter(record=row.id, version=1).values("dispute")
    spent = Token.objects.filter(user=row.collector_id, key=row.key, state=Token.State.SPENT)
    return spent.filter(record=None, dispute__in=made_by).exists()


def _only_skips(id: UUID) -> bool:
    """Whether the only versions that it lacks are those that a restore lost."""
    made = Event.objects.filter(record=id).order_by("version").values_list("version", flat=True)
    versions = [version for version in made if version is not None]
    skips = set(Carryover.objects.values_list("highest_version", flat=True))
    return versions[0] == 1 and all(after - 1 in (before, *skips) for before, after in pairwise(versions))


def _differing(row: Any) -> list[str]:
    """Times are compared as instants, because the site's zone may have changed."""
    data = payloads.whole(row.payload, id=row.id, receipt=row.receipt, key=row.key, at=row.at)
    then = data | fields.load(data) | {"received_at": datetime.fromisoformat(data["received_at"])}
    then |= data.get("location", _NOWHERE)
    return [name for name, now in zip(_COMPARED, row, strict=False) if now != then[name]]


def _signed_for(row: Any) -> bool:
    has_lines = row.signed_for is not None
    if row.handover != Record.Handover.SIGNED:
        return has_lines == bool(row.handover == Record.Handover.CHANGED)
    if row.signed_as_another:  # Its type was corrected, so what was signed under the others must cancel out.
        others = HandoverLine.objects.filter(record=row.id).exclude(handover__type=row.type_id)
        if others.values("handover__type").annotate(net=Sum("amount")).exclude(net=0).exists():
            return False
    return bool(row.signed_for == (0 if row.status == Record.Status.VOID else row.quantity))
