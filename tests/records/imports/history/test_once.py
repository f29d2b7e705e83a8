"""Whatever is imported, in whatever order and however often, each collection is recorded once."""

import json
import random
from collections import Counter
from functools import partial
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command

from accounts.models import User
from records.db import locks
from records.imports.history import runs, voids
from records.jobs import jobs
from records.models import Dispute, Import, Job, Record, Type
from records.reports import outstanding
from tests.helpers import (
    HISTORY,
    at_once,
    books,
    command,
    flag_lookalikes,
    form_in,
    history_form,
    imported,
    uploaded,
)
from tests.records.jobs.test_jobs import a_pass, merge, work_it_off

KEEP = ["--repeats", "keep"]
WITH_SLIP = "collector,source,quantity,collected_at,reference"


def void(admin, made, **values):
    return admin.send(
        form_in(admin.get(f"/ops/setup/history/{made.id}/")) | {"reason": "wrong file"} | values
    )


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_slices_of_a_sheet_in_any_order_end_with_its_totals(bring, seed, monkeypatch):
    monkeypatch.setattr(runs, "BATCH", 7)
    luck = random.Random(seed)
    visits = {
        (
            luck.choice(["amina", "brian", "zed"]),
            luck.choice(["00417", "00418"]),
            f"2015-03-{luck.randint(10, 19)} {luck.randint(6, 8)}:30",
        )
        for _ in range(40)
    }
    # Rows with one collector, source and time stay together: apart, one would be an edit of the other.
    sheet = [
        [(*visit, luck.randint(1, 3)) for _ in range(luck.choice([1, 1, 2, 3]))] for visit in sorted(visits)
    ]
    cuts = [0, *sorted(luck.sample(range(1, len(sheet)), 3)), len(sheet)]
    slices = [sheet[max(0, start - luck.randrange(9)) : end] for start, end in pairwise(cuts)]
    for part in luck.sample(slices * 2, len(slices) * 2):
        lines = [f"{who},{source},{n},{when}" for rows in part for who, source, when, n in rows]
        bring(*luck.sample(lines, len(lines)), options=[*KEEP, "--add-collectors"])
    found = Record.objects.values_list("collector__username", "source__code", "quantity")
    assert Counter(found) == Counter((who, source, 1000 * n) for rows in sheet for who, source, _, n in rows)
    assert not Dispute.objects.exists()


def test_an_import_that_is_cut_off_is_finished_by_running_it_again(bring, monkeypatch):
    lines, send = [f"zed{n % 2},417,{n % 3},2015-03-30" for n in range(12)], runs._send
    monkeypatch.setattr(runs, "BATCH", 5)

    def cut_off(made, items):
        send(made, items)
        raise KeyboardInterrupt

    for expected in (5, 10, 12):
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(runs, "_send", cut_off)
            bring(*lines, options=[*KEEP, "--add-collectors"])
        assert Record.objects.count() == expected
    bring(*lines, options=[*KEEP, "--add-collectors"])
    assert [each[1:] for each in Import.objects.get().sums] == [[12, 12000]] and not Dispute.objects.exists()


def test_racing_imports_record_each_row_once(bring):
    lines = [f"zed{n % 3},417,{n % 2},2015-03-{10 + n % 5}" for n in range(60)]
    at_once(*[partial(bring, *lines, options=[*KEEP, "--add-collectors"])] * 3)
    assert (books(), Dispute.objects.count()) == ({"milk": (60, 30)}, 0)
    assert (
        list(User.objects.filter(username__startswith="zed").values_list("is_active", flat=True))
        == [False] * 3
    )


def test_a_repeat_is_skipped_or_kept_as_asked(bring):
    bring(*["amina,417,5,2015-03-30"] * 3, options=["--repeats", "skip"])
    assert books() == {"milk": (1, 5)}
    bring(*["amina,417,5,2015-03-30"] * 3, options=KEEP)
    assert books() == {"milk": (3, 15)}


