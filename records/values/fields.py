"""The one list of a collection's fields.

The form, the phone, the API and its schema, comparisons, corrections, history, exports and `verify` all
loop over it. A new field needs a line here, a column of the same name on Record, and a migration.

A type's own fields (own_fields.py) follow these, under the names x_CODE. A record keeps them together in
`extra`, each as its kind stores it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _

from records.values import kinds, source_words

Values = dict[str, Any]  # By field name, as a record holds them.
OWN = "x_"


@dataclass(frozen=True)
class Field:
    name: str
    kind: kinds.Kind
    label: Any
    about: str  # For the API's document.
    required: bool = False  # The rest are folded away on the form.
    example: str = ""
    retired: bool = False

    @property
    def code(self) -> str:
        """Of one of a type's own."""
        return self.name.removeprefix(OWN)

    @property
    def may_be_blank(self) -> bool:
        """Whether a record can lack it. `collected_at` need not be typed, but then it is now."""
        return not self.required and self.name not in CORE


FIELDS = [
    Field("type", kinds.TypeCode(), _("Type"), "A type's code.", required=True, example="milk"),
    Field(
        "source", kinds.SourceCode(), source_words.LABEL, "A source's code.", required=True, example="00417"
    ),
    Field(
        "quantity",
        kinds.Quantity(),
        _("Quantity"),
        "With a dot, and no more decimals than the type has.",
        required=True,
        example="12.5",
    ),
    Field("reference", kinds.Line(64), _("Slip number"), "The paper slip's number."),
    Field(
        "collected_at",
        kinds.Time(),
        _("Collected"),
        "ISO 8601. With no offset it is in the site's zone. Empty means now, or unchanged in a correction.",
    ),
    Field("note", kinds.Paragraph(2000), _("Note"), "Anything else."),
]
NAMES = [field.name for field in FIELDS]

# What totals and lists are made of. A dispute has these columns too, and pages give each its own place.
CORE = ("type", "source", "quantity", "collected_at")
DETAILS = [field for field in FIELDS if field.name not in CORE]


def of(record: Any) -> Values:
    return {name: getattr(record, name) for name in (*NAMES, "extra")}


def filled(values: Values, own: Sequence[Field]) -> Iterator[tuple[Field, Any]]:
    """Each field that has a value, with that value."""
    yield from ((field, values[field.name]) for field in FIELDS if values.get(field.name) is not None)
    extra = values.get("extra") or {}
    yield from ((field, field.kind.load(extra[field.code])) for field in own if field.code in extra)


def editable(values: Values) -> dict[str, str]:
    texts = {field.name: field.kind.editable(value) for field, value in filled(values, values["type"].fields)}
    return dict.fromkeys(NAMES, "") | texts


def show(values: Values, unit: str, own: Sequence[Field] = ()) -> dict[str, str]:
    """For people. One that is missing or None is left out."""
    return {field.name: field.kind.show(value, unit) for field, value in filled(values, own)}


def store(values: Values) -> dict[str, Any]:
    texts = {field.name: field.kind.store(value) for field, value in filled(values, ())}
    extra = {"extra": values["extra"] or {}} if values["type"].fields else {}
    return dict.fromkeys(NAMES, "") | texts | extra


def load(stored: Mapping[str, Any]) -> Values:
    """From an event, of any age. The type and the source come as their codes."""
    values = {
        field.name: field.kind.load(text) if (text := stored.get(field.name)) else field.kind.blank
        for field in FIELDS
    }
    return values | {"extra": stored.get("extra") or None}
