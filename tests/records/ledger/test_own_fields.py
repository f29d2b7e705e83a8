"""A type's own fields are content, by every way in. A place travels beside it."""

import pytest
from django.core.management import CommandError

from records.history import feed
from records.models import Dispute, Record
from records.values import keys
from records.values.content import Content
from tests.helpers import (
    CAN,
    FAT,
    GRADE,
    MILK,
    command,
    entry,
    give_fields,
    rows_of,
    statements,
)

HERE = {"latitude": 0.3136, "longitude": 32.5811, "accuracy": 12.0}
THERE = {"latitude": -1.2, "longitude": 36.8, "accuracy": None}
NEEDED = ("grade", "Grade", "choice", {"choices": ["A", "B"], "required": True})


@pytest.fixture(autouse=True)
def fields(cast):
    give_fields("milk", FAT, GRADE, CAN)
    yield
    assert command("verify")


def create(person, key=None, **more):
    return person.api("POST", "records", MILK | more, key or keys.new())


def patch(operator, record, **body):
    record.refresh_from_db()
    headers = {"If-Match": f'"{record.version}"'}
    answer = operator.api("PATCH", f"records/{record.id}", {"reason": "r"} | body, keys.new(), **headers)
    record.refresh_from_db()
    return answer


def states(answer):
    return [line["state"] for line in answer.json()["entries"]]


def test_a_number_is_one_value_however_it_is_written_and_whichever_way_it_comes(amina):
    form = amina.form(x_fat="3,9", x_can="007")
    key, first = form["token"], amina.send(form)["Location"]
    assert amina.send(form | {"x_fat": " 3.90", "x_grade": ""})["Location"] == first
    assert create(amina, key, extra={"fat": 3.9, "can": "007", "grade": None})["Idempotent-Replayed"]
    assert states(amina.sync(entry({"x_fat": "٣٫٩", "x_can": "007"}, key=key))) == ["accepted"]
    assert (Record.objects.get().extra, Dispute.objects.count()) == ({"fat": "3.9", "can": "007"}, 0)


@pytest.mark.parametrize("other", [{"x_fat": "4.1"}, {"x_fat": ""}, {"x_can": "7.10"}, {"x_can": "07.1"}])
def test_another_value_under_a_spent_key_is_a_conflict_and_a_text_is_not_read_as_a_number(amina, other):
    form = amina.form(x_fat="3.9", x_can="7.1")
    amina.send(form)
    assert amina.send(form | other)["Location"].startswith("/disputes/")
    assert Record.objects.get().extra == {"fat": "3.9", "can": "7.1"}


def test_a_blank_field_leaves_the_fingerprint_as_it_was_before_the_field():
    assert Content.of(MILK | {"x_fat": " "}).fingerprint() == Content.of(MILK).fingerprint()


def test_in_json_a_dot_is_always_the_decimal_mark(amina):
    give_fields("milk", ("density", "Density", "number", {"decimals": 2}), CAN)
    assert create(amina, extra={"density": "1.250", "can": "1.250"}).status_code == 201
    assert Record.objects.get().extra == {"density": "1.25", "can": "1.250"}
    assert "Density: 1.250 can be read two ways" in amina.send(amina.form(x_density="1.250")).text


@pytest.mark.parametrize(
    ("extra", "name", "cause"),
    [
        ({"fat": "rich"}, "extra.fat", "Fat %: Type it in digits"),
        ({"fat": "3.955"}, "extra.fat", "Too many decimals"),
        ({"fat": -1}, "extra.fat", "as 0 or more"),
        ({"fat": True}, "extra.fat", "a string or a number"),
        ({"grade": "Z"}, "extra.grade", "Z is not one of the choices"),
        ({"grade": "C"}, "extra.grade", "no longer one of"),
        ({"can": "x" * 201}, "extra.can", "200 characters"),
        ({"can": "a\0"}, "extra.can", "cannot be stored"),
        ({"colour": "red"}, "extra.colour", "Milk has no such field"),
        (["fat"], "extra", "must be an object"),
    ],
)
def test_what_does_not_fit_is_refused_by_name_and_leaves_the_key_free(amina, extra, name, cause):
    refused = create(amina, "k", extra=extra)
    assert refused.status_code == 422 and cause in refused.json()["errors"][name]
    assert create(amina, "k").status_code == 201


def test_a_repeat_outlives_any_change_to_the_fields_and_a_queued_entry_that_no_longer_fits_is_held(amina):
    sent = entry({"x_fat": "3,90"})
    amina.sync(sent)
    give_fields("milk", (*FAT[:3], {"decimals": 2, "retired": True}), NEEDED)
    waiting = [entry({"x_fat": "4", "x_grade": "A"}), entry({"quantity": "2"}), entry({"x_grade": "B"})]
    assert states(amina.sync(sent, *waiting)) == ["accepted", "held", "held", "accepted"]
    assert {cause for each in Dispute.objects.all() for cause in each.causes} == {
        "Fat %: This is no longer asked. Leave it empty.",
        "Grade: This is needed.",
    }


def test_an_entry_that_was_held_before_its_field_existed_is_still_a_repeat(amina):
    sent = entry({"x_density": "1,030"}), entry({"x_density": "1.10"})
    first = amina.sync(*sent).json()["entries"]
    give_fields("milk", ("density", "Density", "number", {"decimals": 3}))
    assert amina.sync(*sent).json()["entries"] == first and Dispute.objects.count() == 2


def test_the_office_records_a_held_entry_as_it_came_with_its_place(amina, olive):
    give_fields("milk", FAT, NEEDED)
    amina.sync(entry({"x_fat": "4"}, location=HERE, photo=True))
    olive.decide(Dispute.objects.get(), "record", x_fat="4")
    record = Record.objects.get()
    assert (record.extra, record.place._asdict(), record.photo_taken) == ({"fat": "4"}, HERE, True)
    assert not record.corrected


