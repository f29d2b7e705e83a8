"""Saves that wait for SQLite together are stored together, and each is answered as if it had come alone."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import OperationalError, connection

from records.db import group_commit, transactions
from records.guard.answers import First, Repeat, Unconfirmed
from records.models import Record, Token
from tests.helpers import books, entry, on_own_connection
from tools.site import eventually

pytestmark = pytest.mark.skipif(
    connection.vendor != "sqlite", reason="PostgreSQL's writers do not take turns"
)


def together(*calls):
    """Their answers, when all are waiting before the first gets its turn."""
    with ThreadPoolExecutor(len(calls)) as pool:
        with transactions.sqlite_turn():
            running = [pool.submit(on_own_connection, call) for call in calls]
            eventually(lambda: len(group_commit._waiting) == len(calls), pause=0.005)
        return [each.result() for each in running]


@pytest.fixture
def groups(monkeypatch):
    """The size of each that was tried."""
    sizes, insert = [], group_commit._insert
    monkeypatch.setattr(group_commit, "_insert", lambda group: sizes.append(len(group)) or insert(group))
    return sizes


def test_they_share_one_transaction_and_each_gets_its_own_record(amina, brian, groups):
    people = [amina, brian, amina, brian]
    answers = together(*(partial(who.submit, f"k{n}", quantity=str(n)) for n, who in enumerate(people)))
    assert groups == [4]
    stored = [Record.objects.get(id=answer.outcome.record_id) for answer in answers]
    assert [(record.collector, record.quantity) for record in stored] == [
        (who.user, n * 1000) for n, who in enumerate(people)
    ]
    assert all(isinstance(answer, First) for answer in answers)


def test_of_two_with_one_key_only_one_is_first(amina):
    answers = together(*(partial(amina.submit, key) for key in ("same", "same", "other", "other")))
    assert sorted(type(answer).__name__ for answer in answers) == ["First", "First", "Repeat", "Repeat"]
    assert books() == {"milk": (2, 25)}


def test_one_whose_slip_is_in_use_does_not_fail_the_others(amina):
    holder = amina.submit(reference="7").outcome.record_id
    answers = together(*(partial(amina.submit, reference=slip) for slip in ("8", "7", "", "9")))
    assert [answer.outcome.record_id == holder for answer in answers] == [False, True, False, False]
    assert books() == {"milk": (4, 50)}


def test_none_is_told_that_it_is_stored_if_the_commit_fails(amina, monkeypatch):
    def fail(self):
        raise OperationalError("failed by the test")

    sends = [partial(amina.submit, key) for key in "abc"]
    with monkeypatch.context() as broken:
        broken.setattr("django.db.backends.sqlite3.base.DatabaseWrapper._commit", fail)
        assert [type(answer) for answer in together(*sends)] == [Unconfirmed] * 3
    assert not Token.objects.exists() and not group_commit._waiting
    assert [type(send()) for send in sends * 2] == [First] * 3 + [Repeat] * 3


def test_batches_of_any_length_share_a_few_statements(amina):
    inserts = set()

    def note(execute, statement, *rest):
        if statement.startswith("INSERT") and "records_record" in statement.partition("(")[0]:
            inserts.add(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(note):
        for length in range(1, 21):
            amina.sync(*(entry({"quantity": "1"}) for _ in range(length)))
    assert books() == {"milk": (210, 210)} and 0 < len(inserts) < 10
