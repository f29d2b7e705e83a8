"""Long files, and crowded days."""

import multiprocessing
import os
import signal
import time
from collections import Counter
from multiprocessing.connection import wait

import pytest
from django.core.management import CommandError

from records.db import lanes
from records.guard.answers import Invalid
from records.imports.history import runs, visits
from records.models import Dispute, Import, Record
from tests.records.imports.history.test_once import KEEP, WITH_SLIP, void

# Five rows share each collector, source and day, so their keys are one family.
LINES = [f"amina,417,{n % 3},2015-03-{10 + n // 5}" for n in range(40)]


@pytest.fixture
def in_lanes(monkeypatch):
    monkeypatch.setattr(runs, "BATCH", 2)
    monkeypatch.setattr(runs, "SHARE", 3)


def quantities():
    return Counter(Record.objects.values_list("quantity", flat=True))


def test_a_long_file_is_written_by_other_processes_and_each_row_once(bring, in_lanes, monkeypatch, tmp_path):
    send = runs._send

    def traced(made, items):
        (tmp_path / f"writer{os.getpid()}").touch()
        send(made, items)

    monkeypatch.setattr(runs, "_send", traced)
    assert "40 new" in bring(*LINES, options=KEEP)
    assert "0 new, 40 known" in bring(*LINES, options=KEEP)
    writers = {path.name for path in tmp_path.glob("writer*")}
    assert writers and f"writer{os.getpid()}" not in writers
    assert quantities() == {0: 14, 1000: 13, 2000: 13} and Import.objects.get().finished_at


def refuse():
    raise Invalid({"source": "It is gone."})


@pytest.mark.parametrize(("fail", "said"), [(refuse, "It is gone"), (lambda: os._exit(9), "was killed")])
def test_when_a_lane_fails_the_command_says_so_and_can_be_run_again(bring, in_lanes, monkeypatch, fail, said):
    send = runs._send

    def failing(made, items):
        if "-150311-" in items[0][1] and items[0][1].endswith("-2"):
            fail()
        send(made, items)

    with monkeypatch.context() as patch, pytest.raises(CommandError, match=said):
        patch.setattr(runs, "_send", failing)
        bring(*LINES, options=KEEP)
    assert 0 < Record.objects.count() < 40 and not Import.objects.get().finished_at
    bring(*LINES, options=KEEP)
    assert quantities() == {0: 14, 1000: 13, 2000: 13} and not Dispute.objects.exists()


def test_no_family_is_divided_between_lanes(in_lanes):
    items = [["who", f"import-{family}-{n}"] for family in "ab" for n in range(4)]
    assert list(runs._whole_families(items)) == [items[:4], items[4:]]


@pytest.mark.parametrize("timed", [True, False])
def test_a_row_of_a_crowded_source_meets_only_a_few_records(bring, monkeypatch, timed):
    def sheet(numbers, time):
        return [f"amina,417,5,2015-03-30 {time(n)},s{n}" for n in numbers]

    bring(*sheet(range(200), lambda n: f"{6 + n // 60}:{n % 60:02}:30"), headings=WITH_SLIP)
    monkeypatch.setattr(visits, "MOST_LOOKS", 600)
    again = sheet(range(300), lambda n: f"{6 + n // 60}:{n % 60:02}" if timed else "")
    assert "100 new, 200 known" in bring(*again, headings=WITH_SLIP)
    assert Record.objects.count() == 300


def test_rows_that_only_their_notes_tell_apart_are_refused_past_a_bound(bring, monkeypatch):
    headings = "collector,source,quantity,collected_at,note"
    bring(*(f"amina,417,5,2015-03-30,first {n}" for n in range(30)), headings=headings)
    monkeypatch.setattr(visits, "MOST_LOOKS", 600)
    with pytest.raises(CommandError, match="too many records"):
        bring(*(f"amina,417,5,2015-03-30,second {n}" for n in range(30)), headings=headings)
    assert Record.objects.count() == 30 and not Dispute.objects.exists()


def test_an_imports_page_counts_every_edit_that_voiding_discards(bring, ada):
    bring("amina,417,5,2015-03-30", "amina,417,5,2015-03-31")
    bring("amina,417,6,2015-03-30", "amina,417,6,2015-03-31")
    first, later = Import.objects.order_by("id")

    def said(made):
        return " ".join(ada.get(f"/ops/setup/history/{made.id}/").content.decode().split())

    assert "edits of its records that are undecided, and will be discarded: 2" in said(first)
    assert "own edited rows that are undecided, and will be discarded: 2" in said(later)
    assert "own edited rows" not in said(first) and "edits of its records" not in said(later)
    void(ada, first)
    assert not Dispute.objects.open().exists() and "will be discarded" not in said(later)


def test_a_note_with_spaces_inside_its_wrapping_is_known_the_second_time(bring):
    line, headings = 'amina,417,5,2015-03-30,"="" late """', "collector,source,quantity,collected_at,note"
    bring(line, headings=headings)
    assert "1 known" in bring(line, headings=headings)
    assert Record.objects.get().note == "late"


def press_ctrl_c_twice(_task):
    for _press in range(2):
        time.sleep(0.5)
        os.kill(os.getppid(), signal.SIGINT)
    time.sleep(10)


def test_no_lane_outlives_the_imports_turn_after_a_second_ctrl_c(transactional_db):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(lanes.each(press_ctrl_c_twice, [1]))
    finally:
        signal.signal(signal.SIGINT, before)
    assert all(wait([lane.sentinel], timeout=0) for lane in multiprocessing.active_children())
