"""What once stood on a statement keeps a line on it."""

from tests.helpers import rows_of
from tests.records.reports.pages import merge, read, rows, statement
from tests.records.reports.test_exports import csv

APRIL = "since=2025-04-01&until=2025-04-30"
MOVED = "Moved: does not count here"


def lines(person, address):
    """The time, slip, quantity and state of each."""
    return [(row[1], row[2], row[5], row[6]) for row in rows(person, address) if row[0]]


def test_a_record_corrected_into_another_month_leaves_a_line(amina, olive):
    record = amina.record(quantity="40", collected_at="2025-03-10T07:00", reference="S-1")
    amina.record(quantity="1", collected_at="2025-03-11T07:00")
    olive.send(olive.correction(record, collected_at="2025-04-02T09:00", quantity="41"))

    march = statement("00417")
    assert lines(olive, march) == [
        ("Mar 10, 2025, 07:00", "S-1", "40 L", MOVED),
        ("Mar 11, 2025, 07:00", "", "1 L", "Accepted by the server"),
    ]
    assert "Moved to Apr 2, 2025, outside this period." in read(olive, march)
    assert "Milk 1 L 1 record" in read(olive, march)
    exported = rows_of(csv(olive, f"{march}&uncounted=1"))
    assert [(row["quantity"], row["not_counted"], row["status"]) for row in exported] == [
        ("", "40", "moved"),
        ("1", "", "accepted"),
    ]
    corrected = [("Apr 2, 2025, 09:00", "S-1", "41 L", "Corrected by the office")]
    assert lines(olive, statement("00417", APRIL)) == corrected
    assert lines(olive, statement("00417", "since=2025-03-01&until=2025-04-30"))[1:] == corrected
    assert lines(olive, statement("00417", "since=2025-02-01&until=2025-02-28")) == []


def test_a_record_moved_in_source_and_month_is_only_where_it_has_stood(amina, olive):
    record = amina.record(collected_at="2025-03-10T07:00")
    olive.send(olive.correction(record, collected_at="2025-04-02T09:00", source="417"))
    assert lines(olive, statement("00417")) == [("Mar 10, 2025, 07:00", "", "12.5 L", MOVED)]
    assert lines(olive, statement("00417", APRIL)) == lines(olive, statement("417")) == []


def test_a_record_moved_back_has_one_line_and_counts(amina, olive):
    record = amina.record(collected_at="2025-03-10T07:00")
    for source in ("417", "00417"):
        olive.send(olive.correction(record, source=source))
    assert [line[3] for line in lines(olive, statement("00417"))] == ["Corrected by the office"]
    assert [line[3] for line in lines(olive, statement("417"))] == [MOVED]


def test_both_statements_tell_of_a_merge(amina, olive, ada):
    amina.record(collected_at="2025-03-10T07:00")
    merge(ada, "00417", into="417")
    old, new = read(olive, statement("00417")), read(olive, statement("417"))
    assert "This source was merged into Hill Farm (417)" in old and MOVED in old and "Accepted" not in old
    assert "Mary Kamau (00417) was merged into this source" in new and "Milk 12.5 L 1 record" in new