def test_a_retyped_slip_with_another_value_is_held(amina):
    first = amina.record(reference="7", x_fat="3.9")
    assert amina.record(reference="7", x_fat="3,90") == first
    amina.submit(reference="7", x_fat="4")
    assert Dispute.objects.get().kind == "reference"


def test_a_conflict_marks_the_field_that_differs_and_can_correct_it(amina, olive):
    dispute = amina.dispute({"x_fat": "3.9", "x_grade": "A"}, quantity="12.5", x_fat="4,10", x_grade="A")
    lines = olive.get(f"/ops/disputes/{dispute.id}/").context["lines"]
    assert [(each.label, each.first, each.second) for each in lines if each.differs] == [
        ("Fat %", "3.9", "4.1")
    ]
    assert olive.api("GET", f"disputes/{dispute.id}").json()["submitted"]["extra"] == {
        "fat": "4.1",
        "grade": "A",
    }
    olive.decide(dispute, "correct", x_fat="4.1", x_grade="A")
    assert Record.objects.get().extra == {"fat": "4.1", "grade": "A"}


def test_a_correction_changes_only_the_fields_that_it_names_and_history_shows_them(amina, olive):
    record = amina.record(x_fat="3.9", x_can="7")
    assert patch(olive, record, extra={"fat": "4.250", "can": None, "grade": "B"}).status_code == 200
    assert record.extra == {"fat": "4.25", "grade": "B"}
    assert patch(olive, record, quantity="1").status_code == 200 and record.extra["fat"] == "4.25"
    changes = olive.get(f"/ops/records/{record.id}/").context["history"][1].changes
    assert [(each.label, each.first, each.second) for each in changes] == [
        ("Fat %", "3.9", "4.25"),
        ("Grade", "", "B"),
        ("Can", "7", ""),
    ]
    receipt = amina.get(record.get_absolute_url()).text
    assert "Fat %" in receipt and "4.25" in receipt


def test_a_correction_need_not_invent_a_field_that_was_required_later_nor_may_it_empty_one(amina, olive):
    before = amina.record()
    give_fields("milk", NEEDED)
    after = amina.record(quantity="3", x_grade="A")
    assert patch(olive, before, quantity="1").status_code == 200
    assert patch(olive, after, extra={"grade": None}).json()["errors"] == {
        "extra.grade": "Grade: This is needed."
    }


def test_a_record_that_changes_its_type_leaves_the_old_types_fields_in_its_history(amina, olive):
    record = amina.record(quantity="5", x_fat="3.9")
    assert patch(olive, record, type="cash", extra={"fat": "4"}).status_code == 422
    assert patch(olive, record, type="cash").status_code == 200
    assert (record.extra, record.events.get(version=1).data["extra"]) == (None, {"fat": "3.9"})


def test_the_first_arrivals_place_stands_and_reaches_events_and_exports(amina, olive):
    answers = [create(amina, "k", location=place, extra={"fat": "3.90"}) for place in (HERE, THERE, None)]
    assert [each.status_code for each in answers] == [201] * 3
    create(amina, type="cash", quantity="5")
    patch(olive, Record.objects.get(key="k"), quantity="1")
    feed.number()
    made, cash, corrected = (each["data"] for each in olive.api("GET", "events").json()["events"])
    assert made["location"] == corrected["location"] == HERE and made["extra"] == {"fat": "3.9"}
    assert not cash.keys() & {"location", "extra"}
    rows = rows_of(command("export_records"))
    assert [[row[name] for name in ("latitude", "longitude", "accuracy", "x_fat")] for row in rows] == [
        ["0.3136", "32.5811", "12", "3.9"],
        ["", "", "", ""],
    ]


@pytest.mark.parametrize(
    "place",
    [{"latitude": 91, "longitude": 0}, {"latitude": 1}, HERE | {"accuracy": "NaN"}, HERE | {"z": 1}, "x"],
)
def test_a_program_is_told_of_a_wrong_place_and_a_phones_entry_is_taken_without_it(amina, place):
    assert list(create(amina, location=place).json()["errors"]) == ["location"]
    assert states(amina.sync(entry(location=place))) == ["accepted"]
    assert Record.objects.get().place is None


def test_a_site_with_none_of_it_has_the_columns_that_it_had(amina):
    give_fields("milk")
    amina.record()
    assert list(rows_of(command("export_records"))[0])[-1] == "entered_by"


def test_fields_and_a_place_add_no_statement_to_a_save(amina):
    create(amina)
    with_them = statements(lambda: create(amina, extra={"fat": "3.9", "grade": "A"}, location=HERE))
    assert with_them == statements(lambda: create(amina))


def test_the_apis_document_names_the_fields_only_to_someone_who_is_signed_in(amina, client):
    def listed(answer):
        return answer.json()["components"]["schemas"]["Extra"]["properties"]

    assert listed(client.get("/api/v1/openapi.json")) == {}
    assert listed(amina.api("GET", "openapi.json"))["grade"]["enum"] == ["A", "B", "C", "", None]
    milk = next(each for each in amina.api("GET", "types").json()["types"] if each["code"] == "milk")
    assert [each["kind"] for each in milk["fields"]] == ["number", "choice", "text"]


@pytest.mark.parametrize("tampered", [{"extra": {"fat": "9"}}, {"latitude": 1.0}])
def test_verify_notices_a_changed_field_or_place(amina, tampered):
    create(amina, extra={"fat": "3.9"}, location=HERE)
    sound = Record.objects.values(*tampered).get()
    Record.objects.update(**tampered)
    with pytest.raises(CommandError):
        command("verify")
    Record.objects.update(**sound)