@pytest.mark.parametrize(
    ("decision", "total"), [("correct", (2, 13)), ("record", (3, 18)), ("discard", (2, 12))]
)
def test_an_edited_row_is_one_conflict_for_the_office_however_it_is_decided(
    bring, amina, olive, decision, total
):
    first, edited = (
        ["amina,417,5,2015-03-30", "amina,417,7,2015-03-30"],
        ["amina,417,6,2015-03-30", "amina,417,7,2015-03-30"],
    )
    bring(*first)
    assert "It has 6\u00a0L, and the record" in bring(*edited)
    assert "2 known" in bring(*edited) and books() == {"milk": (2, 12)}
    conflict = Dispute.objects.get(kind="conflict", record__quantity=5000)
    assert not amina.get(conflict.get_absolute_url()).context["can_answer"]
    olive.decide(conflict, decision)
    assert "2 known" in bring(*edited) and "2 known" in bring(*first)
    assert (books(), Dispute.objects.count(), outstanding.due()) == ({"milk": total}, 1, [])


def test_a_row_is_known_whatever_the_office_has_done_to_its_record(bring, olive, ada):
    lines = [f"amina,00417,{n},2015-03-0{n}" for n in (1, 2, 3)]
    bring(*lines)
    corrected, voided, _ = Record.objects.order_by("collected_at")
    olive.send(olive.correction(corrected, quantity="9", source="00418", collected_at="2016-01-01T10:00"))
    olive.send(olive.selection("void", voided))
    merge(ada, "00417", "417")
    assert "0 new, 3 known" in bring(*lines) and "0 new, 1 known" in bring("amina,417,3,2015-03-03")
    assert books() == {"milk": (2, 12)}


def test_a_row_is_known_with_its_seconds_or_its_time_cut_off_or_a_column_left_out(bring):
    bring("amina,417,5,2015-03-30 09:40:08,first", headings="collector,source,quantity,date,note")
    for when in ("2015-03-30 09:40:08", "2015-03-30 09:40", "2015-03-30"):
        assert "1 known" in bring(f"amina,417,5,{when}")
    assert "1 edited" in bring("amina,417,6,2015-03-30 09:40")
    assert "1 new" in bring("amina,417,5,2015-03-30 09:40:09")


def test_our_own_exports_add_nothing_even_after_a_correction(bring, amina, olive):
    moved, *_ = (amina.record(note="a, b") for _ in range(3))
    amina.record(reference="007", quantity="1250", source="417")
    files = [command("export_records").encode()]
    files += [
        b"".join(olive.get(f"/ops/records/?export={kind}").streaming_content) for kind in ("csv", "xlsx")
    ]
    olive.send(olive.correction(moved, source="00418", collected_at="2020-01-01T10:00"))
    for file in files:
        assert "0 new, 4 known, 0 edited, 0 repeated" in bring(file, type="")
    assert "3 known, 1 edited" in bring(files[0].replace(b",1250,", b",1251,"), type="")


def test_a_sheet_that_was_kept_beside_the_phones_doubles_nothing(bring, amina):
    amina.record(quantity="5", collected_at="2024-03-30T07:12:31")
    amina.record(quantity="8", collected_at="2024-03-31T07:12:31")
    said = bring(*(f"amina,00417,{row}" for row in ("5,2024-03-30", "4,2024-03-30", "9,2024-03-31")))
    assert "1 new, 1 known, 1 edited" in said and books() == {"milk": (3, 17)}


def test_an_edit_that_leaves_the_quantity_names_the_columns_that_differ(bring):
    command("add_field", "milk", "can", "--name", "Can", "--kind", "text")
    bring("amina,417,5,2015-03-30")
    said = bring("amina,417,5,2015-03-30,late,C7", headings="collector,source,quantity,date,note,can")
    assert " in: note, can." in said


@pytest.mark.parametrize(("repeats", "hinted"), [("", True), ("skip", True), ("keep", False)])
def test_the_totals_say_when_they_leave_out_repeats(ada, repeats, hinted):
    file = uploaded(ada, HISTORY + HISTORY.splitlines()[-1], "old.csv", to="history")
    assert ("leave out the repeated rows" in ada.get(file, data={"repeats": repeats}).text) == hinted


def test_a_row_whose_slip_is_on_another_record_is_held_once(bring, amina):
    amina.record(reference="R7")
    for said in ("1 edited", "1 known"):
        assert said in bring("amina,417,5,2015-03-30,r7", headings=WITH_SLIP)
    assert (Dispute.objects.get().kind, Record.objects.count()) == ("reference", 1)


