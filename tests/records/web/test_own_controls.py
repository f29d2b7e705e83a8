"""A type's own fields on each form of a collection, with scripts off."""

import re

import pytest
from django.utils import timezone

from records.catalog.lookup import Known
from records.ledger import readings
from records.models import Dispute, Record, Source, Type
from records.values import own_fields
from records.values.content import Content
from records.web import asked
from records.web.words import words
from tests import cases
from tests.helpers import CAN, FAT, GRADE, MILK, entry, form_in, give_fields

BROWSER = {"headers": {"Accept": "text/html,*/*;q=0.8"}}
NEEDED = ("plant", "Plant", "choice", {"choices": ["East", "West"], "required": True})


@pytest.fixture
def types(cast):
    give_fields("milk", FAT, GRADE, CAN)
    give_fields("gold", ("fat", "Fatness", "text"))


def own(form):
    return {name: text for name, text in form.items() if name.startswith("x_")}


def blank_form(person, type):
    person.record(type=type, source="417", quantity="1")
    return person.form(type=type)


@pytest.mark.parametrize(("name", "typed", "expected"), cases.read("own_fields"))
def test_a_field_is_read_as_the_phone_reads_it(name, typed, expected):
    stored, told = cases.read("own_fields", "fields")[name]
    type = Type(code="milk", decimals=2, own_fields=own_fields.dump([own_fields.Definition(**stored)]))
    known = Known({"milk": type}, {"00417": Source()})
    reading = readings.read(Content.of(MILK | {"x_a": typed}), now=timezone.now(), known=known)
    if isinstance(expected, list):
        assert reading.errors == {"x_a": "Fat: " + words()[expected[0]] % expected[1]}
    else:
        assert (reading.values()["extra"] or {}).get("a", "") == expected
    assert asked.by(type) == {"fields": [told]}


def test_a_site_with_none_has_no_trace_of_them(amina):
    Type.objects.filter(code="cash").update(active=False)
    page = amina.get("/records/new/")
    usual = {"csrfmiddlewaretoken", "token", "owner", *MILK, "reference", "collected_at", "note"}
    assert (set(form_in(page)), "data-asks" in page.text) == (usual, False)
    assert set(amina.get("/phone/catalog").json()["types"][0]) == {
        "code",
        "name",
        "unit",
        "decimals",
        "low",
        "high",
    }


@pytest.mark.parametrize(("type", "label"), [("cash", "Amount"), ("milk", "Quantity")])
def test_money_is_an_amount(amina, type, label):
    page = amina.send(amina.form(type=type, quantity=""))
    assert re.search(r'<label for="quantity">\s*(\w+)', page.text)[1] == label


def test_the_form_has_the_fields_of_its_type_alone(amina, types):
    assert own(blank_form(amina, "milk")) == {"x_fat": "", "x_grade": "", "x_can": ""}
    assert 'value="C"' not in amina.get("/records/new/").text
    assert own(blank_form(amina, "cash")) == {}


def test_the_only_type_has_its_fields_from_the_start(amina, types):
    Type.objects.exclude(code="milk").update(active=False)
    assert amina.send(amina.form(x_fat="4"), **BROWSER).status_code == 303


@pytest.mark.parametrize(("sent", "extra"), [({"x_fat": "3,9"}, {"fat": "3.9"}), ({}, None)])
def test_a_program_is_taken_whatever_page_it_read(amina, types, sent, extra):
    form = blank_form(amina, "gold") | {"type": "milk"} | sent
    assert amina.send(form).status_code == 303
    assert Record.objects.get(key=form["token"]).extra == extra


def test_a_person_who_changes_the_type_gets_its_fields_and_loses_nothing(amina, types):
    form = blank_form(amina, "milk") | {"x_fat": "3.9", "x_grade": "B", "note": "Rain"}
    for type, shown in [("gold", {"x_fat": ""}), ("cash", {})]:
        page = amina.send(form | {"type": type}, **BROWSER)
        form = form_in(page)
        assert (page.status_code, own(form), form["note"]) == (422, shown, "Rain")
        form |= dict.fromkeys(shown, "thin")
    form = form_in(amina.send(form | {"type": "milk"}, **BROWSER))
    assert (own(form), Record.objects.count()) == ({"x_fat": "3.9", "x_grade": "B", "x_can": ""}, 1)
    assert amina.send(form, **BROWSER).status_code == 303
    assert Record.objects.get(key=form["token"]).extra == {"fat": "3.9", "grade": "B"}


def test_a_change_to_a_plain_type_with_nothing_to_lose_saves_at_once(amina, types):
    assert (
        amina.send(blank_form(amina, "milk") | {"type": "cash", "quantity": "5"}, **BROWSER).status_code
        == 303
    )


def test_an_error_names_its_field_and_offers_both_readings(amina, types):
    page = amina.send(blank_form(amina, "milk") | {"x_fat": "1,250", "x_grade": "A"}, **BROWSER)
    assert '<a href="#x_fat">Fat %: 1,250 can be read two ways.' in page.text
    assert '<button class="quiet" name="x_fat" value="1.25">' in page.text
    assert own(form_in(page)) == {"x_fat": "1,250", "x_grade": "A", "x_can": ""}


