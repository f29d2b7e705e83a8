"""Long actions: decided at once, done in parts, and always finished."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounts.models import User
from records.db import transactions
from records.history import feed
from records.imports import source_import
from records.jobs import jobs
from records.ledger import handover_sheets, handovers, merges
from records.models import (
    Cursor,
    Delivery,
    Dispute,
    Endpoint,
    Event,
    Handover,
    HandoverLine,
    Job,
    Part,
    Record,
    Restoration,
    Source,
)
from records.outbox import deliveries
from records.reports import outstanding
from records.site import consistency, long_actions
from tests.helpers import (
    at_once,
    books,
    command,
    endpoint,
    failing,
    flag_lookalikes,
    form_in,
    on_own_connection,
    paused,
    statements,
    uploaded,
)

UNDER_WAY = "It goes on if you leave"


@pytest.fixture
def in_parts(monkeypatch):
    """Two items make a part, and a page leaves them all to the worker."""
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    for kind in long_actions.KINDS:
        monkeypatch.setitem(vars(kind), "size", 2)


def a_pass():
    return long_actions.carry_on(now=timezone.now() + jobs.ABANDONED * 2)


def work_it_off():
    while a_pass():
        pass
    assert not Job.objects.unfinished() and not Part.objects.exists()
    assert list(consistency.problems()) == []


def five(person):
    return [person.record(quantity=str(2**n)) for n in range(5)]


def merge(admin, code, into):
    page = admin.get(f"/ops/setup/sources/{Source.objects.get(code=code).id}/")
    return admin.send(form_in(page) | {"into": into})


def import_form(admin, rows):
    return form_in(admin.get(uploaded(admin, f"code,name,active\n{rows}".encode())), "version")


def test_a_long_signing_is_decided_at_once_and_no_transaction_writes_more_than_a_part(amina, olive, in_parts):
    five(amina)
    form = olive.handover(amina, "31")
    signed = olive.send(form)["Location"]
    assert (Handover.objects.get().expected, HandoverLine.objects.count()) == (31000, 0)
    written = []
    for _ in range(3):
        assert UNDER_WAY in olive.get(signed).text and UNDER_WAY in olive.get("/ops/totals/").text
        assert olive.send(form)["Location"] == signed
        assert list(consistency.problems()) == [] and outstanding.due() == []
        a_pass()
        written.append(HandoverLine.objects.count())
    assert written == [2, 4, 5]
    work_it_off()
    assert books(status="approved") == {"milk": (5, 31)}
    assert UNDER_WAY not in olive.get(signed).text and "It is done" in olive.get("/ops/under-way/").text


def test_a_page_finishes_what_it_can_wait_for(amina, olive, in_parts, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 60)
    five(amina)
    olive.send(olive.handover(amina, "31"))
    assert books(status="approved") == {"milk": (5, 31)} and not Job.objects.unfinished()


def test_nothing_is_signed_for_twice_while_a_handover_is_being_written(cast, amina, olive, in_parts):
    five(amina)
    rival = cast.oscar.handover(amina, "31")
    olive.send(olive.handover(amina, "31"))
    refused = cast.oscar.send(rival)
    assert refused.status_code == 412 and "still being written" in refused.text
    work_it_off()
    assert Handover.objects.count() == 1


def test_the_list_does_not_say_that_nothing_is_waiting_before_it_can_tell(amina, olive, in_parts):
    five(amina), amina.record(type="cash", quantity="20")
    olive.send(olive.handover(amina, "31"))
    page = olive.get("/ops/handovers/").text
    assert "still being written" in page and "Nothing is waiting" not in page
    work_it_off()
    page = olive.get("/ops/handovers/").text
    assert "Count and sign" in page and "still being written" not in page


def test_a_rival_who_signs_between_the_reading_and_the_decision_wins(cast, amina, olive, monkeypatch):
    amina.record()
    mine, theirs, read = (
        olive.handover(amina, "12.5"),
        cast.oscar.handover(amina, "12.5"),
        handover_sheets.sheet,
    )

    def overtaken(*arguments):
        sheet = read(*arguments)
        monkeypatch.undo()
        cast.oscar.send(theirs)
        return sheet

    monkeypatch.setattr(handover_sheets, "sheet", overtaken)
    assert olive.send(mine).status_code == 412
    assert Handover.objects.get().signed_by == cast.oscar.user


def test_what_changes_before_its_line_is_written_is_adjusted_on_the_next_sheet(amina, olive, ada, in_parts):
    corrected, voided, approved, moved, _ = five(amina)
    olive.send(olive.handover(amina, "31"))
    olive.send(olive.correction(corrected, quantity="1.5"))
    olive.send(olive.selection("void", voided))
    olive.send(olive.selection("approve", approved))
    olive.send(olive.correction(moved, type="cash"))
    merge(ada, "00417", "417")
    amina.record(quantity="100")
    work_it_off()
    assert books(status="approved") == {"milk": (2, 20)}
    due = {each.type.code: (each.count, each.expected / 1000) for each in outstanding.due()}
    assert due == {"milk": (4, 100 + 0.5 - 2 - 8), "cash": (1, 8)}
    assert olive.get(f"/ops/handovers/{Handover.objects.get().id}/").status_code == 200


def test_a_long_merge_leaves_a_record_that_was_corrected_away_and_follows_a_second_merge(
    amina, olive, ada, in_parts
):
    Source.objects.create(code="9", name="Last")
    *_, away = five(amina)
    merge(ada, "00417", "417")
    a_pass()
    assert Record.objects.filter(source__code="417").count() == 2
    away.refresh_from_db()
    olive.send(olive.correction(away, source="00418"))
    merge(ada, "417", "9")
    work_it_off()
    merges.move_stragglers(now=timezone.now())
    assert (books(source__code="9"), books(source__code="00418")) == ({"milk": (4, 15)}, {"milk": (1, 16)})


def test_a_long_import_undoes_no_edit_made_meanwhile(ada, in_parts):
    Source.objects.filter(code="00418").update(active=False)
    rows = "1,One,yes\n2,Two,yes\n3,Three,yes\n00417,Mary K,yes\n00418,José Njoroge,yes\n417,Hill Farm,yes"
    form, second = import_form(ada, rows), import_form(ada, "7,Seven,yes")
    ada.send(form)
    assert "still being written" in ada.send(second).text
    page = ada.get(f"/ops/setup/sources/{Source.objects.get(code='00417').id}/")
    ada.send(form_in(page) | {"area": "Kiambu"})
    merge(ada, "00418", "417")
    work_it_off()
    assert Source.objects.filter(code__in="1237").count() == 3
    assert Source.objects.values_list("name", "area").get(code="00417") == ("Mary K", "Kiambu")
    assert not Source.objects.get(code="00418").active


def test_an_import_that_was_cut_off_is_finished_by_the_next(ada, in_parts, tmp_path):
    ada.send(import_form(ada, "\n".join(f"{n},Farm {n},yes" for n in range(5))))
    a_pass()
    (tmp_path / "more.csv").write_text("code,name\n4,Farm 4\n5,Farm 5\n")
    assert "1 new, 0 changed, 1 unchanged" in command("import_sources", tmp_path / "more.csv")
    assert Source.objects.filter(name__startswith="Farm").count() == 6


def test_an_import_is_planned_again_if_the_sources_change_while_it_is_read(ada, tmp_path, monkeypatch):
    prepare = source_import._prepare

    def overtaken(*arguments):
        prepared = prepare(*arguments)
        monkeypatch.undo()
        Source.objects.create(code="1", name="One")
        return prepared

    monkeypatch.setattr(source_import, "_prepare", overtaken)
    (tmp_path / "one.csv").write_text("code,name\n1,One\n")
    assert "0 new, 0 changed, 1 unchanged" in command("import_sources", tmp_path / "one.csv")


def test_a_webhook_with_a_long_history_is_sent_again_and_removed_in_parts(amina, ada, in_parts):
    hook = endpoint()
    five(amina), feed.number(), deliveries.fan_out(now=timezone.now())
    Delivery.objects.update(state="failed")
    form = form_in(ada.get(f"/ops/setup/webhooks/{hook.id}/"), "version")
    ada.send(form | {"do": "resend failed"}), a_pass()
    assert Delivery.objects.filter(state="pending").count() == 2
    work_it_off()
    assert Delivery.objects.filter(state="pending").count() == 5
    ada.send(form | {"do": "remove"}), a_pass()
    assert (Delivery.objects.count(), Endpoint.objects.get().active) == (3, False)
    assert "has been removed" in ada.send(form | {"do": "on", "version": "off"}).text
    work_it_off()
    assert not Endpoint.objects.exists()


def test_adding_people_takes_no_more_statements_for_more_of_them(ada):
    def add(names):
        form = form_in(ada.get("/ops/setup/people/"), "people") | {"people": "\n".join(names)}
        return statements(lambda: ada.send(form))

    add(["first"])  # It makes the row that set-up changes lock.
    assert add(["one", "two"]) == add(f"person{n}" for n in range(40))
    assert User.objects.named("PERSON39").exists()


def test_a_restore_between_the_reading_and_the_decision_undoes_the_reading(amina, olive, monkeypatch):
    amina.record()
    form, read = olive.handover(amina, "12.5"), handover_sheets.sheet

    def restored(*arguments):
        Restoration.objects.create(lost_from=timezone.now(), lost_until=timezone.now())
        return read(*arguments)

    monkeypatch.setattr(handover_sheets, "sheet", restored)
    assert (olive.send(form).status_code, Handover.objects.count()) == (412, 0)


def test_a_part_that_fails_is_undone_whole_and_holds_up_no_other_job(
    amina, brian, olive, in_parts, monkeypatch
):
    five(amina), five(brian)
    olive.send(olive.handover(amina, "31")), olive.send(olive.handover(brian, "31"))

    def faulty(job, items):
        handovers.FILE.do(job, items)
        assert job.subject != str(amina.user.id)

    with monkeypatch.context() as patched:
        patched.setattr(long_actions, "KINDS", [replace(handovers.FILE, do=faulty)])
        while a_pass():
            pass
    assert set(Record.objects.filter(status="approved").values_list("collector", flat=True)) == {
        brian.user.id
    }
    assert "has met a fault" in olive.get("/ops/").text
    a_pass()
    assert "has met a fault" not in olive.get("/ops/").text
    work_it_off()
    assert books(status="approved") == {"milk": (10, 62)}


def test_a_signing_stands_if_the_database_fails_after_the_decision(amina, olive, in_parts, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 60)
    five(amina)
    form = olive.handover(amina, "31")
    with failing('INSERT INTO "records_handoverline"'):
        assert olive.send(form).status_code == 303
    work_it_off()
    assert books(status="approved") == {"milk": (5, 31)}


def test_workers_that_race_do_each_part_once(amina, olive, in_parts):
    five(amina)
    olive.send(olive.handover(amina, "31"))
    at_once(*[lambda: [a_pass() for _ in range(3)]] * 3)
    work_it_off()
    assert (Event.objects.filter(type="record.approved").count(), Job.objects.get().done) == (5, 5)


def test_the_worker_leaves_a_job_to_whoever_is_attending_it(amina, olive, in_parts):
    five(amina)
    olive.send(olive.handover(amina, "31"))
    long_actions.carry_on(now=Job.objects.get().attended_at + timedelta(seconds=1))
    assert Job.objects.get().done == 0


@pytest.mark.parametrize("action", ["sign", "merge", "import"])
def test_a_save_goes_through_while_a_long_action_reads(amina, ada, action, short_waits):
    amina.record()
    source = form_in(ada.get(f"/ops/setup/sources/{Source.objects.get(code='00417').id}/"))
    form, reading = {
        "sign": (ada.handover(amina, "12.5"), 'FROM "records_dispute"'),
        "merge": (source | {"into": "417"}, 'FROM "records_record"'),
        "import": (import_form(ada, "1,One,yes"), 'FROM "records_source"'),
    }[action]
    with paused(lambda: ada.send(form), at=reading) as running:
        amina.record(source="00418")
    assert running.result().status_code == 303 and Record.objects.count() == 2


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has one lock for every writer.")
def test_the_worker_leaves_the_write_lock_free_for_as_long_as_it_held_it(amina, monkeypatch, short_waits):
    clock, rests = iter([10, 10, 10.25]), []

    def rest(seconds):
        patch.undo()
        rests.append((seconds, on_own_connection(amina.record).quantity))

    with monkeypatch.context() as patch:
        fake = type("Time", (), {"monotonic": clock.__next__, "sleep": rest})
        patch.setattr(transactions, "time", fake)
        with feed.advancing("a job") as place:
            place.position = 7
    assert rests == [(0.25, 12500)] and Cursor.objects.get(job="a job").position == 7


def test_a_look_alike_stays_open_while_a_merge_has_moved_only_one_of_its_two(amina, ada, in_parts):
    for _ in range(4):
        amina.record()
    flags = set(flag_lookalikes().open())
    merge(ada, "00417", "417")
    a_pass()
    assert len(flags) == 3 and set(flag_lookalikes().open()) == flags
    work_it_off()
    assert set(flag_lookalikes()) == flags == set(Dispute.objects.open().filter(source__code="417"))
