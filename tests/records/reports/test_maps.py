"""Places on a record's page, on the list's map and in GeoJSON."""

import html
import json
import math
import re

import pytest

from records.models import Dispute, Record, Source
from records.reports import maps, totals
from records.sheets import geojson
from records.values import earth, keys
from records.values.places import Place
from tests.helpers import FAT, MILK, command, flag_lookalikes, give_fields, rows_of
from tests.records.reports.pages import read, words

LIST = "/ops/records/"


def save_at(person, latitude, longitude, accuracy=None, key=None, **values):
    location = {"latitude": latitude, "longitude": longitude, "accuracy": accuracy}
    return person.api("POST", "records", MILK | values | {"location": location}, key or keys.new()).json()


def marks(person, query=""):
    """The link, count, x and y of each."""
    found = re.findall(
        r'<a href="([^"]*)"\s+tabindex="-1"><title>(\d+) .*?cx="(\d+)" cy="(\d+)"',
        person.get(LIST + query).text,
    )
    return [(html.unescape(link), *map(int, numbers)) for link, *numbers in found]


def test_distances_agree_with_known_ones():
    assert earth.distance(Place(0, 179.5), Place(0, -179.5)) == pytest.approx(111_195, abs=1)
    assert earth.distance(Place(89, 0), Place(89, 180)) == pytest.approx(222_390, abs=1)
    assert earth.distance(Place(51.5074, -0.1278), Place(48.8566, 2.3522)) == pytest.approx(343_560, rel=1e-3)


@pytest.mark.parametrize(("latitude", "longitude"), [(0, 0), (-15.8, 35), (78, 15), (-16.8, 179.998)])
def test_a_square_on_the_ground_is_square_to_scale_with_north_up(amina, olive, latitude, longitude):
    up = 1000 / 111_195
    across = up / math.cos(math.radians(latitude))
    for times, (north, east) in enumerate([(0, 0), (up, 0), (0, across)], 1):
        for _ in range(times):
            save_at(amina, latitude + north, earth.wrapped(longitude + east))
    (*_, east_x, east_y), (*_, north_x, north_y), (*_, x, y) = marks(olive)
    bar, metres = re.search(r"v7h(\d+)v-7.*?>(\d+)\xa0m<", olive.get(LIST).text, re.DOTALL).groups()
    side = 1000 * int(bar) / int(metres)
    assert [east_x - x, y - north_y, east_y - y, north_x - x] == pytest.approx([side, side, 0, 0], abs=2)
    assert side > 200


@pytest.mark.parametrize(
    "places",
    [
        [(-15.8 + n % 5 * 0.0007, 35 + n * n % 37 * 0.001) for n in range(30)],
        [(10, 180), (10, -180), (10, 179.99999), (10, -179.99999), (10.01, -179.99), (10.01, -179.99)],
        [(90, 0), (90, 50), (89.99, 0), (89.99, 0), (89.99, 120), (89.99, -120)],
        [(0, 0), (0, 0), (0, 180), (0, 180)],
        [(0, 0), (0, 90), (90, 0)],
    ],
)
def test_each_mark_leads_to_exactly_its_records(amina, olive, places):
    for place in places:
        save_at(amina, *place), save_at(amina, *place, type="gold")
    found = marks(olive, "?type=milk")
    assert sum(count for _, count, *_ in found) == len(places)
    for link, count, x, y in found:
        assert 0 < x < 480 and 0 < y < 320
        if count == 1:
            assert "12.5 L · Milk" in read(olive, link)
        else:
            assert olive.get(LIST + link).text.count('name="rows"') == count


