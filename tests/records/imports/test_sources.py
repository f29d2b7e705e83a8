import io
import re
import zipfile
from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError

from records.models import Event, Source
from records.sheets import reader
from tests.helpers import command, form_in, uploaded

ROWS = [["code", "name", "area"], ["007", "José; Peña", "Ngewa"], ["A12", "O'Neil, Ann", ""]]
WANTED = [("007", "José; Peña", "Ngewa"), ("A12", "O'Neil, Ann", "")]
CLEAN = 'code,name,area\n007,José; Peña,Ngewa\nA12,"O\'Neil, Ann",\n'
SKIPS = (
    "name,long,capacity_l\nBCA,35.0506292882367,7000\nBCA,35.01,7000\nKhama,35.07,7000\nKhama,35.07,7000\n"
)


def workbook(*sheets_of_rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for n, rows in enumerate(sheets_of_rows):
        sheet = book.create_sheet(f"s{n}")
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(**parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    body = f'<table:table table:name="s">{table}</table:table>'
    spaces = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    content = f"<office:document-content {' '.join(spaces)}>{body}</office:document-content>"
    manifest = {"META-INF/manifest.xml": "<manifest:manifest></manifest:manifest>", "content.xml": content}
    return zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **manifest)


@pytest.fixture
def load(transactional_db, tmp_path):
    def run(data, *options):
        (tmp_path / "file").write_bytes(data.encode() if isinstance(data, str) else data)
        return command("import_sources", tmp_path / "file", *options)

    return run


def stored():
    return list(Source.objects.order_by("code").values_list("code", "name", "area"))


SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16 with tabs": "\r\n".join(map("\t".join, ROWS)).encode("utf-16"),
    "semicolons": 'code;name;area\n007;"José; Peña";Ngewa\nA12;O\'Neil, Ann;\n',
    "untidy": ' Area ,Phone, NAME,Code\nNgewa,1, José;  Peña ,007\n,2, "O\'Neil, Ann", A12 \n',
    "title and empty rows": "Farmers 2025\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "our own export": CLEAN.replace("007", '"=""007"""'),
    "xlsx": workbook([["Read me"]], [["Farmers"], [], *ROWS]),
    "ods": ods(ROWS),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_gives_the_same_sources(load, how):
    load(SAVED[how])
    assert stored() == WANTED
    assert ("0 new, 0 changed, 2 unchanged" in load(CLEAN), Event.objects.count()) == (True, 1)


def test_a_numeric_code_in_a_workbook_has_no_decimals(load):
    load(workbook([["code", "name"], [417, "A"], [418.0, 2025]]))
    assert stored() == [("417", "A", ""), ("418", "2025", "")]


def far_corner():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "name"
    book.save(file)
    return file.getvalue()


REFUSED = {
    "Row 3: The code 1 is also on row 2": lambda: "code,name\n1,A\n1,B\n",
    "Row 3: The name is empty": lambda: "code,name\n1,A\n2,\n",
    "Row 2: It has more cells": lambda: "code,name\n1,Kamau, Mary\n2,B\n3,C\n",
    "Row 2 has a quotation mark": lambda: 'code,name\n1,"A\n2,B\n',
    "7 looks like the source 007": lambda: "code,name\n7,A\n",
    "turned the code into a date": lambda: workbook([["code", "name"], [date(2025, 3, 1), "A"]]),
    "or a rounded number": lambda: "code,name\n2.54712E+11,A\n",
    "rounded number. Make": lambda: workbook([["code", "name"], [1234567890123450, "A"]]),
    "active must be yes or no": lambda: "code,name,active\n1,A,maybe\n",
    "No column is headed code": lambda: SKIPS,
    "Two columns are headed name": lambda: "code,name,Name\n1,A,B\n",
    "Choose one of the sheets": lambda: workbook(ROWS, ROWS),
    "The file is empty": lambda: "\n",
    "This is not CSV": lambda: b"\x89PNG\r\n\x1a\n\0\0\0",
    "The workbook is damaged": lambda: workbook(ROWS)[:-99],
    "far outside its table": far_corner,
    "20 MB": lambda: b"x" * (reader.LARGEST_FILE + 1),
    "100,000 rows": lambda: "code,name\n" + "1,A\n" * 100_001,
    "unpacks to more": lambda: zipped(sheet=bytes(reader.USUAL.unpacked_megabytes * 2**20 + 1)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_taken_names_the_cause_and_changes_nothing(load, cause):
    load(CLEAN)
    with pytest.raises(CommandError, match=cause):
        load(REFUSED[cause]())
    assert stored() == WANTED


def test_made_codes_keep_sites_of_one_name_apart_in_any_format_or_order(load):
    assert "4 new" in load(SKIPS, "--make-codes")
    header, *rows = [line.split(",") for line in SKIPS.splitlines()]
    numeric = [[name, float(long), int(litres)] for name, long, litres in reversed(rows)]
    assert "0 new, 0 changed, 4 unchanged" in load(workbook([header, *numeric]), "--make-codes")
    assert "1 new, 0 changed, 4 unchanged" in load(SKIPS + "BCA,35.5,7000\n", "--make-codes")
    with pytest.raises(CommandError, match="with other details, or a new source"):
        load(SKIPS.replace("35.01,7000", "35.01,9000"), "--make-codes")
    assert [code for code, _, _ in stored()] == ["S001", "S002", "S003", "S004", "S005"]


def test_the_preview_shows_each_kind_of_row_and_applies_only_what_it_showed(ada):
    address = uploaded(
        ada,
        b"No;Farmer;Ward\n00417;Mary W.;Limuru\n00418;Jos\xe9 Njoroge;Ngewa\n417;Hill Farm;Limuru\n9;New;",
    )
    assert "No column is headed code" in ada.get(address).text
    page = ada.get(f"{address}?code=No&name=Farmer&area=Ward")
    assert re.findall(r"<summary>(\w+): (\d)", page.text) == [
        (kind, "1") for kind in ("Renamed", "Changed", "New", "Unchanged")
    ]
    assert "<del>Mary Kamau</del> → <ins>Mary W.</ins>" in page.text and Source.objects.count() == 3
    Source.objects.filter(code="417").update(name="Renamed meanwhile")
    stale = ada.send(form_in(page))
    assert (stale.status_code, Source.objects.count()) == (422, 3)
    assert "1 new, 3 changed" in ada.send(form_in(stale), follow=True).text


def test_zeros_that_a_cells_format_adds_are_kept(load):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["B2"], book.active["C2"], book.active["B3"], book.active["C3"] = "code", "name", 417, "A"
    book.active["B3"].number_format = "00000"
    book.save(file)
    load(file.getvalue())
    assert stored() == [("00417", "A", "")]


def test_columns_and_the_header_can_be_chosen(load):
    file = "Name:,Dairy\nFarmer,Zone\nA,North\n"
    load(file, "--make-codes", "--header-row=2", "--name-column=farmer")
    load(file, "--make-codes", "--header-row=2", "--name-column=farmer", "--area-column=zone")
    assert stored() == [("S001", "A", "North")]
