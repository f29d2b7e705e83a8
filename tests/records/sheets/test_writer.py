import csv
import io
import json
import tempfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from records.models import Source
from records.sheets import formulas, writer
from records.sheets.writer import Export
from tests.helpers import command, rows_of


def cells_when_split(text, separator):
    return [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]


@pytest.mark.parametrize("write", [writer.csv_for_people, writer.csv_for_programs])
@pytest.mark.parametrize("locale", ["en", "fr"])
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_splits_on(settings, write, locale):
    settings.SITE_LOCALE = locale
    notes = [
        "ok;=1+1;",
        "ok,=1+1,",
        "ok\t@A1\t",
        "ok\n-1+1",
        'ok;"=1+1";',
        "ok; =1+1;",
        "1,+SUM(A1),",
        "+1+1",
    ]
    text = "".join(write(Export("notes", ["id", "reference"], enumerate(notes))))
    for separator in ",;\t":
        cells = cells_when_split(text, separator)
        assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == [], separator


@given(st.text(' ,;\t\n"=+-@a1'))
def test_our_own_apostrophes_can_be_taken_out_again(text):
    assert formulas.restore(formulas.disarm(text.strip())) == text.strip()


def test_the_command_leaves_a_code_that_cannot_run_as_it_is(amina):
    Source.objects.create(code="+254700000001", name="-2+3")
    amina.record(source="+254700000001", note="sour, -2 spilt")
    [row] = rows_of(command("export_records"))
    assert (row["source"], row["source_name"], row["note"]) == ("+254700000001", "'-2+3", "sour, -2 spilt")


def test_jsonl_has_the_same_columns_and_alters_nothing(amina):
    amina.dispute({"note": "=1+1;=2\né"}, note="=1+1;=2\né")
    [record] = map(json.loads, command("export_records", "--format", "jsonl").splitlines())
    [row] = rows_of(command("export_records"))
    assert list(record) == list(row)
    assert (record["note"], record["quantity"], record["version"]) == ("=1+1;=2\né", "12.5", 1)
    assert (record["id"], record["collected_at"]) == (row["id"], row["collected_at"])
    [dispute] = map(json.loads, command("export_disputes", "--format", "jsonl").splitlines())
    assert (json.loads(dispute["submitted"])["note"], dispute["decided_at"]) == ("=1+1;=2\né", None)


@pytest.mark.parametrize("long", ["x" * 32_768, "😀" * 16_384], ids=["letters", "pairs"])
def test_a_cell_that_xlsx_cannot_hold_says_that_it_was_cut(long):
    file = io.BytesIO()
    writer.xlsx(Export("notes", ["note"], [[long], [long[:-1]]]), file)
    _header, [cut], [whole] = openpyxl.load_workbook(file).active.values
    assert cut.startswith(
        f"[Cut to fit this cell. The CSV export has all {len(long)} characters.] {long[:9]}"
    )
    assert len(cut.encode("utf-16-le")) <= 2 * 32_767 and whole == long[:-1]


def test_rows_that_fail_stop_a_workbook_and_leave_nothing(tmp_path, monkeypatch):
    def rows():
        yield from [["a"], ["b"]]
        assert list(tmp_path.iterdir())
        raise ConnectionError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    file = io.BytesIO()
    with pytest.raises(ConnectionError):
        writer.xlsx(Export("notes", ["note"], rows()), file)
    assert (file.getvalue(), list(tmp_path.iterdir())) == (b"", [])
