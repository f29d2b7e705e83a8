"""Check that the tables agree with one another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.db.models import Exists, OuterRef, Sum

from records.db import keyset, transactions
from records.history import events
from records.models import Carryover, Dispute, Event, Handover, HandoverLine, Record, Token
from records.values import fields, keys, quantities


def problems() -> Iterator[str]:
    with transactions.snapshot():
        for records in keyset.batches(Record.objects.in_full()):
            yield from _records(records)
        for disputes in keyset.batches(Dispute.objects.select_related("collector")):
            yield from _disputes(disputes)
        for handovers in keyset.batches(Handover.objects.annotate(total=Sum("lines__amount"))):
            yield from _handovers(handovers)
        yield from _tokens()


def _records(records: list[Record]) -> Iterator[str]:
    ids = [record.id for record in records]
    tokens = Token.objects.filter(key__in=[record.key for record in records], state=Token.State.SPENT)
    # A token spent on a dispute stands behind the record that the dispute became.
    spent = {(token.user_id, token.key): token.record_id or token.dispute_id for token in tokens}
    results = dict(Event.objects.filter(record__in=ids, version=1).values_list("record", "dispute"))
    signed = defaultdict(list)
    for line in HandoverLine.objects.filter(record__in=ids).select_related("handover"):
        signed[line.record_id].append(line)
    history = defaultdict(list)
    for event in Event.objects.filter(record__in=ids, version__isnull=False).order_by("version"):
        history[event.record_id].append(event)
    skips = set(Carryover.objects.values_list("highest_version", flat=True))
    for record in records:
        name, its_events = f"Record {record.id}", history[record.id]
        derived = record.id == keys.record_id(record.collector, record.key)
        if not derived or record.receipt not in keys.receipts(record.key):
            yield f"{name} has an id or receipt that does not derive from its key."
        if spent.get((record.collector_id, record.key), False) not in (record.id, results.get(record.id)):
            yield f"{name} has no token spent on it."
        if not _unbroken([event.version or 0 for event in its_events], record.version, skips):
            yield f"{name} does not have one event for each version."
        elif differing := _differing(record, its_events[-1]):
            yield f"{name} differs from its last event in {', '.join(differing)}."
        if not _signed_for(record, signed[record.id]):
            yield f"{name} does not agree with its handovers."


def _unbroken(versions: list[int], last: int, skips: set[int]) -> bool:
    """From 1 to the last, one by one, but for a skip over those that a restore lost."""
    steps = all(after - 1 == before or after - 1 in skips for before, after in pairwise(versions))
    return versions[:1] == [1] and versions[-1] == last and steps


def _signed_for(record: Record, lines: list[HandoverLine]) -> bool:
    if record.handover != Record.Handover.SIGNED:
        return bool(lines) == (record.handover == Record.Handover.CHANGED)
    owed = Counter({record.type_id: record.counted})
    for line in lines:
        owed[line.handover.type_id] -= line.amount
    return bool(lines) and not any(owed.values())


def _differing(record: Record, event: Event) -> list[str]:
    now, then = (_comparable(data) for data in (events.record_data(record), event.data))
    return [name for name in now if now[name] != then[name]]


def _comparable(data: dict[str, Any]) -> dict[str, Any]:
    """Times are instants here, because the site's zone may have changed."""
    others = {name: data[name] for name in ("key", "unit", "status")}
    return fields.load(data) | others | {"received_at": datetime.fromisoformat(data["received_at"])}


def _disputes(disputes: list[Dispute]) -> Iterator[str]:
    history = defaultdict(list)
    for event in Event.objects.filter(dispute__in=disputes).order_by("id"):
        history[event.dispute_id].append(event)
    spent = Token.objects.filter(key__in=[dispute.key for dispute in disputes], state=Token.State.SPENT)
    spent_keys = set(spent.values_list("user", "key"))
    for dispute in disputes:
        name = f"Dispute {dispute.id}"
        own = [event for event in history[dispute.id] if event.type.startswith("dispute.")]
        if not own or own[0].type != "dispute.opened":
            yield f"{name} has no event for its opening."
        elif (len(own), own[-1].data["decision"]) != (dispute.version, dispute.decision):
            yield f"{name} does not agree with its events."
        effects = {(event.record_id, event.version) for event in history[dispute.id]}
        if dispute.result_version and (dispute.result_id, dispute.result_version) not in effects:
            yield f"{name} was decided, but its record does not show it."
        if (dispute.collector_id, dispute.key) not in spent_keys:
            yield f"{name} has no spent token."
        if dispute.fingerprint and dispute.fingerprint != dispute.content.fingerprint():
            yield f"{name} holds content that does not match its fingerprint."


def _handovers(handovers: list[Any]) -> Iterator[str]:
    signings = Event.objects.filter(
        routine=False, type="handover.signed", at__in=[each.signed_at for each in handovers]
    )
    signed = {event.data["id"]: quantities.from_plain(event.data["counted"]) for event in signings}
    for handover in handovers:
        if handover.total != handover.expected:
            yield f"Handover {handover.id} is not the sum of its lines."
        if signed.get(str(handover.id)) != handover.counted:
            yield f"Handover {handover.id} does not agree with its event."


def _tokens() -> Iterator[str]:
    spent = Token.objects.filter(state=Token.State.SPENT)
    for path, model in (("record", Record), ("dispute", Dispute)):
        named = spent.filter(target__startswith=f"/{path}s/").annotate(
            found=Exists(model.objects.filter(id=OuterRef(path)))
        )
        for token in keyset.stream(named):
            if not token.found or token.target != f"/{path}s/{getattr(token, f'{path}_id')}/":
                yield f"Token {token.key} answers with a {path} that it does not have."
