"""A file is read rightly, or refused by name."""

import io
import socket
import zipfile
from pathlib import Path

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from records.models import Source
from tests.helpers import form_in, uploaded
from tests.records.imports.test_sources import CLEAN, load, stored, workbook, zipped
from tests.records.sheets import workbooks

__all__ = ["load"]
SAVED = Path(workbooks.__file__).with_name("saved")


def saved(kind):
    return (SAVED / f"formatted.{kind}").read_bytes()


def with_cell(place, value, code="General"):
    book = openpyxl.Workbook()
    for row in (["code", "name"], [1, "A"]):
        book.active.append(row)
    book.active[place] = value
    book.active[place].number_format = code
    return workbooks.saved(book)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_gives_what_its_cells_show(load, kind):
    load(saved(kind), "--sheet=Farmers")
    areas = ["Ngewa", "Ngewa", "Ngewa", "Limuru"] + [""] * 8
    wanted = [(code, "José Peña", area) for (*_, code), area in zip(workbooks.CODES, areas, strict=True)]
    assert sorted(stored()) == sorted(wanted)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_errors_dates_and_ditto_marks_in_a_workbook_are_named_by_row(ada, kind):
    page = ada.get(uploaded(ada, saved(kind)) + "?sheet=Spoiled").text
    for cause in ("#DIV/0! is a spreadsheet", "#N/A is a spreadsheet", "code into a date", "is a ditto mark"):
        assert cause in page
    assert "Wrong: 4" in page and "New: 1" in page and ">B1<" in page and ">Old<" not in page


@pytest.mark.parametrize(
    ("code", "shown"), [('"F"General', "F417"), ("[$-409]General", "417"), ("0_)", "417")]
)
def test_other_formats_of_a_code(load, code, shown):
    load(with_cell("A2", 417, code))
    assert stored() == [(shown, "A", "")]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (5551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "555-1234"),
        (4175551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(417) 555-1234"),
        (417, '[>=1000]"A;"0;[>=100]"B"0000;"C"0', "B0417"),
        (17, '[>=1000]"A;"0;[>=100]"B"0000;"C"0', "C17"),
        (17, '[>=1000]"A"0;"B"0;"C"0', "C17"),
    ],
)
def test_a_format_with_conditions_shows_the_section_that_the_number_meets(load, value, code, shown):
    load(with_cell("A2", value, code))
    assert stored() == [(shown, "A", "")]


def test_a_workbook_saved_as_strict_open_xml_is_read(load):
    with zipfile.ZipFile(SAVED / "formatted.xlsx") as usual:
        parts = {name: usual.read(name).decode() for name in usual.namelist()}
    for kind, name in (("spreadsheetml", "main"), ("officeDocument", "relationships")):
        old = f"schemas.openxmlformats.org/{kind}/2006/{name}"
        parts = {part: xml.replace(old, f"purl.oclc.org/ooxml/{kind}/{name}") for part, xml in parts.items()}
    load(zipped(**parts), "--sheet=Farmers")
    assert sorted(code for code, *_ in stored()) == sorted(code for *_, code in workbooks.CODES)


def test_a_source_that_came_in_without_its_format_is_not_added_again(load):
    load("code,name\n417,A\n")
    with pytest.raises(CommandError, match="F0417 looks like the source 417"):
        load(with_cell("A2", 417, '"F"0000'))


def test_a_made_code_is_known_again_whatever_the_cells_formats(load):
    load(with_cell("A2", 417), "--make-codes")
    assert "0 new, 0 changed, 1 unchanged" in load(with_cell("A2", 417, '"F"0000'), "--make-codes")
    load("name\nB\n", "--make-codes")
    assert "0 new, 0 changed, 1 unchanged" in load(workbook([["name", "x"], ["B", "#N/A"]]), "--make-codes")


