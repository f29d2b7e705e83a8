"""A type's own fields in the office's lists, sums and their exports."""

from fractions import Fraction

import pytest

from records.models import Record, Type
from records.reports import totals
from tests.helpers import CAN, FAT, GRADE, give_fields, rows_of
from tests.records.reports.pages import MARCH, read, rows, statement
from tests.records.reports.test_exports import csv

LIST = "/ops/records/?type=milk"


@pytest.fixture
def month(amina, olive):
    give_fields("milk", FAT, GRADE, CAN)
    give_fields("cash", ("fat", "Remark", "text"))

    def milk(quantity, **values):
        return amina.record(quantity=quantity, collected_at="2025-03-05T07:00", **values)

    milk("10", x_fat="3", x_grade="B", x_can="Émile 100%")
    milk("30", x_fat="4.1", x_grade="A", x_can="a.c")
    milk("5", x_fat="10", x_grade="B", x_can="abc", source="00418")
    milk("100")
    olive.send(olive.selection("void", milk("1000", x_fat="9", x_grade="A")))
    milk("7", type="cash", x_fat="not a number")


def quantities(person, query):
    listed = sorted(float(row[6].split()[0].replace(",", "")) for row in rows(person, f"{LIST}&{query}"))
    exported = rows_of(csv(person, f"{LIST}&{query}&uncounted=1"))
    assert sorted(float(row["quantity"]) for row in exported) == listed
    return listed


def test_the_list_and_its_export_filter_by_choice_range_and_text(month, olive):
    expected = {
        "x_grade=B": [5, 10],
        "x_fat.from=4,1": [5, 30, 1000],
        "x_fat.from=4.101": [5, 1000],
        "x_fat.from=0&x_fat.to=4.1": [10, 30],
        "x_fat.to=0": [],
        "x_can=éMILE": [10],
        "x_can=%25": [10],
        "x_can=A.C": [30],
        "x_can=[\\": [],
        "x_grade=B&x_fat.to=9": [10],
    }
    assert {query: quantities(olive, query) for query in expected} == expected


def test_a_filter_that_cannot_be_applied_is_an_error(month, olive):
    for query, cause in {
        "type=milk&x_fat.from=rich": "Fat % from: Type a number.",
        "type=milk&x_fat.from=5&x_fat.to=4": "4 is less than 5",
        "type=milk&x_grade=Z": "Grade: Select a valid choice.",
        "x_grade=A": "Choose a type that has this field.",
        "type=gold&x_grade=A": "Choose a type that has this field.",
    }.items():
        assert cause in read(olive, f"/ops/records/?{query}")
        assert olive.get(f"/ops/records/?{query}&export=csv").status_code == 400
    assert len(rows(olive, "/ops/records/?type=cash&fields_of=milk&x_grade=A")) == 1


def test_the_fields_are_columns_when_there_is_one_type(month, olive):
    assert rows(olive, f"{LIST}&x_can=a.c")[0][6:10] == ["30 L", "4.1", "A", "a.c"]
    assert "Grade" not in read(olive, "/ops/records/")


def test_a_site_with_one_type_need_not_choose_it_and_any_code_or_text_will_do(amina, olive):
    Type.objects.exclude(code="milk").delete()
    give_fields("milk", ("1", "Sealed", "choice", {"choices": ["true", "null", "7"]}))
    for choice in ("true", "null", "7"):
        amina.record(x_1=choice)
        assert [row[7] for row in rows(olive, f"/ops/records/?x_1={choice}")] == [choice]
    assert [row[0] for row in rows(olive, "/ops/totals/?by=x_1")] == ["true", "null", "7"]


def test_every_sum_gives_the_average_weighted_by_quantity(month, olive):
    said = "Milk, averages weighted by quantity: Fat % {} over the {} live records that have it"
    assert said.format(4.51, 3) in read(olive, "/ops/records/")  # 203 / 45
    assert said.format(4.51, 3) in read(olive, f"/ops/totals/?{MARCH}&by=day")
    assert said.format(3.83, 2) in read(olive, statement("00417"))  # 3.825 exactly
    assert "Remark" not in read(olive, f"/ops/totals/?{MARCH}")
    assert rows(olive, f"/ops/totals/?{MARCH}&type=milk") == [
        ["José Njoroge (00418)", "Milk", "1", "5 L", "10"],
        ["Mary Kamau (00417)", "Milk", "3", "140 L", "(2 of 3) 3.83"],
    ]


def test_totals_group_by_a_choice_and_the_export_agrees(month, olive):
    address = f"/ops/totals/?{MARCH}&by=x_grade"
    assert rows(olive, address) == [
        ["Not given", "Cash", "1", "7 KES", ""],
        ["A", "Milk", "1", "30 L", "4.1"],
        ["B", "Milk", "2", "15 L", "5.33"],
        ["Not given", "Milk", "1", "100 L", ""],
    ]
    assert csv(olive, address).split()[:4] == [
        "\ufeffx_grade,type,records,quantity,unit,x_fat_average,x_fat_records",
        ",cash,1,7,KES,,",
        "A,milk,1,30,L,4.1,1",
        "B,milk,2,15,L,5.33,2",
    ]
    assert len(rows(olive, f"{address}&type=milk&x_fat.from=4")) == 2


def test_a_statements_lines_show_the_fields(month, olive):
    assert rows(olive, statement("00418"))[0][5:7] == ["5 L", "Fat % 10 · Grade B · Can abc"]
    [line] = rows_of(csv(olive, statement("00418")))
    assert [line[name] for name in ("x_fat", "x_grade", "x_can")] == ["10", "B", "abc"]


def test_an_average_is_exact_at_the_largest_numbers_and_absent_with_no_quantity(amina, olive):
    give_fields("gold", ("carat", "Carat", "number", {"decimals": 3}))
    amina.record(type="gold", quantity="0", x_carat="5")
    assert "Carat — over the 1 live record" in read(olive, "/ops/records/")
    pairs = [("999999999999.999", "999999999999.999"), ("999999999999.998", "0.002")]
    for quantity, carat in pairs:
        amina.record(type="gold", quantity=quantity, x_carat=carat)
    [[average]] = [total.averages for total in totals.with_averages(Record.objects.all())]
    exact = sum(Fraction(q) * Fraction(c) for q, c in pairs) / sum(Fraction(q) for q, _ in pairs)
    assert average.value == round(exact * 1000) == 500000000000001
    assert len(rows(olive, "/ops/records/?type=gold&x_carat.from=999999999999.999")) == 1
    assert len(rows(olive, "/ops/records/?type=gold&x_carat.to=999999999999.998")) == 2


def test_a_site_with_no_fields_or_places_sees_none_of_it(amina, olive):
    record = amina.record()
    for address in (LIST, "/ops/totals/", statement("00417", ""), f"/ops/records/{record.id}/"):
        page = olive.get(address).text.partition("<main")[2]
        signs = ("average", "fields_of", "Details", "GeoJSON", "<svg", "within", "Place", " map")
        assert [sign for sign in signs if sign in page] == [], address