def test_a_wild_fix_is_left_off_and_told_of_as_are_records_with_no_place(amina, olive):
    for n in range(4):
        save_at(amina, -15.8, 35 + n / 100)
    save_at(amina, 0, 0), amina.record(), amina.record()
    across = sorted(x for *_, x, _ in marks(olive))
    assert len(across) == 4 and across[-1] - across[0] > 400
    said = read(olive, LIST)
    assert "1 record lies far from the rest" in said and "2 records have no place" in said
    assert [count for _, count, *_ in marks(olive, "?strays=1")] == [4, 1]
    assert olive.get(f"{LIST}?within=none").text.count('name="rows"') == 2
    assert "none of these records has a place" not in said
    for junk in ("1,2,3", "nan,0,1,1", "5,0,4,1", "0,0,1,inf"):
        assert "This is not a part of the map." in read(olive, f"{LIST}?within={junk}")


def test_a_sample_finds_the_frame_and_a_long_list_is_mapped_whole_on_request(amina, olive, monkeypatch):
    monkeypatch.setattr(maps, "SAMPLE", 30)
    monkeypatch.setattr(totals, "MOST_TALLIED", 10)
    for n in range(40):
        save_at(amina, 1, 1 + n % 2 / 100, collected_at=f"2025-03-01T07:{n:02}")
    assert [count for _, count, *_ in marks(olive)] == [5, 5]
    assert "The map is only of those collected after" in read(olive, LIST)
    assert [count for _, count, *_ in marks(olive, "?map=all")] == [20, 20]
    assert "The map is only of" not in read(olive, f"{LIST}?map=all")


def test_a_records_page_gives_its_place_accuracy_and_distance(amina, olive):
    address = f"{LIST}{save_at(amina, -15.8, 35, 12.4)['id']}/"
    assert re.search("Saved at ?-15.80000, 35.00000 Accuracy ?±12 m", read(olive, address))
    assert "From the source" not in read(olive, address)
    Source.objects.filter(code="00417").update(latitude=-15.81, longitude=35, name="<b>Mary")
    assert re.search("From the source ?1.1 km", read(olive, address))
    assert "&lt;b&gt;Mary</text>" in olive.get(address).text


def test_a_dispute_shows_the_place_of_each_side(amina, olive):
    key = keys.new()
    (
        save_at(amina, 1, 30, key=key),
        save_at(amina, 1.001, 30),
        save_at(amina, 1.002, 30, key=key, quantity="9"),
    )
    for dispute, apart in ((flag_lookalikes().get(), 111), (Dispute.objects.get(kind="conflict"), 222)):
        shown = olive.get(f"/ops/disputes/{dispute.id}/").text
        assert f"The two were saved {apart} m apart." in words(shown) and shown.count('class="pin"') == 2
    assert "Place" not in read(olive, f"/ops/disputes/{amina.dispute().id}/")


def test_geojson_has_longitude_first_and_the_exports_columns(amina, olive, monkeypatch):
    monkeypatch.setattr(geojson, "ROWS_IN_A_CHUNK", 2)
    give_fields("milk", FAT)
    save_at(amina, 0, 32.5811, 12, extra={"fat": "3.9"}, note='=1 "é"')
    amina.record(type="gold", quantity="999999999999.999"), amina.record(type="cash", quantity="5")
    olive.send(olive.selection("void", Record.objects.get(id=save_at(amina, 1, 1)["id"])))

    def download(query):
        answer = olive.get(f"{LIST}?export=geojson&{query}")
        assert answer["Content-Type"] == "application/geo+json"
        return b"".join(answer.streaming_content).decode()

    text = download("")
    assert text == command("export_records", "--format", "geojson") and ":999999999999.999," in text
    placed, unplaced, _ = json.loads(text)["features"]
    assert (placed["geometry"], unplaced["geometry"]) == (
        {"type": "Point", "coordinates": [32.5811, 0]},
        None,
    )
    assert list(placed["properties"]) == list(rows_of(command("export_records"))[0])
    assert [placed["properties"][name] for name in ("x_fat", "source", "note")] == [3.9, "00417", '=1 "é"']
    assert len(json.loads(download("type=milk&uncounted=1"))["features"]) == 2
    assert json.loads(download("collector=brian")) == {"type": "FeatureCollection", "features": []}
    assert olive.get(f"{LIST}?export=geojson&since=junk").status_code == 400
    assert amina.get(f"{LIST}?export=geojson").status_code == 403
