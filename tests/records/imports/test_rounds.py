import io
from datetime import time, timedelta

import pytest
import xlsxwriter
from django.core.management import CommandError, call_command
from django.utils import timezone

from accounts.models import User
from records.catalog import revision, search
from records.imports import round_cells, round_import
from records.jobs import jobs
from records.models import Event, Round, Source
from records.rounds import listing
from records.sheets import writer
from records.sheets.cells import DATE
from records.site import long_actions
from tests.helpers import command, rows_of
from tests.rounds import give_round

HEADING = "round,collector,type,days,from,until,source,usual\n"
MORNING = "Morning,amina,milk,daily,05:00,09:00,"


@pytest.fixture
def load(cast, tmp_path):
    def run(text, *options):
        (tmp_path / "rounds").write_bytes(text if isinstance(text, bytes) else text.encode())
        return command("import_rounds", tmp_path / "rounds", *options)

    return run


def exported():
    return [",".join(row.values()) for row in rows_of(command("export_rounds"))]


@pytest.mark.parametrize(
    ("cell", "digits"),
    [
        *[(text, "0123456") for text in ("daily", "Every day", "Mon-Sun")],
        *[(text, "01") for text in ("mon tue", "Mon, Tue", "Monday and Tues.", "lundi; mardi", "Mo/Tu")],
        *[(text, "01234") for text in ("mon-fri", "Monday to Friday", "Mon. – Fri.", "weekdays")],
        ("Mon-Wed-Fri", "024"),
        ("sat-mon, Thursdays", "0356"),
        ("Jumatatu", "0"),
    ],
)
def test_days_as_people_write_them(cell, digits):
    assert round_cells.weekdays(cell) == digits


@pytest.mark.parametrize("cell", ["1", "t", "mon funday", "daily except sun", "every other day", "mon-", ","])
def test_days_are_not_guessed(cell):
    with pytest.raises(ValueError, match="cannot be read as days"):
        round_cells.weekdays(cell)


def test_times_as_people_write_them():
    cells = ["5:30", "05.30", "5:30 AM", "5h30", "0530", "0.2291666667", f"{DATE}05:29:59.999000"]
    assert {round_cells.minutes(cell) for cell in cells} == {330}
    assert [round_cells.minutes(cell) for cell in ("5am", "5", "5 p.m.", "24:00")] == [300, 300, 1020, 0]
    for cell in ("25:00", "5.5", "0.25", "dawn", "05:00-09:00", f"{DATE}2025-05-03"):
        with pytest.raises(ValueError, match="time of day"):
            round_cells.minutes(cell)


def test_a_file_as_people_keep_it(load):
    load(
        "Route;Collector;Type;Days;Start;End;Farmer;Usual\n"
        "Morning;Amina;Milk;Mon-Fri;5am;09.30;mary kamau;7,5\n;;;;;;417;\n"
        "Night;brian;cash;Sat;22:00;2:00;;\n;;;;;;00418;1.500\n"
    )
    assert exported() == [
        "Morning,amina,milk,mon tue wed thu fri,05:00,09:30,00417,7.5",
        "Morning,amina,milk,mon tue wed thu fri,05:00,09:30,417,",
        "Night,brian,cash,sat,22:00,02:00,00418,1500",
    ]


def test_a_workbooks_own_times_and_numbers(load):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "h:mm AM/PM"})
        sheet.write_row(0, 0, HEADING.strip().split(","))
        sheet.write_row(1, 0, ["Morning", "amina", "gold", "daily", "", "", "00417", 1.125])
        sheet.write_datetime(1, 4, time(5, 20), clock)
        sheet.write_number(1, 5, 1, book.add_format({"num_format": "[h]:mm"}))
    load(file.getvalue())
    assert exported() == ["Morning,amina,gold,daily,05:20,23:59,00417,1.1250"]


