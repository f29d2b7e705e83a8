"""Mix every mishap at random, and hold the books to a model of what was sent."""

import hashlib
import itertools
import json
from collections import Counter
from datetime import timedelta
from functools import partial
from uuid import UUID

import pytest
from django.db import OperationalError
from django.db.models import Count, Q
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

from accounts.models import User
from records.db import transactions
from records.guard import attempts, tokens
from records.guard.answers import Conflict, Expired, First, InFlight, Invalid, Repeat, Stale, Unconfirmed
from records.history.events import Act
from records.jobs import jobs
from records.ledger import (
    amendments,
    bulk_decisions,
    decisions,
    entry_photos,
    handover_sheets,
    handovers,
    submissions,
)
from records.ledger.amendments import Action
from records.ledger.tallies import Tally
from records.models import BulkDecision, Dispute, Event, Handover, Job, Photo, Record, Token, Type
from records.photos import album
from records.reports import outstanding, totals
from records.site import retention
from records.values.content import Content
from records.values.places import Place
from tests.helpers import FAT, MILK, Person, at_once, books, failing, give_fields, paused
from tests.pictures import picture
from tests.records.ledger.test_bulk_decisions import finish

litres = st.integers(1, 4)
slips = st.sampled_from(["", "", "7", "8"])
serial = itertools.count()


def milk(quantity):
    """Its fat follows from its quantity, so the books show if the two ever part."""
    return {"quantity": str(quantity), "x_fat": f"{quantity}.5"}