def test_the_same_rows_in_another_zone_are_refused(bring, settings):
    bring("amina,417,5,2015-03-30 09:40")
    Import.objects.update(zone="Africa/Nairobi")
    settings.TIME_ZONE = "Africa/Lagos"
    with pytest.raises(CommandError, match="zone was Africa/Nairobi"):
        bring("amina,417,5,2015-03-30 09:40")


def test_imported_records_are_marked_due_in_no_handover_and_alike_only_to_others(bring, amina, olive):
    bring(*["amina,00417,12.5,2015-03-30 09:40"] * 6, options=KEEP)
    record = Record.objects.first()
    olive.send(olive.correction(record, note="checked"))
    flag_lookalikes()
    assert (outstanding.due(), Dispute.objects.count(), record.events.get(version=1).actor) == ([], 0, None)
    assert olive.api("GET", f"records/{record.id}").json()["imported"]
    assert "Imported from" in olive.get(f"/ops/records/{record.id}/").text
    amina.record(collected_at="2015-03-30T09:41")
    flag_lookalikes()
    assert Dispute.objects.get().kind == "lookalike"


def test_an_import_is_voided_whole_and_its_rows_can_then_come_in_again(bring, ada, amina):
    bring("amina,417,5,2015-03-30")
    lines = ["amina,417,6,2015-03-30", "amina,417,1,2015-04-01", "amina,417,2,2015-04-02"]
    bring(*lines)
    made = Import.objects.last()
    assert void(ada, made, live="9").status_code == 412 and void(ada, made, reason="").status_code == 422
    void(ada, made)
    assert (books(), Dispute.objects.get().decision) == ({"milk": (1, 5)}, "discard")
    assert "2 new" in bring(*lines[1:2], "amina,417,3,2015-04-02") and "0 new" in bring(*lines[1:2])
    assert books() == {"milk": (3, 9)}


def test_nobody_voids_an_import_of_their_own_records(bring, ada):
    bring("ada,417,5,2015-03-30")
    assert (void(ada, Import.objects.get()).status_code, books()) == (422, {"milk": (1, 5)})


def test_too_many_edits_are_refused_before_they_fill_a_collectors_room(bring, monkeypatch):
    monkeypatch.setattr("records.imports.history.previews.MOST_HELD", 1)
    bring("amina,417,1,2015-03-01", "amina,417,1,2015-03-02")
    with pytest.raises(CommandError, match="2 entries of amina under review"):
        bring("amina,417,2,2015-03-01", "amina,417,2,2015-03-02")


