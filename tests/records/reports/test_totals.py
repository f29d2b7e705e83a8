"""Totals: each grouping, its order, those with nothing, and where a line leads."""

import html
import re
from datetime import UTC, datetime

import pytest

from records.models import Source
from tests.helpers import GRADE, give_fields, rows_of
from tests.records.reports.pages import MARCH, read, rows
from tests.records.reports.test_exports import csv
from tests.rounds import give_round

TOTALS = f"/ops/totals/?{MARCH}"
BEFORE = datetime(2025, 1, 1, 9, tzinfo=UTC)


@pytest.fixture
def march(amina, brian):
    """Mary is on both of the milk rounds, whose hours overlap. Hill Farm is on none, and in no area."""
    Source.objects.filter(code="417").update(area="")
    give_fields("milk", GRADE)
    give_round(amina, ["00417", "00418"], "Morning", window=(300, 600), now=BEFORE)
    give_round(brian, ["00417"], "Day and night", window=(480, 1560), now=BEFORE)
    give_round(brian, ["417"], "Idle", type="gold", now=BEFORE)
    amina.record(quantity="1", collected_at="2025-03-03T09:00", x_grade="A")
    amina.record(quantity="2", collected_at="2025-03-03T06:00", source="00418")
    brian.record(quantity="4", collected_at="2025-03-01T01:00", x_grade="A")
    amina.record(quantity="8", collected_at="2025-03-04T12:00", source="00418", x_grade="B")
    amina.record(quantity="16", collected_at="2025-03-04T06:00", source="417")
    amina.record(quantity="50", collected_at="2025-03-04T06:00", type="cash")
    amina.record(quantity="32", collected_at="2025-02-20T06:00", source="417")


def links(person, address):
    """Those of each line."""
    body = re.search("<tbody>.*</tbody>", person.get(address).text, re.DOTALL)[0]
    return [[html.unescape(to) for to in re.findall('href="(.*?)"', row)] for row in body.split("<tr>")[1:]]


def test_by_round_each_record_counts_once_and_the_rest_have_a_line(march, olive):
    assert rows(olive, f"{TOTALS}&by=round") == [
        ["On no round", "Cash", "1", "50 KES"],
        ["Day and night", "Milk", "1", "4 L"],
        ["Morning", "Milk", "2", "3 L"],
        ["On no round", "Milk", "2", "24 L"],
    ]
    assert "Milk 31 L 5 records" in read(olive, f"{TOTALS}&by=round")
    exported = rows_of(csv(olive, f"{TOTALS}&by=round&type=milk"))
    assert [(row["round"], row["quantity"]) for row in exported] == [
        ("Day and night", "4"),
        ("Morning", "3"),
        ("", "24"),
    ]


def test_by_area_and_by_month(march, olive):
    assert rows(olive, f"{TOTALS}&by=area&type=milk") == [
        ["Limuru", "Milk", "4", "15 L"],
        ["Not given", "Milk", "1", "16 L"],
    ]
    months = "/ops/totals/?since=2025-01-15&until=2025-03-31&by=month&type=milk&nothing=on"
    assert [(row["month"].strip('="'), row["quantity"]) for row in rows_of(csv(olive, months))] == [
        ("2025-01", "0"),
        ("2025-02", "32"),
        ("2025-03", "31"),
    ]
    assert rows(olive, months)[1] == ["February 2025", "Milk", "1", "32 L"]


@pytest.mark.parametrize("by", ["source", "area", "collector", "round", "day", "month", "x_grade"])
def test_a_line_leads_to_just_its_records_and_to_lines_that_add_up_to_it(march, olive, by):
    address = f"/ops/totals/?since=2025-02-21&until=2025-03-31&by={by}"
    lines = rows(olive, address)
    assert sum(int(line[2]) for line in lines) == 6
    for (_name, type, count, total), (deeper, records) in zip(lines, links(olive, address), strict=True):
        assert len(rows(olive, records)) == int(count) and f"{type} {total}" in read(olive, records)
        assert f"{type} {total} {count} record" in read(olive, deeper)


