"""Plain records, each with its token and one event. Earlier days are only marked as handed over."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Model

from accounts.models import User
from records.history.events import Act
from records.models import Event, Handover, Record, Source, Type
from records.values.batches import batched
from tools.generated import entries, tables
from tools.generated.entries import A_DAY


def fill(count: int, collectors: list[User], operator: User, now: datetime) -> None:
    number = 0
    with tables.loading():
        for rows in batched(_history(count, collectors, operator, now), 30_000):
            cells = tables.cells(rows)
            number = tables.number_events(cells, number) if Event in cells else number
            tables.store(cells)


def _history(count: int, collectors: list[User], operator: User, now: datetime) -> Iterator[Model]:
    luck, milk, sources = random.Random(count), Type.objects.get(), list(Source.objects.all())
    for n in range(count):
        at, user = now - timedelta(days=(count - n) / A_DAY), collectors[n % len(collectors)]
        key, recent = f"{luck.getrandbits(128):032x}", count - n < A_DAY
        what = milk, luck.choice(sources), 10 * luck.randrange(1, 5000)
        record, token, event = entries.saved(user, key, at, what)
        record.handover = Record.Handover.DUE if recent else Record.Handover.SIGNED
        event.routine = n % 50 > 0
        yield from (record, token, event)
        if n % 10 == 0:
            yield entries.repeat(record)
        if n % 100 == 0:
            dispute, _ = entries.conflict(record)
            if not recent:
                entries.discard(dispute, Act(operator, at))
            yield dispute
        if n % 25 == 0:
            nothing = {"expected": 0, "counted": 0, "held": 0}
            yield Handover(
                id=record.id, collector=user, type=milk, signed_by=operator, signed_at=at, **nothing
            )
