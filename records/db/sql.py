"""Hand-written statements, for the few that every collection runs.

The ORM takes several times longer to build one of those than the database takes to run it. Only the text is
ours: columns come from the models, and every value passes through its field's own conversion.
"""

import functools
import json
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.conf import settings
from django.db import connections
from django.db.models import Field, Model

POSTGRES = not settings.DATABASES["default"]["ENGINE"].endswith("sqlite3")
# Rows in one insert. SQLite keeps for each thread the statements that it has run, and long ones are large.
_LENGTHS = (1, 2, 3, 4, 5, 6, 12, 25, 50)


def among(table: str, column: str) -> str:
    """A subquery for the rows whose column is in a `listed` value. Its text is the same for any list."""
    if not POSTGRES:
        return f"(SELECT * FROM {table} WHERE {column} IN (SELECT value FROM json_each(%s)))"
    # One at a time. Planning for a list of unknown length, PostgreSQL may choose to read the whole table.
    each = f"SELECT * FROM {table} WHERE {column} = wanted OFFSET 0"
    return f"(SELECT found.* FROM json_array_elements_text(%s::json) AS wanted, LATERAL ({each}) AS found)"


def listed(texts: Iterable[str]) -> str:
    return json.dumps(list(set(texts)))


def run(statement: str, values: Sequence[Any]) -> list[tuple]:
    """On PostgreSQL, only for a statement that returns rows."""
    connection: Any = connections["default"]
    cursor = connection.prepared_cursor(statement) if POSTGRES else connection.cursor()
    cursor.execute(statement, values)
    with connection.wrap_database_errors:
        return list(cursor.cursor.fetchall())


def stored(model: type[Model], name: str, value: Any) -> Any:
    """A value to compare with this field's column."""
    field: Any = model._meta.get_field(name)
    return field.get_db_prep_value(value, connections["default"])


class Select:
    """A query whose rows are model instances, one for each alias: `Select("FROM …", t=Type, s=Source)`.

    The empty side of a join is None. `also` is an expression whose value comes last, as it is.
    """

    def __init__(self, rest: str, also: str = "", **models: type[Model]) -> None:
        self.models, self.also = list(models.values()), bool(also)
        columns = [
            f'{alias}."{field.column}"' for alias, model in models.items() for field in model._meta.fields
        ]
        self.statement = f"SELECT {', '.join([*columns, also] if also else columns)} {rest}"

    def __call__(self, *values: Any) -> list[list[Any]]:
        found, made = [], dict[tuple[int, Any], Model]()  # A row that a join repeats is made once.
        for row in run(self.statement, values):
            start, loaded = 0, list[Any]()
            for model in self.models:
                end = start + len(_names(model))
                id = row[start + _names(model).index("id")]
                if id is not None and (start, id) not in made:
                    made[start, id] = _load(model, list(row[start:end]))
                loaded.append(made.get((start, id)))
                start = end
            found.append([*loaded, row[-1]] if self.also else loaded)
        return found


def _load(model: type[Model], cells: list[Any]) -> Model:
    if converters := _converters(model):
        connection = connections["default"]
        for place, convert, column in converters:
            cells[place] = convert(cells[place], column, connection)
    return model.from_db("default", _names(model), cells)


@functools.cache
def _names(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.fields]


@functools.cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Any]]:
    """Those that the ORM applies: the database's, then the field's."""
    connection: Any = connections["default"]
    columns: list[Any] = [field.get_col(model._meta.db_table) for field in model._meta.fields]
    return [
        (place, convert, column)
        for place, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]


@functools.cache
def given(model: type[Model]) -> list[Field]:
    """The fields that an insert fills: all but an id that the database gives."""
    return [field for field in model._meta.fields if field is not model._meta.auto_field]


def cells(rows: Sequence[Model]) -> list[list[Any]]:
    """Rows of one model, as Django would save them."""
    connection, columns = connections["default"], []
    for field in given(type(rows[0])):
        column: list[Any] = []
        last = cell = column  # Anything that no row can hold.
        for value in map(_getter(field), rows):
            # Down a batch's column, most values are the very one above.
            if value is not last:
                last, cell = value, field.get_db_prep_save(value, connection)
            column.append(cell)
        columns.append(column)
    return list(map(list, zip(*columns, strict=True)))


@functools.cache
def _getter(field: Field) -> Callable[[Model], Any]:
    """What its `pre_save` gives, which for most fields is the attribute as it stands."""
    if type(field).pre_save is Field.pre_save:
        return operator.attrgetter(field.attname)
    return lambda row: field.pre_save(row, True)


def into(model: type[Model]) -> str:
    names = ", ".join(f'"{field.column}"' for field in given(model))
    return f'INSERT INTO "{model._meta.db_table}" ({names})'


def insert(model: type[Model], rows: Sequence[Sequence[Any]], then: str = "") -> list[tuple]:
    """Few statements for these `cells`. `then` is what follows their values."""
    returned, start = [], 0
    while left := len(rows) - start:
        count = max(length for length in _LENGTHS if length <= left)
        values = [cell for row in rows[start : start + count] for cell in row]
        returned += run(_insert(model, count, then), values)
        start += count
    return returned


def add(row: Model) -> None:
    """Unlike `save`, it leaves the instance as it was, so it can be tried again after a rollback."""
    insert(type(row), cells([row]), "RETURNING 1")


@functools.lru_cache(512)
def _insert(model: type[Model], count: int, then: str) -> str:
    row = f"({', '.join(['%s'] * len(given(model)))})"
    return f"{into(model)} VALUES {', '.join([row] * count)} {then}"
