"""An admin gives a type fields, a place and a photo in the console."""

import json

import pytest

from records.catalog import revision
from records.catalog.field_forms import fields_of
from records.models import Event, Source, Token, Type
from records.values.content import fingerprint
from tests.helpers import CAN, FAT, GRADE, form_in, give_fields


@pytest.fixture
def page(cast):
    give_fields("milk", FAT, GRADE, CAN)
    return f"/ops/setup/types/{Type.objects.get(code='milk').id}/"


def fields():
    return {each.code: each for each in fields_of(Type.objects.get(code="milk"))}


def edit(ada, page, of, **typed):
    return ada.send(form_in(ada.get(f"{page}?field={of}")) | typed)


def test_a_field_is_added_once_and_a_second_admin_cannot_add_its_code(ada, page):
    typed = {"name": "Plant", "code": "plant", "choices": "Lubigi\r\n\r\nBugolobi, east", "required": "on"}
    one, other = (form_in(ada.get(f"{page}?add=choice")) | typed for _ in "12")
    before = revision.current()
    assert [ada.send(form).status_code for form in (one, one, other)] == [303, 303, 422]
    assert (fields()["plant"].choices, fields()["plant"].required) == (["Lubigi", "Bugolobi, east"], True)
    assert Event.objects.count() == 1 and revision.current() != before


def test_the_code_and_kind_are_permanent_and_the_rest_reaches_activity(ada, page):
    edit(ada, page, "fat", name="Butterfat", required="on", code="other", kind="text")
    assert (fields()["fat"].name, fields()["fat"].kind, "other" in fields()) == ("Butterfat", "number", False)
    assert "Milk: field fat: name Fat % → Butterfat, required False → True" in ada.get("/ops/activity/").text


def test_a_choice_that_is_taken_out_is_retired_and_can_come_back(ada, page):
    edit(ada, page, "grade", choices="D\nC\nA")
    assert (fields()["grade"].choices, fields()["grade"].retired_choices) == (list("DCAB"), ["B"])
    assert "written another way" in edit(ada, page, "grade", choices="A\nb").text
    assert "Keep at least one" in edit(ada, page, "grade", choices="", required="on").text
    edit(ada, page, "grade", choices="", retired="on")
    assert fields()["grade"].retired and sorted(fields()["grade"].retired_choices) == list("ABCD")


def test_decimals_cannot_fall_below_what_records_hold(ada, amina, page):
    amina.record(x_fat="3.90", x_can="1.234")
    assert "more decimals than that" in edit(ada, page, "fat", decimals="0").text
    assert edit(ada, page, "fat", decimals="1").status_code == 303 and fields()["fat"].decimals == 1


def test_a_retired_field_makes_room_and_cannot_come_back_as_a_thirteenth(ada, page):
    give_fields("milk", *((f"f{n}", f"F{n}", "text") for n in range(12)))
    assert "?add=" not in ada.get(page).text
    edit(ada, page, "f0", retired="on")
    ada.send(form_in(ada.get(f"{page}?add=text")) | {"name": "New", "code": "new"})
    back = form_in(ada.get(f"{page}?field=f0"))
    del back["retired"]
    assert "up to 12" in ada.send(back).text and (len(fields()), fields()["f0"].retired) == (13, True)


def test_a_second_tab_is_told_what_changed_and_keeps_its_own_edit(ada, page):
    other, of_type = form_in(ada.get(f"{page}?field=grade")), form_in(ada.get(page))
    edit(ada, page, "grade", choices="A\r\nB\r\nD")
    stale = ada.send(other | {"name": "Class"})
    assert stale.status_code == 412 and fields()["grade"].name == "Grade"
    assert [ada.send(form).status_code for form in (form_in(stale), of_type | {"high": "9"})] == [303, 303]
    assert (fields()["grade"].name, fields()["grade"].choices) == ("Class", list("ABDC"))


def test_a_move_happens_once_passes_retired_fields_and_is_refused_on_an_old_page(ada, page):
    edit(ada, page, "grade", retired="on")
    one, other = (form_in(ada.get(page), "order") | {"up": "can"} for _ in "12")
    assert [ada.send(form).status_code for form in (one, one)] == [303, 303]
    stale = ada.send(other)
    assert (stale.status_code, list(fields())) == (412, ["can", "grade", "fat"])
    assert form_in(stale)["name"] == "Milk" and form_in(stale, "order")["order"] == "can fat"


def test_only_an_admin_changes_fields_and_only_those_that_exist(cast, page):
    assert cast.olive.send(form_in(cast.ada.get(f"{page}?field=fat")) | {"name": "X"}).status_code == 403
    assert {cast.ada.get(f"{page}?{query}").status_code for query in ("field=no", "add=date", "field=")} == {
        404
    }


def test_place_and_photo_are_turned_on_kept_by_a_form_without_them_and_turned_off(ada, page):
    def asked():
        return Type.objects.values_list("place", "photo").get(code="milk")

    ada.send(form_in(ada.get(page)) | {"place": "on", "photo": "optional"})
    form = form_in(ada.get(page)) | {"name": "Cow milk"}
    del form["place"], form["photo"]
    assert ada.send(form).status_code == 303 and asked() == (True, "optional")
    ada.send(form_in(ada.get(page)) | {"place": "", "photo": ""})
    assert asked() == (False, "")


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        (Type, "name code unit decimals low high lookalike_minutes"),
        (Source, "code name area"),
    ],
)
def test_a_page_from_before_these_values_saves_with_the_fingerprint_that_it_had(ada, model, sent):
    what, id = model.__name__.lower(), model.objects.first().id
    form = form_in(ada.get(f"/ops/setup/{what}s/{id}/")) | {"name": "New"}
    version = json.loads(form["version"])
    for name in form.keys() & {"place", "photo", "handover", "phone", "account", "latitude", "longitude"}:
        del form[name], version[name]
    assert ada.send(form | {"version": json.dumps(version)}).status_code == 303
    before = fingerprint(what, str(id), {name: form[name] for name in sent.split()})
    assert Token.objects.get(key=form["token"]).fingerprint == before