ROW = "code,name\n1,{}\n".format
MIXED = ROW("José").encode() + "2,Zoé\n".encode("cp1252")
REFUSED = {
    "Row 2: name: JosÃ© has garbled": lambda: MIXED,
    "Row 2: name: PeÃ±a has garbled": lambda: with_cell("B2", "PeÃ±a"),
    "choose its encoding": lambda: ROW("محمد أحمد").encode("cp1256"),
    "Row 3 has a ditto mark": lambda: 'code,name,area\n1,A,Ngewa\n2,B,"\n3,C,"\n4,D,Limuru\n',
    "Row 2 has a ditto mark": lambda: 'code;area;zone;name\n1;";";A\n',
    "Row 3 .* If it is a ditto mark": lambda: 'code,name,area\n1,A,Ngewa\n2,B,"\n',
    "Row 4 has a ditto mark": lambda: 'name\nA\nB\n"\n"\nD\n',
    "This is a web page": lambda: "\n<table><tr><td>code</td><td>name</td></tr></table>",
    "web page or XML": lambda: '<?xml version="1.0"?>\n<Workbook/>',
    "Row 2: name: -do- is a ditto mark": lambda: ROW("-do-"),
    "Row 2: name: #REF! is a spreadsheet's error": lambda: ROW("#REF!"),
    "Row 2: name: #VALEUR! is a spreadsheet's error": lambda: ROW("#VALEUR!"),
    "Row 2: code: #REF! is a spreadsheet's error": lambda: with_cell("A2", "#REF!"),
    "Row 2: code: What the cell format # ./. shows": lambda: with_cell("A2", 4.5, "# ?/?"),
    "The cell Sheet!T1048576 is far outside": lambda: with_cell("T1048576", "x"),
    "The cell Sheet!XFD2 is far outside": lambda: with_cell("XFD2", "x"),
    "Row 2 is longer than 200,000": lambda: ROW("," * 300_000),
    "Row 2 is longer than 200,000 characters, or": lambda: ROW('"\n",' * 60_000),
    "more than a million empty rows": lambda: ROW("A") + "\n" * 1_100_000,
    "too much time or memory": lambda: workbook([["x" * 30_000] * 7]),
    "is not plain xlsx": lambda: zipped(**{"word/document.xml": "<a/>"}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_rightly_is_refused_by_name(load, cause):
    with pytest.raises(CommandError, match=cause):
        load(REFUSED[cause]())
    assert stored() == []


@pytest.mark.parametrize(("encoding", "shown"), [("cp1252", "JosÃ©"), ("cp1250", "JosĂ©")])
def test_a_file_of_mixed_encodings_is_refused_whichever_is_chosen(load, encoding, shown):
    with pytest.raises(CommandError, match=f"Row 2: name: {shown} has garbled"):
        load(MIXED, "--encoding", encoding)
    assert stored() == []


@pytest.mark.parametrize(
    "name", ["#1 Farm", "Do", "JOSÉ’S", "Mũthoni Ng’ang’a", "محمد", "Nº 5", 'The "Hill"']
)
def test_a_name_that_only_looks_odd_is_kept(load, name):
    load(ROW(name))
    assert stored() == [("1", name, "")]


@pytest.mark.parametrize(
    "text",
    [
        "Farmers, 2025\ncode;name\n1;Kamau, Mary\n",
        "Farmers, Limuru, 2025\ncode\tname\n1\tKamau, Mary",
        'Farmers; 2025\ncode,name\n1,"Kamau, Mary"\n',
        "sep=;\ncode;name\n1;Kamau, Mary\n",
        "code|name|note\r1|Kamau, Mary|a;b;c;d\r",
    ],
)
def test_a_short_file_under_a_title_is_split_on_its_own_separator(load, text):
    load(text)
    assert stored() == [("1", "Kamau, Mary", "")]


def test_so_is_one_whose_headings_are_not_ours(load):
    load("Farmers, 2025\nNo;Farmer\n1;Kamau, Mary\n", "--code-column=no", "--name-column=farmer")
    assert stored() == [("1", "Kamau, Mary", "")]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Jiří Dvořák", "windows-1250"), ("محمد أحمد", "cp1256"), ("José Peña", "mac-roman")],
)
def test_the_command_takes_an_encoding(load, name, encoding):
    load(ROW(name).encode(encoding), "--encoding", encoding)
    assert stored() == [("1", name, "")]


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8", "not all in UTF-8"), ("hex", "hex is not known")])
def test_an_encoding_that_does_not_fit_is_refused(load, encoding, cause):
    with pytest.raises(CommandError, match=cause):
        load(CLEAN.encode("cp1252"), "--encoding", encoding)


def test_the_command_says_how_it_read_the_file(transactional_db, tmp_path):
    (tmp_path / "file").write_bytes("code,name,Phone,\n1,José,07,x\n".encode("cp1252"))
    out, said = io.StringIO(), io.StringIO()
    call_command("import_sources", tmp_path / "file", stdout=out, stderr=said)
    assert out.getvalue() == "1 new, 0 changed, 0 unchanged\n"
    assert said.getvalue().splitlines() == [
        "Read as Windows-1252 (Western).",
        "If these look wrong, choose another with --encoding: José",
        "Columns that are ignored: Phone, column D.",
    ]


def test_the_preview_asks_for_an_encoding_and_imports_in_the_one_chosen(ada):
    address = uploaded(ada, ROW("محمد أحمد").encode("cp1256"))
    assert "choose its encoding" in ada.get(address).text
    assert "not all in UTF-8" in ada.get(f"{address}?encoding=utf-8").text
    page = ada.get(f"{address}?encoding=cp1256")
    assert "Read as Windows-1256 (Arabic)" in page.text
    ada.send(form_in(page))
    assert Source.objects.get(code="1").name == "محمد أحمد"


def test_the_preview_names_the_columns_that_it_ignores(ada):
    page = ada.get(uploaded(ada, b"code,name,Phone,Clan\n417,Hill Farm,07,12\n")).text
    assert "Columns that are ignored: Phone, Clan." in page and "here already" not in page


def test_the_preview_says_when_there_are_only_headings(ada):
    assert "no rows below the headings" in ada.get(uploaded(ada, b"code,name\n")).text


def test_another_sheet_does_not_keep_the_last_ones_columns(ada):
    address = uploaded(ada, workbook([["No", "Farmer"], [1, "A"]], [["code", "name", "No"], [2, "B", 9]]))
    ada.send(form_in(ada.get(f"{address}?sheet=s1&for_sheet=s0&code=No&name=Farmer")))
    assert Source.objects.get(name="B").code == "2"


def test_a_preview_stops_when_the_person_has_left(ada):
    address = uploaded(ada, workbook([["code", "name"], [1, "A"]]))
    ours, theirs = socket.socketpair()
    with ours:
        assert ada.get(address, **{"gunicorn.socket": ours}).status_code == 200
        theirs.close()
        assert ada.get(address, **{"gunicorn.socket": ours}).status_code == 499


def test_our_own_export_of_odd_names_changes_nothing(ada):
    Source.objects.create(code="+254700000001", name="A;=B,-C", area="1,+2")
    export = b"".join(ada.get("/ops/setup/sources/?export=csv").streaming_content)
    assert "Everything in this file is here already" in ada.get(uploaded(ada, export)).text
