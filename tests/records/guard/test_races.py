"""Arrivals that overlap, each on a database connection of its own."""

import json
import threading
import uuid
from functools import partial

import pytest
from django.db.transaction import atomic

from records.guard.answers import First
from records.ledger import submissions
from records.models import Dispute, Record
from records.values import keys
from tests.helpers import answer, at_once, books, form_in, paused


def eight_copies(person, **client):
    form = person.form()
    return at_once(*(partial(person.in_another_tab(**client).send, form) for _ in range(8)))


def without_the_token(monkeypatch):
    def store_regardless(plans):
        with atomic():
            for row in (row for plan in plans for row in plan.rows):
                row.save(force_insert=True)
        return {plan.claim: First(plan.outcome) for plan in plans}

    monkeypatch.setattr(submissions, "spend", store_regardless)


def test_concurrent_duplicates_make_one_record_and_get_one_answer(amina):
    replies = eight_copies(amina)
    assert {answer(reply) for reply in replies} == {(303, Record.objects.get().get_absolute_url())}
    assert books() == {"milk": (1, 12.5)}


def test_control_without_the_guard_the_duplicates_appear(amina, monkeypatch):
    without_the_token(monkeypatch)
    monkeypatch.setattr(keys, "record_id", lambda collector, key: uuid.uuid4())
    eight_copies(amina)
    assert Record.objects.count() == 8


def test_without_the_token_the_records_id_is_a_second_defence(amina, monkeypatch):
    without_the_token(monkeypatch)
    eight_copies(amina, raise_request_exception=False)
    assert Record.objects.count() == 1


def test_a_callers_own_key_has_one_first_arrival(amina):
    answers = at_once(*[partial(amina.submit, "order-1")] * 8)
    assert sum(isinstance(each, First) for each in answers) == 1
    assert len({each.outcome for each in answers}) == 1
    assert books() == {"milk": (1, 12.5)}


def test_concurrent_different_contents_are_all_kept(amina):
    at_once(*(partial(amina.submit, "k", quantity=str(n % 4)) for n in range(8)))
    held = [int(json.loads(dispute.submitted)["quantity"]) for dispute in Dispute.objects.all()]
    assert sorted([*held, books()["milk"][1]]) == [0, 1, 2, 3]


def test_one_slip_under_many_keys_at_once_counts_once(amina):
    answers = at_once(*[partial(amina.submit, reference="7")] * 8)
    assert {each.outcome.record_id for each in answers} == {Record.objects.get().id}


def test_a_repeat_waits_for_a_first_attempt_that_is_still_running(amina):
    form = amina.form()
    with paused(partial(amina.submit, form["token"])) as first:
        threading.Timer(0.3, first.resume).start()
        second = amina.send(form)
    assert answer(second) == (303, first.result().outcome.target)
    assert books() == {"milk": (1, 12.5)}


@pytest.mark.parametrize("minted", [True, False])
def test_a_repeat_that_waits_too_long_is_told_to_send_again(amina, short_waits, minted):
    form = amina.form() | ({} if minted else {"token": keys.new(), "confirmed": "yes"})
    with paused(partial(amina.submit, form["token"])) as first:
        second = amina.send(form)
    assert (second.status_code, second["Retry-After"]) == (409, "2")
    assert answer(amina.send(form_in(second))) == (303, first.result().outcome.target)
    assert books() == {"milk": (1, 12.5)}
