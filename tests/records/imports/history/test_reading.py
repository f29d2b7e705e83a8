"""A sheet as people keep it gives the same records as a clean one, or a message that names the cause."""

import datetime as dt

import openpyxl
import pytest
from django.core.management import CommandError
from django.utils import timezone

from accounts.models import User
from records.imports.history import dates
from records.management.commands import import_records
from records.models import Import, Record, Source
from records.sheets.limits import Limits
from tests.helpers import FAT, GRADE, give_fields, uploaded
from tests.records.sheets.workbooks import saved

CLEAN = [("amina", "00417", 2700, "2015-03-30 09:40"), ("brian", "00418", 1250000, "2015-04-03 14:05")]


def stored():
    return [
        (
            each.collector.username,
            each.source.code,
            each.quantity,
            f"{timezone.localtime(each.collected_at):%F %R}",
        )
        for each in Record.objects.order_by("collected_at")
    ]


def book(*rows):
    made = openpyxl.Workbook()
    for row in rows:
        made.active.append(row)
    return saved(made)


HEAD = ["collector", "source", "quantity", "collected_at"]
FIRST, SECOND = dt.datetime(2015, 3, 30, 9, 40), dt.datetime(2015, 4, 3, 14, 5)  # noqa: DTZ001
SAVED = {
    "with offsets": b"collector,source,quantity,collected_at\namina,00417,2.7,2015-03-30T06:40:00Z\n"
    b"brian,00418,1250,2015-04-03T14:05:00+03:00\n",
    "in French": "Lait 2015;;;\r\n;;;\r\nCollector;Source;Quantity;Date\r\n"
    "AMINA;Mary Kamau;2,7;30.03.2015 9h40\r\n"
    "brian;José Njoroge;1.250;03.04.2015 14h05\r\nTotal;;1.252,7;\r\n".encode("cp1252"),
    "in America": b"Agent,Farmer,Qty,Date,Time\namina,00417,2.7 L,3/30/15,9:40 AM\n"
    b'brian,00418,"1,250",4/3/15,2:05 PM\n,,1252.7,,',
    "as Unicode text": "collector\tsource\tquantity\tdate\namina\t00417\t2.70\t30-Mar-15 09:40\n"
    "collector\tsource\tquantity\tdate\nbrian\t00418\t1 250\tFriday, April 3, 2015 14:05\n".encode("utf-16"),
    "with formats lost": b"collector,source,quantity,date\namina,00417,2.7000000001,42093.40277778\n"
    b"brian,00418,1250.0,42097.58680556\n",
    "a workbook": book(
        ["Milk"],
        HEAD,
        ["amina", "00417", 2.6999999999999997, FIRST],
        ["brian", "00418", 1250, SECOND],
        [None, None, 1252.7],
    ),
    "a workbook with two columns": book(
        [*HEAD[:3], "date", "time"],
        ["amina", "Mary Kamau (00417)", 2.7000000001, FIRST.date(), FIRST.time()],
        ["brian", 418, "1250", SECOND.date(), SECOND.time()],
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_records_and_then_adds_nothing(bring, way):
    bring(SAVED[way])
    assert stored() == CLEAN
    for other in SAVED.values():
        assert "0 new, 2 known, 0 edited" in bring(other)


@pytest.mark.parametrize(
    ("day", "time", "meant"),
    [
        ("2015/3/30", "", "2015-03-30T00:00:00"),
        ("2015-03-30T07:00-09:00", "", "2015-03-30T07:00:00-09:00"),
        ("20150330", "12:00 a.m.", "2015-03-30T00:00:00"),
        ("30 mars 2015", "12 pm", "2015-03-30T12:00:00"),
        ("30 de marzo de 2015", "9.05", "2015-03-30T09:05:00"),
        ("Mon 30th Mar 2015", "0.75000", "2015-03-30T18:00:00"),
        ("٣٠/٠٣/٢٠١٥", "09:40:08 +03", "2015-03-30T09:40:08+03:00"),
        ("\x002015-03-30", "\x0009:39:59.999000", "2015-03-30T09:40:00"),
        ("\x002015-03-30", "\x001899-12-31 09:40:00", "2015-03-30T09:40:00"),
    ],
)
def test_dates_and_times(day, time, meant):
    assert dates.read(day, time, "dmy").isoformat() == meant


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["amina,417,1,03/04/2015"], r"Row 2: 03/04/2015 reads two ways.*--dates"),
        (
            ["amina,417,1,13/04/2015", "amina,417,1,04/13/2015"],
            r"Row 2 \(13/04/2015\) has the day first, and row 3",
        ),
        (['amina,417,"1,250",2015-03-30'], r"Row 2: 1,250 reads two ways.*--decimal-mark"),
        (
            ['amina,417,"1,250",2015-03-30', "amina,417,1.5,2015-03-29", 'amina,417,"1,5",2015-03-28'],
            "two ways",
        ),
        (["amina,417,1,31/02/2015"], "Row 2: 31/02/2015 is no date"),
        (["amina,417,1,2015-03-30 25:00"], "is no date"),
        (["amina,417,1,30/03/2015 07:00-09:00"], "is no date"),
        (["amina,417,1,2015-03-30 0.25"], "is no date"),
        (["amina,Another Farm (417),1,2015-03-30"], "No source has the code or name Another"),
        (["amina,417,1,2090-01-01"], "in the future"),
        (["amina,417,1.255555,2015-03-30"], "Too many decimals"),
        (["amina,417,-1,2015-03-30"], "0 or more"),
        (["amina,417,5 kg,2015-03-30"], "in digits"),
        (["amina,417,#REF!,2015-03-30"], "spreadsheet's error"),
        (["amina,417,,2015-03-30"], "quantity is empty"),
        ([",,5,", "amina,417,1,2015-03-30"], "Row 2: The collector is empty"),
        (["amina,nowhere,1,2015-03-30"], "No source has the code or name nowhere"),
        (["amina,417,1,2015-03-30", "amina,418,1,2015-03-30"], "417 may be any of 00417, 417"),
        (["zed,417,1,2015-03-30"], "zed.*--add-collectors"),
        (["amina,417,1,5,2015-03-30", *["amina,417,1,2015-03-30"] * 3], "more cells than the header"),
        (["amina,417,1,2015-03-30"] * 3, "repeat another exactly: 2.*--repeats"),
    ],
)
def test_what_is_wrong_or_reads_two_ways_is_named_and_nothing_comes_in(bring, lines, cause):
    with pytest.raises(CommandError, match=cause):
        bring(*lines, "brian,00417,9,2015-01-01")
    assert not Record.objects.exists() and not Import.objects.exists()


