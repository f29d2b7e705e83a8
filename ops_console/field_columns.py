"""A type's own fields as the columns of a table."""

from collections.abc import Iterable, Sequence

from records.models import Record, Type
from records.reports.totals import Average, Total
from records.values import fields
from records.values.fields import Field


def of_records(type: Type | None, records: Sequence[Record]) -> list[Field]:
    """A retired one has a column only while a record in view has it."""
    filled = {code for record in records for code in record.extra or {}}
    return [field for field in type.fields if field.code in filled or not field.retired] if type else []


def cells(record: Record, columns: Iterable[Field]) -> list[tuple[Field, str]]:
    shown = fields.show({"extra": record.extra}, "", record.type.fields)
    return [(field, shown.get(field.name, "")) for field in columns]


def filled(record: Record) -> list[tuple[Field, str]]:
    return [(field, text) for field, text in cells(record, record.type.fields) if text]


def of_totals(totals: Iterable[Total]) -> list[tuple[str, str]]:
    """The name and the label of each number that has an average. Types that agree on both share a column."""
    return list(dict.fromkeys(_column(average) for total in totals for average in total.averages))


def averages(total: Total | None, columns: Iterable[tuple[str, str]]) -> list[Average | None]:
    found = {_column(average): average for average in total.averages} if total else {}
    return [found.get(column) for column in columns]


def _column(average: Average) -> tuple[str, str]:
    return average.field.name, average.field.label
