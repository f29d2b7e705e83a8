"""Fill an empty site with generated people, sources and history, and print how to sign in as JSON.

History runs back from today at 1,000 records a day, so a larger site is an older one. It is written
straight into the tables, and earlier days are only marked as handed over.
"""

import json
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import django

django.setup()

from django.db import connection, connections, transaction
from django.test import Client
from django.utils import timezone

from accounts import api_keys
from accounts.models import User
from records.catalog import edits, search
from records.db import sql
from records.history import events
from records.history.events import Act
from records.management.base import migrate
from records.models import Attempt, Cursor, Dispute, Event, Handover, Record, Source, Token, Type
from records.site import credentials
from records.values import keys

A_DAY = 1000
TABLES = (Record, Token, Event, Attempt, Dispute, Handover)


def _history(count: int, users: list[User], now: datetime) -> Iterator[tuple[Any, dict[str, Any]]]:
    luck, milk, sources, operator = (
        random.Random(count),
        Type.objects.get(),
        list(Source.objects.all()),
        users[-1],
    )
    record = Record(type=milk)
    for n in range(count):
        at, user = now - timedelta(days=(count - n) / A_DAY), users[n % (len(users) - 1)]
        key = f"{luck.getrandbits(128):032x}"
        id, receipt, recent = keys.record_id(user, key), keys.receipt(key), count - n < A_DAY
        source, quantity = luck.choice(sources), 10 * luck.randrange(1, 5000)
        what = {"type_id": milk.id, "source_id": source.id, "quantity": quantity, "collected_at": at}
        named = {"id": id, "key": key, "receipt": receipt, "collector_id": user.id}
        made = named | what | {"received_at": at, "handover": "due" if recent else "signed"}
        yield Record, made
        arrived = {"user_id": user.id, "key": key, "channel": "form", "device": "Generated"}
        spent = {"state": "spent", "fingerprint": key * 2, "target": f"/records/{id}/", "record_id": id}
        yield Token, arrived | spent | {"receipt": receipt, "minted_at": at, "expires_at": at, "spent_at": at}
        vars(record).update(made)
        record._state.fields_cache.update(collector=user, source=source)
        event = {"uuid": id, "type": "record.created", "at": at, "actor_id": user.id, "routine": n % 50 > 0}
        yield (
            Event,
            event
            | {
                "number": n + 1,
                "record_id": id,
                "version": 1,
                "payload": json.dumps(events.record_data(record)),
            },
        )
        if n % 10 == 0:
            yield Attempt, arrived | {"at": at, "answer": "repeat"}
        if n % 100 == 0:
            decided = {
                "state": "decided",
                "decision": "discard",
                "decided_at": at,
                "decided_by_id": operator.id,
            }
            yield (
                Dispute,
                named
                | what
                | {"kind": "conflict", "opened_at": at, "record_id": id}
                | ({} if recent else decided),
            )
        if n % 25 == 0:
            signed = {"signed_by_id": operator.id, "signed_at": at, "expected": 0, "counted": 0, "held": 0}
            yield Handover, signed | {"id": id, "collector_id": user.id, "type_id": milk.id}


def _store(model: Any, rows: list[dict[str, Any]]) -> None:
    fields, database = sql.given(model), connections["default"]
    defaults = {field.attname: field.get_default() for field in fields}
    values = [
        [
            field.get_db_prep_save(value, database)
            for field, value in zip(fields, (defaults | row).values(), strict=True)
        ]
        for row in rows
    ]
    raw, into = connection.connection, f"{model._meta.db_table} ({', '.join(defaults)})"
    if connection.vendor == "postgresql":
        with raw.cursor().copy(f"COPY {into} FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)
    else:
        raw.executemany(f"INSERT INTO {into} VALUES ({', '.join('?' * len(defaults))})", values)
    rows.clear()


def _fill(count: int, users: list[User], now: datetime) -> None:
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica" if postgres else "PRAGMA foreign_keys = OFF")
        cursor.execute("SET maintenance_work_mem = '512MB'" if postgres else "PRAGMA cache_size = -1000000")
        # Indexes are quicker to build once than to keep up.
        cursor.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename LIKE 'records%' "
            "AND indexname NOT IN (SELECT conname FROM pg_constraint)"
            if postgres
            else "SELECT name, sql FROM sqlite_master WHERE type = 'index' "
            "AND tbl_name LIKE 'records%' AND sql NOT NULL"
        )
        indexes = cursor.fetchall()
        with transaction.atomic():
            for name, _ in indexes:
                cursor.execute(f"DROP INDEX {name}")
            waiting: dict[Any, list] = {model: [] for model in TABLES}
            for model, row in _history(count, users, now):
                waiting[model].append(row)
                if len(waiting[model]) == 10_000:
                    _store(model, waiting[model])
            for model, rows in waiting.items():
                _store(model, rows)
            for _, definition in indexes:
                cursor.execute(definition)
        cursor.execute("VACUUM ANALYZE" if postgres else "PRAGMA wal_checkpoint(TRUNCATE)")
    for job in ("numbering", "lookalikes", "outbox", "tally"):
        Cursor.objects.create(job=job, position=count)
    Cursor.objects.create(job="tally attempts", position=count // 10)


def main(collectors: int, sources: int, records: int) -> None:
    migrate()
    act = Act(None, timezone.now())
    edits.save_type(None, {"code": "milk", "name": "Milk", "unit": "L", "decimals": "2"}, act=act)
    Source.objects.bulk_create(
        search.index(Source(code=str(n + 1), name=f"Generated farm {n}")) for n in range(sources)
    )
    users = [User.objects.create(username=f"collector{n}") for n in range(collectors)]
    users.append(User.objects.create(username="admin", role="admin"))
    if records:
        _fill(records, users, act.now)
    people = []
    for user in users:
        client, secret = Client(), api_keys.new_secret()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        credentials.add_key({"user": user.id, "name": "Generated"}, secret=secret, act=act)
        cookies = f"sessionid={client.cookies['sessionid'].value}; signed_in_as={user.uuid}"
        people.append({"id": user.id, "uuid": str(user.uuid), "cookies": cookies, "api_key": secret})
    json.dump(people, sys.stdout)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
