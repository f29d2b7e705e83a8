"""Insert rows into several tables, each row only if its gate went in first."""

import functools
import json
from collections import defaultdict
from collections.abc import Sequence

from django.db import connections
from django.db.models import Model

from records.db import group_commit, sql, transactions
from records.db.group_commit import Load, Name, Named

Rows = Sequence[tuple[Name, Model]]


def insert_behind(gates: Rows, clause: str, rows: Rows) -> set[Name]:
    """Insert the gates, in order, then each row whose gate went in. Returns the names of those that did.

    `clause` follows the gates' values, and ends by RETURNING a name. It takes one statement on PostgreSQL,
    and one for each table on SQLite.
    """
    tables: dict[type[Model], list[tuple[Name, Model]]] = defaultdict(list)
    for name, row in rows:
        tables[type(row)].append((name, row))
    # Converted beforehand, since SQLite's writers take turns.
    load = Load(
        type(gates[0][1]), clause, _cells(gates), {model: _cells(its) for model, its in tables.items()}
    )
    return _in_one_statement(load) if sql.POSTGRES else group_commit.insert(load)


def _cells(rows: Rows) -> Named:
    return list(zip([name for name, _ in rows], sql.cells([row for _, row in rows]), strict=True))


def _in_one_statement(load: Load) -> set[Name]:
    with transactions.one_statement():
        # A time or an id stands in several of a collection's cells.
        as_text = functools.lru_cache(None, typed=True)(connections["default"].as_text)  # type: ignore[attr-defined]
        encode = json.JSONEncoder(default=as_text, check_circular=False).encode
        gates = [cells for _, cells in load.gates]
        named = ([[*cells, *name] for name, cells in its] for its in load.behind.values())
        statement = _as_one(load.gate, load.clause, *load.behind)
        return set(sql.run(statement, [encode(gates), *map(encode, named)]))


@functools.cache
def _as_one(gate: type[Model], clause: str, *models: type[Model]) -> str:
    """Each table's rows come as one JSON array, so a batch of any size runs the same prepared statement."""
    # IS TRUE keeps this from becoming a join, which could reorder the rows or start before the gates are in.
    behind = "((cells->>-2, (cells->>-1)::bigint) IN (TABLE opened)) IS TRUE"
    inserts = "".join(f", rows{n} AS ({_from_json(model)} WHERE {behind})" for n, model in enumerate(models))
    return f"WITH opened AS ({_from_json(gate)} {clause}){inserts} TABLE opened"


def _from_json(model: type[Model]) -> str:
    # Cast without a length, which would cut a long text short where the column refuses it.
    types = (str(field.db_type(connections["default"])).partition("(")[0] for field in sql.given(model))
    values = ", ".join(f"(cells->>{n})::{type}" for n, type in enumerate(types))
    return f"{sql.into(model)} SELECT {values} FROM jsonb_array_elements(%s::jsonb) AS cells"