def test_an_option_settles_what_the_rows_do_not(bring):
    bring('amina,417,"1,250",03/04/2015', options=["--dates", "mdy", "--decimal-mark", ","])
    assert stored() == [("amina", "417", 1250, "2015-03-04 00:00")]


def test_dates_that_a_spreadsheet_half_converted_are_refused(bring):
    with pytest.raises(CommandError, match="may have swapped their days and months"):
        bring(book(HEAD, ["amina", "417", 1, "30/03/2015"], ["amina", "417", 1, dt.date(2015, 3, 4)]))


def test_namesakes_are_never_guessed_between(bring):
    Source.objects.create(code="9", name="Hill Farm")
    User.objects.filter(username__in=["amina", "brian"]).update(name="John Mwangi")
    with pytest.raises(CommandError, match=r"any of 417, 9.*any of amina, brian"):
        bring("amina,hill farm,1,2015-03-30", "John Mwangi,417,1,2015-03-30")


def test_types_fields_places_and_slips_come_in_and_what_is_retired_is_taken(bring):
    give_fields("milk", (*FAT[:3], {"decimals": 2, "required": True}), GRADE)
    Source.objects.update(active=False)
    headings = "collector;type;source;quantity;date;Fat %;grade;lat;long;slip;remarks"
    rows = "amina;Milk;417;5;2015-03-30;3,90;c;-1,05;36,7;R7;=1+1", "amina;cash;417;1.250;2015-03-31"
    bring(*rows, "amina;milk;417;1,5;2015-04-01", headings=headings, type="")
    milk, cash, _ = Record.objects.order_by("collected_at")
    assert (milk.extra, milk.place, milk.reference, milk.note) == (
        {"fat": "3.9", "grade": "C"},
        (-1.05, 36.7, None),
        "R7",
        "=1+1",
    )
    assert (cash.type.code, cash.quantity, cash.extra) == ("cash", 1250000, None)


