"""Spreadsheets with a clerk's own headings."""

import pytest
from django.core.management import CommandError

from accounts.models import User
from ops_console import checklist
from records.models import Edition, Record, Source
from tests.helpers import command, form_in, imported, uploaded

MEMBERS = b"Member No,Farmer Name,Route,Mobile No,Bank A/C\n0009,Ann Wambui,Ridge,+254712345678,0110042\n"
ROUTES = b"Route,Collector,Days,Member No,Farmer Name\nRidge,amina,daily,00417,Mary\n"
INTAKE = (
    b"Date,Shift,Member No,Farmer Name,Collector,Litres\n"
    b"2025-06-13,AM,00417,Mary,amina,7\n2025-06-13,PM,00417,Mary,amina,7\n"
)


def test_a_list_of_members_needs_no_column_chosen(ada):
    ada.send(form_in(ada.get(uploaded(ada, MEMBERS)), "version"))
    added = Source.objects.filter(code="0009").values_list("name", "area", "phone", "account")
    assert added.get() == ("Ann Wambui", "Ridge", "+254712345678", "0110042")


def test_a_guess_gives_way_to_a_choice(ada):
    ada.send(form_in(ada.get(f"{uploaded(ada, MEMBERS)}?account=(none)&name=Route"), "version"))
    assert Source.objects.filter(code="0009").values_list("name", "area", "account").get() == (
        "Ridge",
        "",
        "",
    )


def test_a_command_guesses_nothing(cast, tmp_path):
    (tmp_path / "members.csv").write_bytes(MEMBERS)
    with pytest.raises(CommandError, match="No column is headed code"):
        command("import_sources", str(tmp_path / "members.csv"))


def test_equal_amounts_of_two_shifts_are_two_collections(ada):
    ada.send(form_in(ada.get(f"{uploaded(ada, INTAKE, to='history')}?usual_type=milk"), "version"))
    made = Record.objects.order_by("note").values_list("source__code", "note", "quantity")
    assert list(made) == [("00417", "AM", 7000), ("00417", "PM", 7000)]


def test_the_type_of_new_rounds_is_chosen_in_the_preview(olive):
    address = olive.upload("/ops/rounds/import/", "routes.csv", ROUTES).url
    assert "Choose the type of the new rounds" in olive.get(address).text
    olive.send(form_in(olive.get(f"{address}?usual_type=gold"), "version"))
    assert list(Edition.objects.values_list("type__code", "stops__source__code")) == [("gold", "00417")]


def test_history_does_not_tick_off_collectors_or_a_first_collection(ada):
    User.objects.filter(role="collector").update(is_active=False)
    imported(ada)
    left = [step.text for step in checklist.steps() if not step.done]
    assert Record.objects.exists() and {"Add collectors", "Record a first collection"} <= set(left)
