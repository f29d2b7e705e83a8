from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from records.models import Type
from tests.helpers import at_once, books, flag_lookalikes, paused


def at(person, time, **values):
    return person.record(collected_at=f"2025-03-30T{time}", **values)


def pairs():
    return {(flag.record, flag.twin) for flag in flag_lookalikes()}


@pytest.mark.parametrize(
    ("first", "second", "flagged"),
    [
        ({}, {"time": "10:10"}, True),
        ({}, {"time": "09:50"}, True),
        ({}, {"time": "10:00"}, True),
        ({}, {"time": "10:10:01"}, False),
        ({}, {"time": "10:01", "quantity": "12.51"}, False),
        ({}, {"time": "10:01", "source": "417"}, False),
        ({}, {"time": "10:01", "type": "gold"}, False),
        ({"quantity": "0"}, {"time": "10:01", "quantity": "0"}, False),
    ],
)
def test_what_counts_as_alike(amina, brian, first, second, flagged):
    at(amina, "10:00", **first)
    flag_lookalikes()
    at(brian, **second)
    assert len(pairs()) == flagged
    assert sum(count for count, _ in books().values()) == 2


@pytest.mark.parametrize(("minutes", "flagged"), [(0, 0), (29, 0), (30, 1)])
def test_the_window_is_set_for_each_type(amina, minutes, flagged):
    Type.objects.filter(code="milk").update(lookalike_minutes=minutes)
    at(amina, "10:00"), at(amina, "10:30")
    assert len(pairs()) == flagged


@pytest.mark.parametrize("order", ["012", "210", "102", "201"])
def test_each_is_flagged_against_its_nearest_earlier_twin_in_whatever_order_they_come(amina, order):
    made = {}
    for n in map(int, order):
        made[n] = at(amina, f"10:{7 * n:02}")
        flag_lookalikes()
    assert pairs() == {(made[1], made[0]), (made[2], made[1])}


def test_a_pair_judged_real_is_not_raised_again(amina, olive):
    first, second = at(amina, "10:00"), at(amina, "10:05")
    olive.decide(flag_lookalikes().get(), "both-real")
    olive.send(olive.correction(first, collected_at="2025-03-30T10:07"))
    olive.send(olive.correction(second, note="checked"))
    assert [flag.state for flag in flag_lookalikes()] == ["decided"]


def test_a_newcomer_is_flagged_when_its_later_twin_has_been_already(amina, olive):
    first, second = at(amina, "10:04"), at(amina, "10:05")
    olive.decide(flag_lookalikes().get(), "void-twin")
    newcomer = at(amina, "10:00")
    assert pairs() == {(second, first), (newcomer, second)}


def test_a_correction_can_make_a_twin_and_a_void_record_is_none(amina, olive):
    olive.send(olive.selection("void", at(amina, "10:01")))
    first, second = at(amina, "10:00"), at(amina, "10:05", quantity="1")
    assert pairs() == set()
    olive.send(olive.correction(second, quantity="12.5"))
    assert pairs() == {(second, first)}


def test_twins_committed_at_once_are_flagged_once_by_two_workers(amina, brian):
    at_once(amina.submit, brian.submit)
    at_once(flag_lookalikes, flag_lookalikes)
    assert len(pairs()) == 1


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_a_twin_that_commits_late_is_not_missed(amina, brian):
    with paused(partial(amina.submit)):
        brian.submit()
        assert pairs() == set()
    assert len(pairs()) == 1


def test_a_receipt_mentions_only_a_twin_of_ones_own(amina, brian):
    first, second, theirs = at(amina, "10:00"), at(amina, "10:01"), at(brian, "10:02")
    flag_lookalikes()
    assert second.receipt in amina.get(first.get_absolute_url()).text
    assert first.receipt in amina.get(second.get_absolute_url()).text
    assert "just like" not in brian.get(theirs.get_absolute_url()).text


def test_the_work_is_done_in_sets(amina):
    def queries_for(records):
        for _ in range(records):
            amina.submit()
        with CaptureQueriesContext(connection) as queries:
            flag_lookalikes()
        return len(queries)

    queries_for(2)
    assert queries_for(2) == queries_for(20)  # On SQLite, Django splits an insert at 999 values.
    assert len(pairs()) == 23
