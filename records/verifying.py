"""Check that the tables agree with one another."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Exists, OuterRef

from records import batches, events, keys
from records.models import Dispute, Event, Record, Token


def problems() -> Iterator[str]:
    with batches.snapshot():
        for records in batches.batches(Record.objects.in_full()):
            yield from _records(records)
        for disputes in batches.batches(Dispute.objects.select_related("collector")):
            yield from _disputes(disputes)
        yield from _tokens()


def _records(records: list[Record]) -> Iterator[str]:
    ids = [record.id for record in records]
    spent = set(Token.objects.filter(record__in=ids).values_list("record", "user", "key"))
    history = defaultdict(list)
    for event in Event.objects.filter(record__in=ids, version__isnull=False).order_by("version"):
        history[event.record_id].append(event)
    for record in records:
        name, its_events = f"Record {record.id}", history[record.id]
        if (record.id, record.receipt) != (
            keys.record_id(record.collector, record.key),
            keys.receipt(record.key),
        ):
            yield f"{name} has an id or receipt that does not derive from its key."
        if (record.id, record.collector_id, record.key) not in spent:
            yield f"{name} has no token spent on it."
        if [event.version for event in its_events] != list(range(1, record.version + 1)):
            yield f"{name} does not have one event for each version."
        elif differing := _differing(record, its_events[-1]):
            yield f"{name} differs from its last event in {', '.join(differing)}."


def _differing(record: Record, event: Event) -> list[str]:
    now, then = events.record_data(record), event.data
    texts = ("key", "type", "source", "quantity", "unit", "reference", "note", "status")
    return [name for name in texts if now[name] != then[name]] + [
        name  # Compared as instants, because the site's zone may have changed.
        for name in ("collected_at", "received_at")
        if getattr(record, name) != datetime.fromisoformat(then[name])
    ]


def _disputes(disputes: list[Dispute]) -> Iterator[str]:
    opened = set(Event.objects.filter(dispute__in=disputes, type="dispute.opened").values_list("dispute"))
    spent = Token.objects.filter(key__in=[dispute.key for dispute in disputes], state=Token.State.SPENT)
    spent_keys = set(spent.values_list("user", "key"))
    for dispute in disputes:
        name = f"Dispute {dispute.id}"
        if (dispute.id,) not in opened:
            yield f"{name} has no event for its opening."
        if (dispute.collector_id, dispute.key) not in spent_keys:
            yield f"{name} has no spent token."
        if dispute.fingerprint != dispute.content.fingerprint():
            yield f"{name} holds content that does not match its fingerprint."


def _tokens() -> Iterator[str]:
    spent = Token.objects.filter(state=Token.State.SPENT)
    for path, model in (("record", Record), ("dispute", Dispute)):
        named = spent.filter(target__startswith=f"/{path}s/").annotate(
            found=Exists(model.objects.filter(id=OuterRef(path)))
        )
        for token in batches.stream(named):
            if not token.found or token.target != f"/{path}s/{getattr(token, f'{path}_id')}/":
                yield f"Token {token.key} answers with a {path} that it does not have."