def test_in_the_console_the_worker_finishes_it_and_a_part_may_be_done_twice(ada, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    monkeypatch.setitem(vars(runs.WRITE), "size", 1)
    form, other_tab = history_form(ada), history_form(ada)
    ada.send(form)
    assert "still being written" in ada.send(other_tab).text
    job = Job.objects.get()
    runs.WRITE.do(job, json.loads(job.parts.first().items))  # As if killed before it was noted.
    a_pass()
    assert "Not finished" in ada.get("/ops/setup/history/").text and books() == {"milk": (1, 5)}
    work_it_off()
    assert "11\u00a0L" in ada.get("/ops/setup/history/").text and books() == {"milk": (2, 11)}
    assert Record.objects.first().events.get().actor == ada.user
    assert ada.send(other_tab).status_code == 422
    assert "here already" in ada.get(uploaded(ada, HISTORY, to="history")).text


def test_a_preview_that_is_out_of_date_imports_nothing(ada, brian):
    form = history_form(ada)
    brian.record(source="417", quantity="5", collected_at="2015-03-30T08:00")
    assert "Check the preview again" in ada.send(form).text and Record.objects.count() == 1
    assert len(ada.get(f"/ops/records/?imported={imported(ada).id}").context["page"].rows) == 2


def test_a_collector_who_was_renamed_is_not_added_again_with_all_their_rows(bring, ada):
    lines, add = [f"truck1,417,5,2015-03-0{day}" for day in (1, 2, 3, 4)], ["--add-collectors"]
    bring(*lines[:3], options=add)
    User.objects.filter(username="truck1").update(username="zed", folded_username="zed")
    with pytest.raises(CommandError, match=r"truck1, such as row ., were imported before for zed"):
        bring(*lines, options=add)
    assert "4 new, 1 known" in bring(*lines, "zed,417,5,2015-03-01", options=[*add, "--preview"])
    void(ada, Import.objects.get())
    assert "4 new" in bring(*lines, options=add)


def test_nothing_is_judged_against_an_import_that_is_half_written_or_half_voided(bring, ada, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    for kind in (runs.WRITE, voids.VOID):
        monkeypatch.setitem(vars(kind), "size", 1)
    for start in (lambda: ada.send(history_form(ada)), lambda: void(ada, Import.objects.get())):
        start()
        with pytest.raises(CommandError, match="still being written or voided"):
            bring(HISTORY)
        work_it_off()
    assert "2 new" in bring(HISTORY)


def test_a_row_that_gains_a_time_and_another_quantity_is_an_edit(bring):
    bring("amina,417,5,2015-03-30")
    assert "1 edited" in bring("amina,417,6,2015-03-30 09:40") and books() == {"milk": (1, 5)}


def test_a_row_stands_for_the_live_one_of_two_twins(bring, amina, olive):
    first, _ = (amina.record(quantity="5", collected_at=f"2024-03-30T07:1{n}") for n in (1, 2))
    olive.send(olive.selection("void", first))
    assert "1 new, 1 known" in bring("amina,00417,5,2024-03-30", "amina,00417,7,2024-03-30")


def test_two_copies_of_a_sheet_that_race_are_one_though_one_lost_its_seconds(bring):
    copies = ([f"amina,417,5,2015-03-{day} 09:40{end}" for day in range(10, 30)] for end in (":08", ""))
    at_once(*(partial(bring, *lines) for lines in copies))
    assert books() == {"milk": (20, 100)}


def test_a_void_row_of_our_own_export_does_not_come_to_life(bring, ada, olive):
    bring("amina,417,5,2015-03-30")
    void(ada, Import.objects.get())
    file = b"".join(olive.get("/ops/records/?status=void&export=csv").streaming_content)
    assert "Row 2, skipped: It was exported as void" in bring(file, type="") and books() == {}


def test_the_console_neither_imports_nor_voids_while_a_command_is_writing(ada, monkeypatch):
    monkeypatch.setattr(runs, "PATIENCE", 0)
    made = imported(ada)
    form = history_form(ada)
    with locks.exclusive(runs.TURN):
        assert "still being written" in ada.send(form).text and "still being written" in void(ada, made).text
    assert books() == {"milk": (2, 11)}
    assert ada.send(form).status_code == 303 and books() == {"milk": (4, 22)}


def test_voiding_an_import_discards_a_later_files_edit_of_it(bring, ada):
    bring("amina,417,5,2015-03-30")
    bring("amina,417,6,2015-03-30")
    void(ada, Import.objects.first())
    assert "1 new" in bring("amina,417,6,2015-03-30")
    assert (books(), Dispute.objects.open().count()) == ({"milk": (1, 6)}, 0)


def test_an_import_that_can_never_finish_says_so_and_can_be_voided(ada, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    ada.send(history_form(ada, HISTORY.replace(b",6,", b",6.5,")))
    Type.objects.update(decimals=0)
    a_pass()
    assert "has met a fault" in ada.get("/ops/setup/history/").text
    void(ada, Import.objects.get())
    work_it_off()
    assert books() == {} and ada.send(history_form(ada)).status_code == 303


@pytest.mark.parametrize(("repeats", "left_out"), [("skip", True), ("keep", False)])
def test_the_command_says_when_its_totals_leave_out_repeats(cast, tmp_path, capsys, repeats, left_out):
    file = tmp_path / "sheet.csv"
    file.write_text("collector,source,quantity,collected_at\n" + "amina,417,5,2015-03-30\n" * 2)
    call_command("import_records", str(file), "--type", "milk", "--repeats", repeats)
    out, err = capsys.readouterr()
    assert ("leave out the repeated rows" in err) == left_out and "leave out" not in out
