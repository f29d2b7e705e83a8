"""Batches, the plan's purity, and what the guard calls a crash."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import Error, connection

from records.catalog import lookup
from records.guard.answers import Conflict, First, Invalid, Repeat
from records.ledger import plans
from records.models import Dispute, Record, Token
from records.values import keys
from records.values.content import Content
from tests.helpers import MILK, books, entry, form_in, on_own_connection, paused, statements
from tools.site import eventually


def test_a_batch_answers_each_as_if_it_had_come_alone(amina):
    earlier = amina.record(key="earlier", reference="1")
    answers = amina.submit_all(
        ("z", {"reference": "2"}),
        ("z", {"reference": "2"}),
        ("z", {"quantity": "3"}),
        ("z", {"quantity": "3"}),
        ("retyped", {"reference": "2"}),
        ("reused", {"reference": "2", "quantity": "4"}),
        ("earlier", {"reference": "1"}),
        ("old slip", {"reference": "1"}),
        ("wrong", {"quantity": "lots"}),
        ("wrong", {"quantity": "5"}),
    )
    kinds = [First, Repeat, Conflict, Conflict, First, First, Repeat, First, Invalid, First]
    assert list(map(type, answers)) == kinds
    made = Record.objects.get(key="z")
    assert [answers[n].outcome.record_id for n in (0, 1, 4, 6, 7)] == [made.id] * 3 + [earlier.id] * 2
    assert sorted(Dispute.objects.values_list("key", "kind", "record")) == [
        ("reused", "reference", made.id),
        ("z", "conflict", made.id),
    ]
    assert books() == {"milk": (3, 30)}


def test_a_batch_stores_held_and_accepted_entries_in_as_many_statements_at_any_size(amina):
    def mixed(count):
        amina.sync(*(entry({"source": source}) for source in ["00417", "gone"] * count), phone=None)

    mixed(1)
    assert statements(partial(mixed, 1)) == statements(partial(mixed, 25))
    assert (books(), Dispute.objects.count()) == ({"milk": (27, 337.5)}, 27)
    assert Token.objects.exclude(dispute=None).count() == 27


def test_a_plan_asks_the_database_nothing(amina):
    holder = Record.objects.in_full().get(id=amina.record(reference="7").id)
    for values in (
        {},
        {"unlisted": "yes"},
        {"reference": "7", "note": "new"},
        {"reference": "7", "quantity": "1"},
    ):
        content = Content.of(MILK | values)
        submission, known = (
            plans.Submission(amina.arrival(), content.fingerprint(), content),
            lookup.known([content]),
        )
        assert (
            statements(partial(plans.first, submission, known, holder if content["reference"] else None)) == 0
        )
        assert statements(partial(plans.conflict, submission, known, holder.id)) == 0


@pytest.mark.skipif(connection.vendor == "sqlite", reason="its writers take turns")
@pytest.mark.parametrize("shared", ["keys", "slips"])
def test_batches_that_share_keys_or_slips_in_opposite_order_do_not_deadlock(amina, shared):
    def sent(name):
        return (name, {}) if shared == "keys" else (keys.new(), {"reference": name})

    def waiting():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT count(*) FROM pg_stat_activity "
                "WHERE wait_event_type = 'Lock' AND datname = current_database()"
            )
            return cursor.fetchone()[0]

    # Both are stopped at the middle one. Taken as sent, each would hold by then the other's last.
    with ThreadPoolExecutor() as pool:
        with paused(partial(amina.submit_all, sent("m"))):
            batches = [partial(amina.submit_all, *map(sent, order)) for order in ("amz", "zma")]
            running = [pool.submit(on_own_connection, batch) for batch in batches]
            eventually(lambda: waiting() == 2, 4)
        answers = [type(answer) for each in running for answer in each.result()]
    assert (answers.count(First), answers.count(Repeat)) == ((2, 4) if shared == "keys" else (6, 0))
    assert books() == {"milk": (3, 37.5)}


def test_what_is_not_valid_waits_for_a_rival_before_it_is_told_that_the_key_is_free(amina):
    with paused(partial(amina.submit, "k")) as first:
        threading.Timer(0.3, first.resume).start()
        assert isinstance(amina.submit("k", quantity="lots"), Conflict)


def test_a_fault_in_a_statement_is_a_crash_with_its_traceback_and_the_form_comes_back(amina, caplog):
    form, _ = amina.form(note="kept"), amina.secret
    amina.client.raise_request_exception = False

    def mistaken(execute, sql, *rest):
        return execute(sql.replace('"records_event"', '"no_such_table"'), *rest)

    with connection.execute_wrapper(mistaken):
        page, queued = amina.send(form), amina.sync(entry())
        with pytest.raises(Error, match="no_such_table"):
            amina.api("POST", "records", MILK, "k")
    assert (page.status_code, queued.json()["entries"][0]["retry"], books()) == (500, "server", {})
    assert sum("no_such_table" in str(line.exc_info) for line in caplog.records) == 3
    amina.send(form_in(page))
    assert books(note="kept") == {"milk": (1, 12.5)}


def test_a_full_batch_whose_slips_are_all_in_use_takes_as_many_statements_as_a_short_one(amina):
    def slips(count):
        return [(keys.new(), {"reference": f"s{n}"}) for n in range(count)]

    amina.submit_all(*slips(50))
    assert statements(partial(amina.submit_all, *slips(2))) == statements(
        partial(amina.submit_all, *slips(50))
    )
    assert (books(), Token.objects.exclude(record=None).count()) == ({"milk": (50, 625)}, 102)