class Collecting(RuleBasedStateMachine):
    keys = Bundle("keys")

    def __init__(self):
        super().__init__()
        self.person = Person(User.objects.create(username=f"collector{next(serial)}"))
        self.first = {}  # For each spent key, the quantity and slip that spent it, and the outcome.
        self.live = {}  # Each live record's quantity.
        self.held = set()  # (key, quantity, slip) of each conflict.
        self.slips = {}  # Each record's slip number.
        self.reused = set()  # The keys that are held for their slip number.
        self.expired = set()
        self.void = {}
        self.undo = {}  # For each dispute used as a correction, its record's quantity and slip before.
        self.counted = self.written_off = self.noted = 0
        self.places = {}  # Of each record's first arrival.
        self.photos = {}  # The name of the first that was sent, by the id that it is kept under.
        self.operator = Person(User.objects.get(username="olive"))
        Type.objects.filter(code="milk").update(handover="noted")

    def send(self, key, quantity, confirmed=False):
        arrival = self.person.arrival(key, needs_minted=not confirmed)
        n = next(serial)  # Every try comes from elsewhere, and writes the fat in its own way.
        fat, place = f"{quantity}{['.5', ',5', '.50'][n % 3]}", Place(n / 10**4, 36.8)
        answer = submissions.submit(arrival, Content.of(MILK | milk(quantity) | {"x_fat": fat}), place=place)
        if isinstance(answer, First):
            self.places[answer.outcome.record_id] = place
        return answer

    def send_all(self, sent):
        return self.person.submit_all(*((key, milk(n) | {"reference": slip}) for key, n, slip in sent))

    def expect(self, key, quantity, answer, confirmed=False, slip=""):
        if key not in self.first:
            if key in self.expired and not confirmed:
                assert isinstance(answer, Expired)
            else:
                assert isinstance(answer, First)
                self.first[key] = ((quantity, slip), answer.outcome)
                self.expect_first(key, quantity, slip, answer.outcome)
        elif self.first[key][0] == (quantity, slip):
            assert isinstance(answer, Repeat) and answer.outcome == self.first[key][1]
        else:
            assert isinstance(answer, Conflict)
            self.held.add((key, quantity, slip))

    def expect_first(self, key, quantity, slip, outcome):
        holder = next((id for id in self.live if slip and self.slips[id] == slip), None)
        if not holder:
            assert outcome.record_id not in self.slips
            self.live[outcome.record_id], self.slips[outcome.record_id] = quantity, slip
        elif self.live[holder] == quantity:
            assert outcome.record_id == holder
        else:
            assert outcome.dispute_id and not outcome.record_id
            self.reused.add(key)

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

    @rule(target=keys, old=st.lists(keys, max_size=3), new=st.integers(1, 3), data=st.data())
    def send_a_batch(self, old, new, data):
        """With repeats, conflicts and slip numbers that collide, inside it and with what came before."""
        fresh = [f"entry {next(serial)}" for _ in range(new)]
        among = [*old, *fresh]
        picks = st.tuples(st.integers(0, len(among) - 1), st.integers(1, 2), slips)
        sent = [(among[n], *rest) for n, *rest in data.draw(st.lists(picks, min_size=2, max_size=8))]
        for (key, quantity, slip), answer in zip(sent, self.send_all(sent), strict=True):
            self.expect(key, quantity, answer, True, slip)
        return multiple(*(key for key in fresh if key in self.first))

    @rule(old=st.lists(keys, max_size=2, unique=True), quantities=st.tuples(litres, litres))
    def send_two_batches_in_opposite_order(self, old, quantities):
        shared = [*old, *(f"entry {next(serial)}" for _ in range(3))]

        def patiently(keys, quantity):
            answered = []
            while keys:
                answers = zip(keys, self.send_all([(key, quantity, "") for key in keys]), strict=True)
                answered += [(key, quantity, each) for key, each in answers if not isinstance(each, InFlight)]
                keys = [key for key in keys if key not in [done for done, _, _ in answered]]
            return answered

        one, other = at_once(*map(partial, [patiently] * 2, [shared, shared[::-1]], quantities))
        for key, quantity, answer in sorted(one + other, key=lambda each: not isinstance(each[2], First)):
            self.expect(key, quantity, answer, True)

    @rule(key=keys, quantity=litres)
    def fail_before_commit(self, key, quantity):
        with failing('INSERT INTO "records_event"'):
            answer = self.send(key, quantity)
        assert isinstance(answer, Unconfirmed | Repeat | Expired) or (key, quantity, "") in self.held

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

    @rule(
        data=st.data(),
        meanwhile=st.lists(st.sampled_from(Action), max_size=2),
        counted=st.integers(0, 6),
        stopping=st.booleans(),
    )
    def hand_over(self, data, meanwhile, counted, stopping):
        milk, at = Type.objects.get(code="milk"), self.choose(data, Record.objects.order_by("received_at"))
        until = at.collected_at if stopping else None
        sheet = handover_sheets.sheet(self.person.user, milk, until)
        sign = partial(
            handovers.sign,
            collector=self.person.user,
            type=milk,
            version=sheet.version,
            counted=str(counted),
            until=until,
            reason="r",
        )
        if self.twice(sign):
            self.counted += 1000 * counted
            self.noted += sheet.expected - 1000 * counted if milk.handover == "noted" else 0
            self.change_a_record(data, meanwhile, 3)  # Before its lines are written.
            finish()

    @rule()
    def begin_to_carry_differences(self):
        Type.objects.filter(code="milk").update(handover="owed")

    @rule(amount=st.integers(1, 2))
    def write_off(self, amount):
        milk = Type.objects.get(code="milk")
        owed = handover_sheets.balance(self.person.user, milk)
        forgive = partial(
            handovers.write_off,
            collector=self.person.user,
            type=milk,
            seen=str(owed),
            amount=str(amount),
            reason="r",
        )
        assert self.twice(forgive) == (1000 * amount <= abs(owed))
        if 1000 * amount <= abs(owed):
            self.written_off += 1000 * amount if owed > 0 else -1000 * amount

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
    def all_that_is_recorded_is_counted_owed_written_off_noted_or_still_due(self):
        due = [each for each in outstanding.due() if each.collector == self.person.user]
        owed, not_yet = sum(each.owed for each in due), sum(each.expected for each in due)
        assert 1000 * sum(self.live.values()) == self.counted + owed + self.written_off + self.noted + not_yet
        assert handover_sheets.sheet(self.person.user, Type.objects.get(code="milk")).due == owed + not_yet

    @invariant()
    def the_books_match_the_model(self):
        records = Record.objects.filter(collector=self.person.user)
        assert {record.id: record.quantity / 1000 for record in records.live()} == self.live
        assert sum(total.quantity for total in totals.by_type(records)) == 1000 * sum(self.live.values())
        for record in records:
            assert record.extra == {"fat": f"{record.quantity // 1000}.5"}
            assert record.place == self.places.get(record.id, record.place)
        conflicts = Dispute.objects.filter(collector=self.person.user, kind="conflict")
        held = ((each.key, int(each.content["quantity"]), each.content["reference"]) for each in conflicts)
        assert Counter(held) == Counter(self.held)
        reused = Dispute.objects.filter(collector=self.person.user, kind="reference")
        assert Counter(reused.values_list("key", flat=True)) == Counter(self.reused)


@pytest.mark.slow
def test_every_mix_of_mishaps_keeps_the_books_right(cast, short_waits, monkeypatch):
    monkeypatch.setattr(attempts, "WAIT_MS", 50)
    give_fields("milk", FAT)
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    monkeypatch.setitem(vars(handovers.FILE), "size", 1)
    # Threads make a run hard to repeat exactly, so a failure is shown as found, not shrunk.
    chosen = settings(
        phases=[Phase.generate],
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=25,
        stateful_step_count=30,
    )
    run_state_machine_as_test(Collecting, settings=chosen)
    assert books()["milk"][0] > 10 and Dispute.objects.count() > 5
    verbs = {"record.corrected", "record.voided", "record.reinstated", "dispute.reopened", "handover.signed"}
    assert verbs | {album.ADDED} <= set(Event.objects.values_list("type", flat=True))
    assert Job.objects.filter(kind="decide", done__gt=1).exists()
    assert Dispute.objects.filter(kind="reference").exists()
    for some in (~Q(written_off=0), ~Q(until=None), Q(brought_forward=None), Q(brought_forward__gt=0)):
        assert Handover.objects.filter(some).exists()
    assert Record.objects.alias(keys=Count("tokens")).filter(keys__gt=1).exists()  # A slip was typed again.
