import io
import tracemalloc

import pytest

from records.sheets import cells, reader
from records.sheets.limits import Limits, Unreadable
from tests.records.sheets import workbooks


def test_rows_are_given_as_they_are_read_and_not_kept():
    file = io.BytesIO(b"collector,quantity\n" + b"amina,12.5\n" * 30_000)
    tracemalloc.start()
    try:
        counts = [sum(1 for _row in sheet.rows) for sheet in reader.sheets(file, ["collector"], 0, "utf-8")]
        _now, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert counts == [30_000] and peak < 1_000_000 and not file.closed


@pytest.mark.parametrize(
    ("limits", "cause"),
    [(Limits(rows=2), "2 rows"), (Limits(cells=7), "7 cells"), (Limits(characters=15), "15 characters")],
)
def test_a_caller_sets_the_limits(limits, cause):
    with pytest.raises(Unreadable, match=cause):
        for sheet in reader.sheets(io.BytesIO(b"a,b\n1,2\n3,4\n5,6\n"), [], limits=limits):
            list(sheet.rows)


def test_a_formatted_cell_keeps_its_value_and_a_merged_one_counts_once():
    rows = dict(reader.read(workbooks.formatted(), ["code", "name"])["Farmers"].rows)
    assert (rows[7][0], cells.value(rows[7][0])) == ("F0417", "417")
    assert [(rows[n][2], cells.value(rows[n][2])) for n in (4, 5)] == [("Ngewa", "Ngewa"), ("Ngewa", "")]
