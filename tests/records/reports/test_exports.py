import io
from datetime import datetime

import openpyxl
import pytest

from records.db import keyset
from records.sheets import writer
from tests.helpers import rows_of


def csv(person, address):
    return b"".join(person.get(f"{address}&export=csv").streaming_content).decode()


def sheets(person, address):
    return openpyxl.load_workbook(
        io.BytesIO(b"".join(person.get(f"{address}&export=xlsx").streaming_content))
    ).worksheets


def xlsx(person, address):
    header, *rows = sheets(person, address)[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def month(amina, brian, olive):
    when = {"collected_at": "2025-03-30T23:40"}
    record = amina.dispute(when | {"source": "00418"}, source="00418", **when).record
    brian.record(quantity="0.25", **when), amina.record(type="cash", quantity="1000", **when)
    olive.send(olive.selection("void", amina.record(source="00418", quantity="3", **when)))
    olive.send(olive.handover(amina, "12", reason="spilt"))
    return record


def test_a_workbook_has_text_numbers_and_local_times(month, olive):
    [row] = xlsx(olive, "/ops/records/?collector=amina&type=milk")
    assert (row["source"], row["source_name"], row["quantity"]) == ("00418", "José Njoroge", 12.5)
    assert row["collected_at"] == datetime.fromisoformat("2025-03-30T23:40")


def test_a_csv_opens_rightly_in_the_sites_locale(month, olive, settings):
    text = csv(olive, "/ops/records/?collector=amina&type=milk")
    [row] = rows_of(text)
    assert text.startswith("\ufeff")
    assert (row["source"], row["quantity"], row["collected_at"]) == (
        '="00418"',
        "12.5",
        "2025-03-30 23:40:00",
    )
    settings.SITE_LOCALE = "fr"
    assert ";12,5;L;" in csv(olive, "/ops/records/?q=00418")


@pytest.mark.parametrize(
    "note", ["=1+1", "+1", "-1", "@SUM(A1)", "{=1}", "<r><t>x</t></r>", "http://a.example"]
)
def test_text_that_looks_like_a_formula_stays_text(amina, olive, note):
    amina.record(note=note)
    cell = sheets(olive, "/ops/records/?")[0]["L2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (note, "s", None)
    assert rows_of(csv(olive, "/ops/records/?"))[0]["note"] == ("'" if note[0] in "=+-@" else "") + note


def test_each_export_has_the_filters_on_screen_and_only_what_counts(month, olive):
    march, statement = "since=2025-03-01&until=2025-03-31", f"/ops/totals/source/{month.source_id}/"
    wanted = {
        "/ops/records/?type=milk": ("quantity", [0.25, 12.5]),
        "/ops/records/?type=milk&uncounted=1": ("quantity", [0.25, 3, 12.5]),
        "/ops/records/?status=void": ("quantity", [3]),
        "/ops/records/?type=gold": ("quantity", []),
        f"/ops/totals/?{march}&by=day": ("quantity", [12.75, 1000]),
        f"/ops/totals/?{march}&by=collector&type=milk": ("quantity", [0.25, 12.5]),
        f"{statement}?{march}": ("quantity", [12.5]),
        f"{statement}?{march}&uncounted=1": ("not_counted", [3, 15]),
        "/ops/handovers/?collector=amina": ("difference", [-0.5]),
    }
    for address, (column, numbers) in wanted.items():
        for rows in (xlsx(olive, address), rows_of(csv(olive, address))):
            assert sorted(float(row[column]) for row in rows if row[column]) == numbers, address
    assert [len(xlsx(olive, f"/ops/disputes/?collector={who}")) for who in ("amina", "brian")] == [1, 0]


def test_a_long_export_goes_on_across_batches_and_sheets(amina, olive, monkeypatch):
    monkeypatch.setattr(keyset, "BATCH", 2)
    monkeypatch.setattr(writer, "ROWS_IN_A_SHEET", 3)
    for n in range(7):
        amina.record(quantity=str(n), collected_at="2025-03-30T10:00")
    assert sorted(
        row[6] for sheet in sheets(olive, "/ops/records/?") for row in list(sheet.values)[1:]
    ) == list(range(7))


@pytest.mark.parametrize("code", ["MAR1", "SEP-12", "TRUE", "1E+5", "12%", "(12)", "1234567890123456"])
def test_a_code_that_a_spreadsheet_would_change_is_wrapped(amina, olive, code):
    amina.record(reference=code)
    assert rows_of(csv(olive, "/ops/records/?"))[0]["reference"] == f'="{code}"'