def test_a_form_that_comes_back_unsent_keeps_them(amina, types):
    form = blank_form(amina, "milk") | {"x_fat": "3.9", "x_grade": "B"}
    assert own(form_in(amina.send(form | {"csrfmiddlewaretoken": "old"}, **BROWSER))) == own(form)
    amina.client.logout()
    page = amina.send(form, **BROWSER)
    assert own(form_in(amina.sign_in(page))) == own(form)


def test_another_collection_starts_with_them(amina, types):
    record = amina.record(x_fat="3.9", x_grade="B")
    form = form_in(amina.get(f"/records/new/?like={record.id}"))
    assert own(form) == {"x_fat": "3.9", "x_grade": "B", "x_can": ""}


def test_a_slip_has_them_and_its_send_again_page_names_them(amina, olive, types):
    form = form_in(olive.get(f"/ops/records/slip/{amina.user.id}/")) | MILK | {"collected_at": "2025-03-30"}
    form = form_in(olive.send(form, **BROWSER)) | {"x_fat": "3.9"}
    page = olive.send(form | {"csrfmiddlewaretoken": "old"}, **BROWSER)
    assert ("Fat %" in page.text, "Fields of" in page.text, Record.objects.count()) == (True, False, 0)
    olive.send(form_in(page), **BROWSER)
    assert Record.objects.get().extra == {"fat": "3.9"}


@pytest.fixture
def old_record(amina, types):
    """Since it was saved, its type, a field and its choice were retired, and a required field was added."""
    record = amina.record(x_fat="3.9", x_grade="B")
    retired_b = {"choices": ["A", "B"], "retired_choices": ["B"]}
    give_fields("milk", (*FAT[:3], FAT[3] | {"retired": True}), (*GRADE[:3], retired_b), NEEDED)
    Type.objects.filter(code="milk").update(active=False)
    return record


def test_a_correction_keeps_what_is_retired_and_forces_nothing_new(olive, old_record):
    form = form_in(olive.get(f"/ops/records/{old_record.id}/correct/"), "quantity")
    assert own(form) == {"x_fat": "3.9", "x_grade": "B", "x_plant": ""}
    olive.send(form | {"quantity": "13", "reason": "Misread"}, **BROWSER)
    assert Record.objects.values_list("quantity", "extra").get() == (13000, {"fat": "3.9", "grade": "B"})


def test_a_retired_field_that_was_emptied_stays_so_after_an_error(olive, old_record):
    form = form_in(olive.get(f"/ops/records/{old_record.id}/correct/"), "quantity")
    form = form_in(olive.send(form | {"x_fat": ""}, **BROWSER), "quantity")
    olive.send(form | {"reason": "Never measured"}, **BROWSER)
    assert Record.objects.get().extra == {"grade": "B"}


def test_a_correction_of_the_type_shows_its_fields_first(olive, old_record):
    form = form_in(olive.get(f"/ops/records/{old_record.id}/correct/"), "quantity")
    form = form_in(olive.send(form | {"type": "gold", "reason": "Wrong type"}, **BROWSER), "quantity")
    assert (own(form), Record.objects.get().version) == ({"x_fat": "3.9", "x_grade": "B"}, 1)
    olive.send(form | {"x_fat": "thin"}, **BROWSER)
    assert Record.objects.values_list("type__code", "extra").get() == ("gold", {"fat": "thin"})


def test_a_request_keeps_what_is_retired_and_shows_another_types_fields_first(amina, old_record):
    form = form_in(amina.get(f"/records/{old_record.id}/report/"), "quantity") | {"reason": "Misread"}
    page = amina.send(form | {"type": "gold"}, **BROWSER)
    assert (page.status_code, "Fatness" in page.text, Dispute.objects.count()) == (422, True, 0)
    amina.send(form | {"quantity": "13"}, **BROWSER)
    assert Dispute.objects.get().content.own() == {"x_fat": "3.9", "x_grade": "B"}


def mending(olive):
    form = form_in(olive.get(f"/ops/disputes/{Dispute.objects.get().id}/"), "shown")
    return form | {"decision": "record", "reason": "Asked her"}


def test_a_held_value_that_its_type_lacks_is_seen_and_emptied(amina, olive, types):
    give_fields("milk", FAT, NEEDED)
    amina.sync(entry({"x_fat": "3.9", "x_old \0colour": "red"}))
    stray = "x_old \ufffdcolour"
    form = mending(olive)
    assert own(form) == {"x_fat": "3.9", "x_plant": "", stray: "red"}
    assert olive.send(form, **BROWSER).status_code == 422
    form = form_in(olive.send(form | {stray: "", "x_fat": "rich"}, **BROWSER), "shown")
    assert own(form) == {"x_fat": "rich", "x_plant": ""}
    olive.send(form | {"x_fat": "4", "decision": "record"}, **BROWSER)
    assert Record.objects.get().extra == {"fat": "4"}


def test_a_preview_lacks_the_fields_that_went_with_their_type(amina, olive, types):
    amina.sync(entry({"x_fat": "rich"}))
    form = mending(olive) | {"type": "cash", "preview": "yes"}
    del form["x_fat"]
    assert own(form_in(olive.send(form, **BROWSER), "shown")) == {}
