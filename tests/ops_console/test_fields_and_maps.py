"""What the console says of fields and places, where it could mislead."""

import math

import pytest

from ops_console import maps
from records.models import Dispute, Record, Source
from records.values.earth import DEGREE, Box
from records.values.places import Place
from tests.helpers import GRADE, entry, give_fields

FREE = "The office can still keep a value"


@pytest.mark.parametrize("metres", [0, 4, 11, 25, 60, 5000])
def test_a_sources_name_is_in_the_picture_and_never_hides_the_pin(metres):
    source = Source(id=1, name="David Nyambura", latitude=0, longitude=30)
    for bearing in map(math.radians, range(0, 360, 15)):
        place = Place(metres * math.cos(bearing) / DEGREE, 30 + metres * math.sin(bearing) / DEGREE, 9)
        shown = maps.close_up([maps.Visit("", place, source)])
        (x, y), room = shown.pins[0].spot, shown.landmarks[0].label.room
        assert not room.meets(Box(y - 6, x - 6, y + 6, x + 6))
        assert room.joined(Box(0, 0, maps.HEIGHT, maps.WIDTH)) == (0, 0, maps.HEIGHT, maps.WIDTH)


def test_a_name_on_the_lists_map_steps_aside_for_a_mark(amina, olive):
    Source.objects.filter(code="00417").update(latitude=0, longitude=30)
    amina.sync(entry(location={"latitude": 0, "longitude": 30.0001}))
    page = olive.get("/ops/records/").text
    assert 'text-anchor="end">Mary Kamau</text>' in page


def test_the_office_is_told_that_it_can_keep_a_retired_value(amina, olive):
    give_fields("milk", ("fat", "Fat %", "number", {"decimals": 1, "retired": True}))
    amina.sync(entry({"x_fat": "3.9"}))
    dispute = Dispute.objects.get()
    address = f"/ops/disputes/{dispute.id}/"
    assert FREE in olive.get(address).text
    olive.decide(dispute, "record")
    assert Record.objects.get().extra == {"fat": "3.9"}
    assert FREE not in olive.get(address).text

    amina.sync(entry({"quantity": "lots"}, number=2))
    assert FREE not in olive.get(f"/ops/disputes/{Dispute.objects.open().get().id}/").text


def test_a_choice_that_two_types_name_differently_is_headed_by_both_names(amina, olive):
    give_fields("milk", GRADE)
    give_fields("gold", ("grade", "Carat", "choice", {"choices": ["18"]}))
    amina.record(x_grade="A")
    assert "<th><bdi>Carat / Grade</bdi></th>" in olive.get("/ops/totals/?by=x_grade").text


def test_an_unknown_format_is_refused_with_those_that_the_list_has(olive):
    records, disputes = olive.get("/ops/records/?export=kml"), olive.get("/ops/disputes/?export=geojson")
    assert records.status_code == disputes.status_code == 400
    assert "geojson, csv and xlsx" in records.text and "are csv and xlsx" in disputes.text


@pytest.mark.parametrize("name", ["x_fat", "x_gone"])
def test_an_entry_whose_unreadable_value_the_office_emptied_is_marked_corrected(amina, olive, name):
    give_fields("milk", ("fat", "Fat %", "number"))
    amina.sync(entry({name: "lots"}))
    olive.decide(Dispute.objects.get(), "record", **{name: ""})
    assert Record.objects.get().corrected
