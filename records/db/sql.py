"""The hand-written SQL: the statements that every collection runs, where building a query costs more
than running it. Columns come from the models, and both databases pass the same tests."""

import functools
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.db import connections
from django.db.models import Field, ForeignKey, Model, UUIDField

from accounts.models import SignIn, User
from records.db import transactions
from records.models import Attempt, Record, Source, Token, Type

M = TypeVar("M", bound=Model)


def sign_in(session_key: str, now: datetime) -> tuple[str, User | None] | None:
    """A session's data and its user."""
    statement = f"""
        SELECT s.session_data, {_columns(User, "u")} FROM {SignIn._meta.db_table} s
        LEFT JOIN accounts_user u ON u.id = s.user_id WHERE s.session_key = %s AND s.expire_date > %s"""
    rows = _run(statement, [session_key, _plain(now)])
    return (rows[0][0], _load(User, rows[0][1:])) if rows else None


def types() -> list[Type]:
    rows = _run(f"SELECT {_columns(Type, 't')} FROM records_type t WHERE t.active ORDER BY t.name", [])
    return [type for row in rows if (type := _load(Type, row))]


def tokens(key: str) -> list[Token]:
    """Each user's token for this key."""
    rows = _run(f"SELECT {_columns(Token, 't')} FROM records_token t WHERE t.key = %s", [key])
    return [token for row in rows if (token := _load(Token, row))]


def spent(user: User, key: str) -> Token | None:
    statement = f"""
        SELECT {_columns(Token, "t")} FROM records_token t
        WHERE t.key = %s AND t.user_id = %s AND t.state = 'spent'"""
    rows = _run(statement, [key, user.pk])
    return _load(Token, rows[0]) if rows else None


def last_type_code(collector: User) -> str:
    statement = """
        SELECT t.code FROM records_record r JOIN records_type t ON t.id = r.type_id
        WHERE r.collector_id = %s ORDER BY r.collected_at DESC LIMIT 1"""
    return next((code for (code,) in _run(statement, [collector.pk])), "")


def record_with_story(id: UUID) -> tuple[Record, bool] | None:
    """A record in full, and whether anything has happened to it since it was made."""
    models: list[type[Model]] = [Record, Type, Source, User]
    statement = f"""
        SELECT {", ".join(map(_columns, models, "rtsu"))},
            EXISTS (SELECT 1 FROM records_event WHERE record_id = r.id AND (version > 1 OR version IS NULL))
            OR EXISTS (SELECT 1 FROM records_dispute WHERE record_id = r.id)
            OR EXISTS (SELECT 1 FROM records_dispute WHERE twin_id = r.id)
        FROM records_record r JOIN records_type t ON t.id = r.type_id
        JOIN records_source s ON s.id = r.source_id JOIN accounts_user u ON u.id = r.collector_id
        WHERE r.id = %s"""
    for row in _run(statement, [_plain(id)]):
        cells = iter(row)
        record, *related = (_load(model, list(islice(cells, len(_fields(model))))) for model in models)
        assert isinstance(record, Record)
        for name, value in zip(("type", "source", "collector"), related, strict=True):
            setattr(record, name, value)
        return record, bool(next(cells))
    return None


def insert(row: Model) -> None:
    with transactions.one_statement():
        _run(f"{_insert(type(row))} RETURNING 1", _values(row))


def log(attempt: Attempt, *, most: int) -> bool:
    """Unless its key has that many already."""
    room = " WHERE (SELECT count(*) FROM records_attempt WHERE key = %s AND user_id = %s) < %s RETURNING 1"
    return bool(_run(_insert(Attempt) + room, [*_values(attempt), attempt.key, attempt.user_id, most]))


_OUTCOME = ("state", "spent_at", "channel", "device", "fingerprint", "target", "record_id")


def spend(token: Token, rows: Sequence[Model], *, needs_minted: bool) -> bool:
    """Spend the token if it is open, and only then insert the rows: all of it in one commit, or none."""
    names = (*_OUTCOME, "key", "user_id", "spent_at")
    values = [_plain(getattr(token, name)) for name in names] if needs_minted else _values(token)
    with transactions.one_statement() as postgres:
        if postgres:
            values += [value for row in rows for value in _values(row)]
            return bool(_run(_spend_and_insert(needs_minted, *map(type, rows)), values))
        if first := bool(_run(_spend(needs_minted), values)):
            for row in rows:
                _run(_insert(type(row)), _values(row))
        return first


@functools.cache
def _spend(needs_minted: bool) -> str:
    if needs_minted:
        return f"""
            UPDATE records_token SET {", ".join(f"{name} = %s" for name in _OUTCOME)}
            WHERE key = %s AND user_id = %s AND state = 'open' AND expires_at > %s RETURNING 1"""
    return f"""
        {_insert(Token)} WHERE true ON CONFLICT (key, user_id)
        DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _OUTCOME)}
        WHERE records_token.state = 'open' RETURNING 1"""


@functools.cache
def _spend_and_insert(needs_minted: bool, *models: type[Model]) -> str:
    inserts = "".join(f", row{n} AS ({_insert(model)} FROM spent)" for n, model in enumerate(models))
    return f"WITH spent AS ({_spend(needs_minted)}){inserts} SELECT 1 FROM spent"


def _run(statement: str, values: Sequence[Any]) -> list[tuple]:
    connection: Any = connections["default"]
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    if connection.vendor == "postgresql":
        statement, raw = connection.cursor_for(statement)
    else:
        raw = connection.create_cursor()
    connection._prepare_cursor(raw).execute(statement, values)
    with connection.wrap_database_errors:
        return list(raw.fetchall())


@functools.cache
def _fields(model: type[Model], given: bool = False) -> list[Field]:
    """With `given`, without the id that the database would give."""
    return [field for field in model._meta.concrete_fields if not (given and field is model._meta.auto_field)]


@functools.cache
def _columns(model: type[Model], alias: str) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in _fields(model))


@functools.cache
def _insert(model: type[Model]) -> str:
    columns = [f'"{field.column}"' for field in _fields(model, True)]
    places = ", ".join(["%s"] * len(columns))
    return f'INSERT INTO "{model._meta.db_table}" ({", ".join(columns)}) SELECT {places}'


def _values(row: Model) -> list[Any]:
    values = map(vars(row).__getitem__, _names(type(row)))
    return list(map(_plain, values) if _SQLITE else values)


@functools.cache
def _names(model: type[Model]) -> list[str]:
    return [field.attname for field in _fields(model, True)]


def _plain(value: Any) -> Any:
    """As Django stores it. SQLite has no type for these."""
    if _SQLITE and isinstance(value, UUID):
        return value.hex
    if _SQLITE and isinstance(value, datetime):
        return str(value.astimezone(UTC).replace(tzinfo=None))
    return value


_SQLITE = settings.DATABASES["default"]["ENGINE"].endswith("sqlite3")


def _load(model: type[M], cells: Sequence[Any]) -> M | None:
    """None for the empty side of a join."""
    if cells[0] is None:
        return None
    if _SQLITE:
        cells = [_from_sqlite(field, cell) for field, cell in zip(_fields(model), cells, strict=True)]
    return model.from_db("default", [], cells)


def _from_sqlite(field: Field, cell: Any) -> Any:
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=UTC)
    stored = field.target_field if isinstance(field, ForeignKey) else field
    return UUID(cell) if cell and isinstance(stored, UUIDField) else cell
