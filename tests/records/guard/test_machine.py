"""Mix every mishap at random, and hold the books to a model of what was sent."""

import hashlib
import json
from functools import partial
from uuid import UUID

import pytest
from django.db import OperationalError
from django.db.models import Count
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule

from accounts.models import User
from records.db import transactions
from records.guard import attempts
from records.guard.answers import First, Invalid, Repeat, Stale
from records.history.events import Act
from records.jobs import jobs
from records.ledger import (
    amendments,
    bulk_decisions,
    decisions,
    entry_photos,
    handover_sheets,
    handovers,
)
from records.ledger.amendments import Action
from records.ledger.tallies import Tally
from records.models import BulkDecision, Dispute, Event, Job, Photo, Record, Type
from records.photos import album
from records.reports import outstanding
from tests import machines
from tests.helpers import FAT, Person, at_once, books, give_fields
from tests.pictures import picture
from tests.records.guard.sending import Sending, litres, milk
from tests.records.ledger.test_bulk_decisions import finish


class Collecting(Sending):
    def __init__(self):
        super().__init__()
        self.void = {}
        self.undo = {}  # For each dispute used as a correction, its record's quantity and slip before.
        self.handed_over = 0
        self.photos = {}  # The name of the first that was sent, by the id that it is kept under.
        self.operator = Person(User.objects.get(username="olive"))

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

    @rule(data=st.data(), actions=st.lists(st.sampled_from(Action), min_size=1, max_size=3), quantity=litres)
    def change_a_record(self, data, actions, quantity):
        record = self.choose(data, Record.objects.order_by("received_at"))
        for action in actions:
            record.refresh_from_db()
            fields = milk(quantity) if action is Action.CORRECT else {}
            act = partial(
                amendments.act_on, action=action, seen={record.id: record.version}, reason="r", edits=fields
            )
            if self.twice(act):
                assert isinstance(act(self.operator.arrival()), Stale)
                self.set(
                    record.id, quantity if fields else record.quantity / 1000, live=action is not Action.VOID
                )

    @rule(data=st.data(), decision=st.sampled_from(["record", "correct", "discard"]), regret=st.booleans())
    def decide_a_dispute(self, data, decision, regret):
        if dispute := self.choose(data, Dispute.objects.open().order_by("opened_at")):
            seen = {record.id: record.version for record in decisions.involved(dispute).values()}
            act = partial(
                decisions.decide,
                id=dispute.id,
                version=dispute.version,
                seen=seen,
                decision=decision,
                reason="r",
            )
            held = self.held_by(dispute)
            if self.twice(act):
                self.expect_decided(dispute, *held)
        if regret:
            self.reverse_a_decision(data)

    def held_by(self, dispute):
        if earlier := decisions.involved(dispute).get("earlier"):  # It is decided again as last corrected.
            return (self.live | self.void)[earlier.id], self.slips[earlier.id]
        return int(dispute.content["quantity"]), dispute.content["reference"]

    def expect_decided(self, dispute, quantity, slip):
        before = self.live.get(dispute.record_id), self.slips.get(dispute.record_id)
        dispute.refresh_from_db()
        if dispute.decision != "discard":
            self.set(dispute.result_id, quantity)
            self.slips[dispute.result_id] = slip
            self.undo[dispute.id] = before if dispute.decision == "correct" else (None, None)

    @rule(data=st.data(), choice=st.sampled_from(["record", "correct", "discard"]), meddle=st.booleans())
    def decide_all_together(self, data, choice, meddle):
        """Only what was previewed is decided; and if nothing came between, all of it, to the same sum."""
        waiting = Dispute.objects.open().filter(collector=self.person.user)
        bulk = bulk_decisions.preview(
            waiting,
            BulkDecision.Choice(choice),
            ticked={},
            query="",
            actor=self.operator.user,
            now=timezone.now(),
        )
        foreseen, previewed = Tally.load(bulk.foreseen), {UUID(item[0]) for item in json.loads(bulk.items)}
        if meddle:
            self.change_a_record(data, [Action.CORRECT], 4)
            self.start_with_a_conflict()
        held, before = {each: self.held_by(each) for each in waiting.all()}, sum(self.live.values())
        assert self.twice(partial(bulk_decisions.confirm, id=bulk.id, reason="r"))
        finish()
        decided = held.keys() - set(waiting.all())
        for dispute in decided:
            self.expect_decided(dispute, *held[dispute])
        assert {each.id for each in decided} <= previewed
        if not meddle:
            change = 1000 * (sum(self.live.values()) - before)
            assert (len(decided), change) == (foreseen.decided, foreseen.amounts.get("milk", 0))

    @rule(data=st.data())
    def reverse_a_decision(self, data):
        dispute = self.choose(data, Dispute.objects.filter(state="decided").order_by("opened_at"))
        if dispute and self.twice(
            partial(decisions.reopen, id=dispute.id, version=dispute.version, reason="r")
        ):
            before, slip = self.undo.pop(dispute.id, (None, None))
            if dispute.result_version and dispute.result_id in self.live:
                self.set(dispute.result_id, before or self.live[dispute.result_id], live=bool(before))
                self.slips[dispute.result_id] = slip if before else self.slips[dispute.result_id]

    @rule(data=st.data(), meanwhile=st.lists(st.sampled_from(Action), max_size=2))
    def hand_over(self, data, meanwhile):
        """So that decisions meet records that are handed over. test_balance_machine.py has the balances."""
        milk = Type.objects.get(code="milk")
        sheet = handover_sheets.sheet(self.person.user, milk)
        typed = {"version": sheet.version, "counted": "1", "reason": "r"}
        if self.twice(partial(handovers.sign, collector=self.person.user, type=milk, **typed)):
            self.handed_over += sheet.expected
            self.change_a_record(data, meanwhile, 3)  # Before its lines are written.
            finish()

    @rule(data=st.data(), held=st.booleans(), colours=st.lists(st.sampled_from(["red", "blue"]), max_size=2))
    def send_photos_at_once(self, data, held, colours):
        rows = Dispute.objects.order_by("opened_at") if held else Record.objects.order_by("received_at")
        if not (colours and (subject := self.choose(data, rows))):
            return
        add, id = entry_photos.add_to_held if held else album.add, entry_photos.id_of(subject)

        def patiently(sent):
            while True:
                try:
                    return add(subject, sent, Act(self.person.user, timezone.now()))
                except OperationalError as error:
                    assert transactions.timed_out(error)

        # A correction may have given it one.
        had = self.photos.get(id) or Photo.objects.filter(id=id).values_list("sha256", flat=True).first()
        sent = [picture(colour) for colour in colours]
        results = at_once(*(partial(patiently, each) for each in sent))
        assert results.count("first") == (0 if had else 1)
        names = [hashlib.sha256(each).hexdigest() for each in sent]
        self.photos[id] = had or names[results.index("first")]
        assert [result != "other" for result in results] == [name == self.photos[id] for name in names]

    @invariant()
    def each_photo_stays_and_reaches_its_record(self):
        kept = dict(Photo.objects.filter(collector=self.person.user).values_list("id", "sha256"))
        assert self.photos.items() <= kept.items()
        for dispute in Dispute.objects.filter(collector=self.person.user).exclude(result=None):
            assert dispute.result_id in kept or entry_photos.id_of(dispute) not in kept

    @invariant()
    def all_that_is_recorded_is_handed_over_or_still_due(self):
        due = sum(each.expected for each in outstanding.due() if each.collector == self.person.user)
        assert 1000 * sum(self.live.values()) == self.handed_over + due


@pytest.mark.slow
def test_every_mix_of_mishaps_keeps_the_books_right(cast, short_waits, monkeypatch):
    monkeypatch.setattr(attempts, "WAIT_MS", 50)
    give_fields("milk", FAT)
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    monkeypatch.setitem(vars(handovers.FILE), "size", 1)
    machines.run(Collecting, examples=25, steps=30)
    assert books()["milk"][0] > 10 and Dispute.objects.count() > 5
    verbs = {"record.corrected", "record.voided", "record.reinstated", "dispute.reopened", "handover.signed"}
    assert verbs | {album.ADDED} <= set(Event.objects.values_list("type", flat=True))
    assert Job.objects.filter(kind="decide", done__gt=1).exists()
    assert Dispute.objects.filter(kind="reference").exists()
    assert Record.objects.alias(keys=Count("tokens")).filter(keys__gt=1).exists()  # A slip was typed again.
