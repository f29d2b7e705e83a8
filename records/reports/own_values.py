"""A type's own fields in queries, alike on both databases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Case, F, FloatField, Func, Q, TextField, Value, When
from django.db.models.functions import Cast
from django.db.models.lookups import Exact, GreaterThan, LessThan, Regex

from records.models import Type
from records.values import kinds
from records.values.fields import Field


class _Stored(Func):
    """Django's own key lookup would read a code of digits as an index, and the text "true" as JSON."""

    function = "jsonb_extract_path_text"
    output_field = TextField()

    def __init__(self, code: str) -> None:
        super().__init__(F("extra"), Value(code))
        self.code = code

    def as_sqlite(self, compiler: Any, connection: Any, **extra_context: Any) -> Any:
        found = Func(F("extra"), Value(f'$."{self.code}"'), function="json_extract", output_field=TextField())
        return compiler.compile(found.resolve_expression(compiler.query))


def stored(field: Field, types: Sequence[Type]) -> Case:
    """Its text, or null. Null for any other type, which may use the code for another kind of field."""
    return Case(When(type__in=types, then=_Stored(field.code)), output_field=TextField())


def of_kind(kind: type[kinds.Kind], types: Iterable[Type]) -> list[tuple[Field, list[Type]]]:
    """One field of this kind for each code, labelled as all the types that have it do, with those types."""
    found: dict[str, dict[Type, Field]] = defaultdict(dict)
    for type in types:
        for field in type.fields:
            if isinstance(field.kind, kind):
                found[field.code][type] = field
    return [(_as_one(list(fields.values())), list(fields)) for fields in found.values()]


def _as_one(fields: list[Field]) -> Field:
    return replace(fields[0], label=" / ".join(dict.fromkeys(field.label for field in fields)))


def equal_to(field: Field, type: Type, text: str) -> Q:
    return Q(Exact(stored(field, [type]), text))


def containing(field: Field, type: Type, text: str) -> Q:
    """In either case. Each letter's cases are spelt out, because SQLite knows only those of ASCII."""
    letters = (sorted({letter, letter.lower(), letter.upper()}) for letter in text)
    pattern = "".join(f"(?:{'|'.join(map(re.escape, cases))})" for cases in letters)
    return Q(Regex(stored(field, [type]), pattern))


# These compare floats, so the line is drawn halfway between two thousandths, where no rounding reaches.
def at_least(field: Field, type: Type, thousandths: int) -> Q:
    return Q(GreaterThan(Cast(stored(field, [type]), FloatField()), (thousandths - 0.5) / 1000))


def at_most(field: Field, type: Type, thousandths: int) -> Q:
    return Q(LessThan(Cast(stored(field, [type]), FloatField()), (thousandths + 0.5) / 1000))
