"""What `verify` asks of each record.

There may be millions, so one query gives a flat row for each, with what its token, events and handover lines
come to. Only a record with an unusual history needs another.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from operator import itemgetter
from typing import Any
from uuid import UUID

from django.db.models import (
    Case,
    Exists,
    F,
    FilteredRelation,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
    When,
)

from accounts.models import User
from records.db import plain
from records.models import Carryover, Event, HandoverLine, Record, Token
from records.values import fields, keys, payloads
from records.values.places import Place

# What an event holds, and where the record has it.
_COMPARED: dict[str, Any] = {field.name: field.name + field.kind.lookup for field in fields.FIELDS} | {
    "key": "key",
    "unit": "type__unit",
    "status": "status",
    **{name: plain.Instant(name) for name in ("collected_at", "received_at")},
    **{name: name for name in ("extra", *Place._fields)},
}
_compared = itemgetter(*_COMPARED)
_NOWHERE = dict.fromkeys(Place._fields)
_SIGNED, _CHANGED = Record.Handover.SIGNED.value, Record.Handover.CHANGED.value
_VOID = Record.Status.VOID.value


def rows(records: QuerySet[Record]) -> Iterator[Any]:
    spent = Token.objects.filter(user=OuterRef("collector"), key=OuterRef("key"), state=Token.State.SPENT)
    versions = Event.objects.filter(record=OuterRef("pk"), version__isnull=False)
    up_to_its_own = versions.filter(version__range=(1, OuterRef("version")))
    lines = HandoverLine.objects.filter(record=OuterRef("pk"))
    of_another_type = lines.exclude(handover__type=OuterRef("type"))
    found = {
        "payload": F("last__payload"),
        "at": plain.Instant("last__at"),
        # No EXISTS, for which PostgreSQL would read every token.
        "token": Subquery(spent.filter(record=OuterRef("pk")).values("id")),
        "versions": Case(When(version=1, then=1), default=_over(up_to_its_own, "COUNT", "version")),
        "overtaken": Exists(versions.filter(version__gt=OuterRef("version"))),
        "signed_for": _over(lines, "SUM", "amount"),
        "signed_as_another": Case(When(handover=_SIGNED, then=Exists(of_another_type))),
    }
    own = ("id", "receipt", "collector_id", "type_id", "source_id", "version", "handover")
    last = FilteredRelation("events", condition=Q(events__version=F("version")))
    return plain.named(records.alias(last=last), _COMPARED | {name: name for name in own} | found)


def _over(rows: QuerySet, function: str, column: str) -> Subquery:
    return Subquery(rows.order_by().values(found=Func(column, function=function)), IntegerField())


def problems(batch: Iterable[Any]) -> Iterator[str]:
    people = User.objects.only("uuid").in_bulk()
    for row in batch:
        if row.id != keys.record_id(people[row.collector_id], row.key) or not _own_receipt(row):
            yield f"Record {row.id} has an id or receipt that does not derive from its key."
        if row.token is None and not _made_from_dispute(row):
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
    then = payloads.read(row.payload)
    then |= fields.load(then)
    then |= then.get("location", _NOWHERE)
    then.setdefault("key", row.key)  # A short payload has none, and was received at the time of its event.
    then["received_at"] = datetime.fromisoformat(then["received_at"]) if "received_at" in then else row.at
    if _compared(then) == row[: len(_COMPARED)]:
        return []
    return [name for name, now in zip(_COMPARED, row, strict=False) if now != then[name]]


def _signed_for(row: Any) -> bool:
    has_lines = row.signed_for is not None
    if row.handover != _SIGNED:
        return has_lines == bool(row.handover == _CHANGED)
    if row.signed_as_another:  # Its type was corrected, so what was signed under the others must cancel out.
        others = HandoverLine.objects.filter(record=row.id).exclude(handover__type=row.type_id)
        if others.values("handover__type").annotate(net=Sum("amount")).exclude(net=0).exists():
            return False
    return bool(row.signed_for == (0 if row.status == _VOID else row.quantity))
