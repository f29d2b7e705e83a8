"""The commands that give a type fields, a place and a photo."""

import pytest
from django.core.management import CommandError

from records.catalog import revision
from records.catalog.field_forms import fields_of
from records.models import Event, Type
from records.values.own_fields import Definition
from tests.helpers import command


def add(code, *more, type="milk", kind="number"):
    return command("add_field", type, code, "--name", code.title(), "--kind", kind, *more)


def test_fields_are_added_in_order_and_phones_and_activity_are_told(cast):
    before = revision.current()
    assert "as x_fat" in add("fat", "--decimals", "2")
    add("grade", "--choices", 'A, B,"Sour, kept",A,', "--required", kind="choice")
    add("can_2", kind="text")
    assert fields_of(Type.objects.get(code="milk")) == [
        Definition("fat", "Fat", "number", decimals=2),
        Definition("grade", "Grade", "choice", required=True, choices=["A", "B", "Sour, kept"]),
        Definition("can_2", "Can_2", "text"),
    ]
    assert revision.current() != before
    assert Event.objects.earliest("id").data["summary"] == "Milk: added the field Fat (fat)"


@pytest.mark.parametrize(
    ("code", "more", "options", "told"),
    [
        *((code, [], {}, "Start with a letter") for code in "1 a-b a.b a__b a_ _a é a,b a'b".split()),
        ("FAT", [], {}, "already a field with the code fat"),
        ("Fat", [], {"type": "load"}, "Milk has a field coded fat"),
        ("a", ["--name", "FAT"], {}, "has that name"),
        ("a", [], {"type": "wool"}, "No type has the code"),
        ("a", [], {"kind": "choice"}, "at least one choice"),
        ("a", ["--choices", "A,a"], {"kind": "choice"}, "written another way"),
        ("a", ["--choices", "A" * 65], {"kind": "choice"}, "up to 64"),
        ("a", ["--choices", "A"], {}, "Only a choice"),
        ("a", ["--decimals", "0"], {"kind": "text"}, "Only a number"),
    ],
)
def test_a_wrong_field_is_refused(cast, code, more, options, told):
    command("add_type", "load", "--name", "Load", "--unit", "t", "--decimals", "0")
    add("fat")
    with pytest.raises(CommandError, match=told):
        add(code, *more, **options)
    assert sum(len(type.fields) for type in Type.objects.all()) == 1


def test_a_type_asks_for_twelve_at_most(cast):
    for n in range(12):
        add(f"f{n}")
    with pytest.raises(CommandError, match="up to 12"):
        add("more")


@pytest.mark.parametrize(
    ("more", "asked"),
    [([], (False, "")), (["--place"], (True, "")), (["--photo", "required"], (False, "required"))],
)
def test_a_type_may_ask_for_a_place_or_a_photo(db, more, asked):
    command("add_type", "load", "--name", "Load", "--unit", "t", "--decimals", "0", *more)
    assert Type.objects.values_list("place", "photo").get(code="load") == asked
