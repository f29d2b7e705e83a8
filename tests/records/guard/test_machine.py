"""Mix every mishap at random, and hold the books to a model of what was sent."""

import itertools
from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from accounts.models import User
from records.guard import attempts, tokens
from records.guard.answers import Conflict, Expired, First, InFlight, Invalid, Repeat, Stale, Unconfirmed
from records.ledger import amendments, decisions, handovers, submissions
from records.ledger.amendments import Action
from records.models import Dispute, Event, Record, Token, Type
from records.reports import totals
from records.site import retention
from records.values.content import Content
from tests.helpers import MILK, Person, at_once, books, failing, paused

litres = st.integers(1, 4)
serial = itertools.count()


class Collecting(RuleBasedStateMachine):
    keys = Bundle("keys")

    def __init__(self):
        super().__init__()
        self.person = Person(User.objects.create(username=f"collector{next(serial)}"))
        self.first = {}  # For each spent key, the quantity that spent it and the outcome.
        self.live = {}  # Each live record's quantity.
        self.held = set()  # (key, quantity) of each conflict.
        self.expired = set()
        self.void = {}
        self.undo = {}  # For each dispute used as a correction, its record's quantity before.
        self.signed = 0
        self.operator = Person(User.objects.get(username="olive"))

    def send(self, key, quantity, confirmed=False):
        arrival = self.person.arrival(key, needs_minted=not confirmed)
        return submissions.submit(arrival, Content.of(MILK | {"quantity": str(quantity)}))

    def expect(self, key, quantity, answer, confirmed=False):
        if key not in self.first:
            if key in self.expired and not confirmed:
                assert isinstance(answer, Expired)
            else:
                assert isinstance(answer, First)
                self.first[key] = (quantity, answer.outcome)
                self.live[answer.outcome.record_id] = quantity
        elif self.first[key][0] == quantity:
            assert isinstance(answer, Repeat) and answer.outcome == self.first[key][1]
        else:
            assert isinstance(answer, Conflict)
            self.held.add((key, quantity))

    @initialize(target=keys)
    def start_with_a_conflict(self):
        key = self.open_the_form()
        for quantity in (1, 2):
            self.send_and_perhaps_lose_the_answer(key, quantity, False)
        return key

    @rule(target=keys)
    def open_the_form(self):
        return tokens.mint(user=self.person.user, now=timezone.now()).key

    @rule(key=keys, quantity=litres, confirmed=st.booleans())
    def send_and_perhaps_lose_the_answer(self, key, quantity, confirmed):
        self.expect(key, quantity, self.send(key, quantity, confirmed), confirmed)

    @rule(key=keys, quantities=st.lists(litres, min_size=2, max_size=3))
    def send_at_once(self, key, quantities):
        def patiently(quantity):
            tries = (self.send(key, quantity) for _ in range(50))
            return next(answer for answer in tries if not isinstance(answer, InFlight))

        answers = at_once(*(partial(patiently, quantity) for quantity in quantities))
        for quantity, answer in sorted(
            zip(quantities, answers, strict=True), key=lambda pair: not isinstance(pair[1], First)
        ):
            self.expect(key, quantity, answer)

    @rule(key=keys, quantity=litres)
    def fail_before_commit(self, key, quantity):
        with failing('INSERT INTO "records_event"'):
            answer = self.send(key, quantity)
        assert isinstance(answer, Unconfirmed | Repeat | Expired) or (key, quantity) in self.held

    @rule(key=keys, quantity=litres)
    def repeat_while_the_first_is_running(self, key, quantity):
        if key not in self.first:
            with paused(partial(self.send, key, quantity, True)) as running:
                assert isinstance(self.send(key, quantity, True), InFlight)
            self.expect(key, quantity, running.result(), True)

    @rule(key=keys)
    def mistype(self, key):
        if key not in self.first:
            assert isinstance(self.send(key, "lots"), Expired if key in self.expired else Invalid)

    @rule(key=keys, days=st.sampled_from([1, 31]))
    def let_it_expire(self, key, days):
        Token.objects.filter(key=key).update(expires_at=timezone.now() - timedelta(days=days))
        retention.purge(now=timezone.now())
        self.expired.add(key)

    def choose(self, data, rows):
        """Ids are random, so the choice is made in the order of arrival."""
        rows = list(rows.filter(collector=self.person.user))
        return rows[data.draw(st.integers(0, 7)) % len(rows)] if rows else None

    def twice(self, act):
        arrival = self.operator.arrival()
        first, again = act(arrival), act(arrival)
        assert isinstance(first, Invalid) or (isinstance(again, Repeat) and again.outcome == first.outcome)
        return isinstance(first, First)

    def set(self, id, quantity, live=True):
        self.live.pop(id, None), self.void.pop(id, None)
        (self.live if live else self.void)[id] = quantity

    @rule(data=st.data(), action=st.sampled_from(Action), quantity=litres)
    def change_a_record(self, data, action, quantity):
        if record := self.choose(data, Record.objects.order_by("received_at")):
            fields = {"quantity": str(quantity)} if action is Action.CORRECT else {}
            act = partial(
                amendments.act_on, action=action, seen={record.id: record.version}, reason="r", edits=fields
            )
            if self.twice(act):
                assert isinstance(act(self.operator.arrival()), Stale)
                self.set(
                    record.id, quantity if fields else record.quantity / 1000, live=action is not Action.VOID
                )

    @rule(data=st.data(), decision=st.sampled_from(["record", "correct", "discard"]))
    def decide_a_conflict(self, data, decision):
        if dispute := self.choose(data, Dispute.objects.open().order_by("opened_at")):
            seen, before = {dispute.record_id: dispute.record.version}, self.live.get(dispute.record_id)
            act = partial(
                decisions.decide,
                id=dispute.id,
                version=dispute.version,
                seen=seen,
                decision=decision,
                reason="r",
            )
            if self.twice(act) and decision != "discard":
                dispute.refresh_from_db()
                self.set(dispute.result_id, int(dispute.content["quantity"]))
                self.undo[dispute.id] = before if decision == "correct" else None

    @rule(data=st.data())
    def reverse_a_decision(self, data):
        dispute = self.choose(data, Dispute.objects.filter(state="decided").order_by("opened_at"))
        if dispute and self.twice(
            partial(decisions.reopen, id=dispute.id, version=dispute.version, reason="r")
        ):
            before = self.undo.pop(dispute.id, None)
            if dispute.result_version and dispute.result_id in self.live:
                self.set(dispute.result_id, before or self.live[dispute.result_id], live=bool(before))

    @rule()
    def hand_over(self):
        milk = Type.objects.get(code="milk")
        sheet = handovers.sheet(self.person.user, milk)
        sign = partial(
            handovers.sign,
            collector=self.person.user,
            type=milk,
            version=sheet.version,
            counted="1",
            reason="r",
        )
        if self.twice(sign):
            self.signed += sheet.expected

    @invariant()
    def what_is_signed_for_and_what_is_due_add_up(self):
        due = handovers.sheet(self.person.user, Type.objects.get(code="milk")).expected
        assert self.signed + due == 1000 * sum(self.live.values())

    @invariant()
    def the_books_match_the_model(self):
        records = Record.objects.filter(collector=self.person.user)
        assert {record.id: record.quantity / 1000 for record in records.live()} == self.live
        assert sum(total.quantity for total in totals.by_type(records)) == 1000 * sum(self.live.values())
        conflicts = Dispute.objects.filter(collector=self.person.user, kind="conflict")
        assert Counter((each.key, int(each.content["quantity"])) for each in conflicts) == Counter(self.held)


@pytest.mark.slow
def test_every_mix_of_mishaps_keeps_the_books_right(cast, short_waits, monkeypatch):
    monkeypatch.setattr(attempts, "WAIT_MS", 50)
    chosen = settings(derandomize=True, database=None, deadline=None, max_examples=25, stateful_step_count=30)
    run_state_machine_as_test(Collecting, settings=chosen)
    assert books()["milk"][0] > 10 and Dispute.objects.count() > 5
    verbs = {"record.corrected", "record.voided", "record.reinstated", "dispute.reopened", "handover.signed"}
    assert verbs <= set(Event.objects.values_list("type", flat=True))