def test_a_drill_keeps_what_was_chosen_above_it_and_can_be_undone(march, olive):
    limuru = links(olive, f"{TOTALS}&by=area&collector=amina&type=milk")[0][0]
    assert [row[3] for row in rows(olive, limuru)] == ["10 L", "1 L"]
    assert "Area: Limuru · Show the rest too" in read(olive, limuru)
    undone = html.unescape(re.search('href="([^"]*)">Show the rest', olive.get(limuru).text)[1])
    assert [row[3] for row in rows(olive, f"/ops/totals/{undone}")] == ["16 L", "10 L", "1 L"]


def test_lines_sort_within_their_type_and_the_export_follows(march, olive):
    def totals(sort):
        return [row[3] for row in rows(olive, f"{TOTALS}&sort={sort}")]

    assert totals("-total") == ["50 KES", "16 L", "10 L", "5 L"]
    assert totals("total") == totals("-name") == ["50 KES", "5 L", "10 L", "16 L"]
    assert totals("-records") == ["50 KES", "10 L", "5 L", "16 L"]
    assert [row["quantity"] for row in rows_of(csv(olive, f"{TOTALS}&sort=total"))] == ["50", "5", "10", "16"]


def test_sources_with_nothing_say_when_they_were_last_collected(march, amina, olive):
    Source.objects.create(code="9", name="New"), Source.objects.create(code="8", name="Gone", active=False)
    amina.record(quantity="0", collected_at="2025-03-02T06:00", source="417")
    address = "/ops/totals/?since=2025-03-03&until=2025-03-03&type=milk&nothing=on&sort=last"
    assert rows(olive, address) == [
        ["New (9)", "Milk", "0", "Nothing", "Never"],
        ["Hill Farm (417)", "Milk", "0", "Nothing", "Feb 20, 2025, 06:00"],
        ["José Njoroge (00418)", "Milk", "1", "2 L", "Mar 3, 2025, 06:00"],
        ["Mary Kamau (00417)", "Milk", "1", "1 L", "Mar 3, 2025, 09:00"],
    ]
    exported = [(row["records"], row["last_collected_at"][:10]) for row in rows_of(csv(olive, address))]
    assert exported[:2] == [("0", ""), ("0", "2025-02-20")]


@pytest.mark.parametrize(
    ("query", "missing"),
    [
        ("by=round", ["Day and night", "Idle"]),
        ("by=collector", ["brian"]),
        ("by=area", ["Not given"]),
        ("by=day", ["Sun, Mar 2, 2025"]),
        ("by=x_grade", ["B", "C"]),
        ("area=Limuru&type=cash", ["José Njoroge (00418)", "Mary Kamau (00417)"]),
    ],
)
def test_each_grouping_can_include_those_with_nothing(march, olive, query, missing):
    address = f"/ops/totals/?since=2025-03-02&until=2025-03-03&nothing=on&{query}"
    assert [row[0] for row in rows(olive, address) if row[2] == "0"] == missing
    assert [row["records"] for row in rows_of(csv(olive, address))].count("0") == len(missing)


def test_a_site_with_no_rounds_is_not_offered_them(olive):
    assert 'value="round"' not in olive.get(TOTALS).text


@pytest.mark.parametrize("query", ["round=99", "sort=x", "without=x_no", "from_source=x", "by=week"])
def test_what_is_not_understood_is_an_error(amina, olive, query):
    amina.record()
    assert "Select a valid choice" in read(olive, f"/ops/totals/?{query}")
    assert olive.get(f"/ops/totals/?{query}&export=csv").status_code == 400


def test_the_list_reads_a_round_for_a_bounded_time(olive):
    assert "listed for up to 92 days" in read(olive, "/ops/records/?round=none")