def test_a_slip_number_on_two_rows_is_wrong(bring):
    with pytest.raises(CommandError, match="Row 3: The slip number R7 is also on row 2"):
        bring(
            "amina,417,1,2015-03-30,R7", "amina,417,2,2016-03-30,r7", headings=",".join([*HEAD, "reference"])
        )


def test_the_preview_counts_rows_totals_months_and_changes_nothing(bring):
    bring("amina,417,1,2015-03-30", "amina,417,2,2015-03-31")
    rows = [
        "amina,417,1,2015-03-30",
        "amina,417,2.5,2015-03-31",
        *["Zed Otieno,417,4,2015-04-01"] * 2,
        "Total,,11.5,",
    ]
    assert bring(*rows, options=["--preview", "--repeats", "skip", "--add-collectors"]).splitlines()[1:] == [
        "Row 5, repeated: It is the same as row 4.",
        "Row 6, skipped: It holds totals or headings, and is left out.",
        "New collectors, disabled: zed.otieno",
        "milk 2015-03: 2 rows, 3.5 L",
        "milk 2015-04: 1 rows, 4 L",
        "1 new, 1 known, 1 edited, 1 repeated, 0 wrong",
    ]
    assert (Record.objects.count(), User.objects.count()) == (2, 5)


def test_a_file_past_the_limit_is_refused(bring, monkeypatch):
    monkeypatch.setattr(import_records, "LIMITS", Limits(rows=2))
    with pytest.raises(CommandError, match="The limit is 2 rows"):
        bring(*(f"amina,417,{n},2015-03-30" for n in range(3)))


def test_an_amount_is_not_taken_for_the_quantity_unasked(bring):
    with pytest.raises(CommandError, match="No column is headed quantity"):
        bring("amina,417,5,250,2015-03-30", headings="Agent,Farmer,Litres,Amount,Date")


def test_a_workbooks_own_numbers_do_not_settle_the_mark_of_its_texts(bring):
    rows = [["amina", "417", 2.7, FIRST], ["amina", "417", "1,250", SECOND]]
    with pytest.raises(CommandError, match="1,250 reads two ways"):
        bring(book(HEAD, *rows))
    bring(book(HEAD, *rows, ["brian", "417", "3,5", SECOND]))
    assert sorted(Record.objects.values_list("quantity", flat=True)) == [1250, 2700, 3500]


def test_a_newcomer_does_not_take_over_the_rows_that_name_someone_else(bring):
    User.objects.filter(username="brian").update(name="Zed")
    bring("Zed!,417,1,2015-03-30", "Zed,417,2,2015-03-31", options=["--add-collectors"])
    assert [each[0] for each in stored()] == ["zed2", "brian"]


def test_the_console_lists_a_cause_once_and_names_its_own_choice(ada):
    rows = "".join(f"zed,milk,417,{n},2015-03-30\n" for n in range(5))
    page = ada.get(uploaded(ada, f"collector,type,source,quantity,date\n{rows}".encode(), to="history"))
    cause = "Nobody has the username or name zed. They can be added (“Collectors with no account”)."
    assert page.context["groups"] == [("wrong", "Wrong", 5, [(2, cause, 4)], 5)]