def test_the_export_imports_again_and_changes_nothing(load, cast):
    give_round(cast.amina, [("00418", "1.125"), "417"], name="=Gold", type="gold", window=(1320, 1560))
    give_round(cast.brian, [], name="12", weekdays="06")
    Source.objects.filter(code="417").update(active=False)
    User.objects.filter(username="brian").update(is_active=False)
    before = revision.current(), Event.objects.count()
    writer.xlsx(listing.export(), book := io.BytesIO())
    for file in (command("export_rounds"), "".join(writer.csv_for_people(listing.export())), book.getvalue()):
        assert load(file) == "0 new, 0 changed, 2 unchanged\n"
    assert (revision.current(), Event.objects.count()) == before


def test_what_a_file_leaves_out_stays(load, amina):
    give_round(amina, [("00417", "7"), "00418"], window=(300, 540))
    give_round(amina, ["417"], name="Other")
    before = exported()
    said = load("round,source\nMORNING,417\n,00417\n", "--preview")
    assert "Stops removed: José Njoroge (00418)" in said and exported() == before
    load("round,source\nMORNING,417\n,00417\n")
    assert exported() == [f"{MORNING}417,", f"{MORNING}00417,7", before[-1]]


def test_a_wrong_file_changes_no_round_and_names_each_cause(cast, tmp_path):
    give_round(cast.amina, name="Emptied")
    rows = {
        f"{MORNING}nowhere,": "nowhere",
        f"{MORNING}00417,1.234": "Too many decimals",
        f"{MORNING}Mary Kamau,": "already, in row 3",
        "Morning,brian,,,,,00418,": "Row 2 gives Morning another",
        "Morning,,,,,,,9": "names no source",
        "Evening,zed,milk,daily,,,417,": "zed",
        "Late,amina,milk,,5:00,,417,": "needs: days, until",
        "Fees,amina,cash,daily,,,417,2.5": "whole number",
        f"{'x' * 101},amina,milk,daily,,,417,": "Shorten",
    }
    (file := tmp_path / "wrong.csv").write_text(HEADING + "\n".join(rows) + "\nFine,amina,milk,daily,,,417,")
    before, said = exported(), io.StringIO()
    with pytest.raises(CommandError, match="Wrong rows: 9"):
        call_command("import_rounds", str(file), stderr=said)
    for number, (line, cause) in enumerate(zip(said.getvalue().splitlines(), rows.values(), strict=True), 2):
        assert line.startswith(f"Row {number}: ") and cause in line
    assert exported() == before


def test_a_heading_alone_does_not_empty_a_round(load, amina):
    give_round(amina)
    with pytest.raises(CommandError, match="no stops"):
        load(f"{HEADING}{MORNING},")


def test_the_limits(load):
    Source.objects.bulk_create(search.index(Source(code=f"F{n}", name="F")) for n in range(501))
    for rows, cause in [
        ("".join(f"{MORNING}F{n},\n" for n in range(501)), "Row 502: A round has at most 500"),
        ("".join(f"{n}{MORNING}F1,\n" for n in range(2001)), "2,000 rounds"),
        ("a,b\n" * 50_001, "50,000 rows"),
    ]:
        with pytest.raises(CommandError, match=cause):
            load(HEADING + rows)
    assert not Round.objects.exists()


def test_the_worker_finishes_an_import_that_was_killed(load, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(jobs, "finish", lambda kind, job, **_: job)
        load(HEADING + "".join(f"{n}{MORNING}417,\n" for n in range(5)))
    assert jobs.running(round_import.WRITE, round_import.ALL) and not exported()
    while long_actions.carry_on(now=timezone.now() + timedelta(minutes=1)):
        pass
    assert exported() == [f"{n}{MORNING}417," for n in range(5)]


def test_an_amount_that_reads_two_ways_is_not_guessed(load):
    with pytest.raises(CommandError, match="Row 2: Usual amount 1,250: It reads two ways"):
        load(f'{HEADING}{MORNING}417,"1,250"')
