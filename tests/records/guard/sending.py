"""A collector's half of test_machine.py: sending through every mishap, with a model of what was sent."""

import itertools
from collections import Counter
from datetime import timedelta
from functools import partial

from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, multiple, rule

from accounts.models import User
from records.guard import tokens
from records.guard.answers import Conflict, Expired, First, InFlight, Invalid, Repeat, Unconfirmed
from records.ledger import (
    submissions,
)
from records.models import Dispute, Record, Token
from records.reports import totals
from records.site import retention
from records.values.content import Content
from records.values.places import Place
from tests.helpers import MILK, Person, at_once, failing, paused

litres = st.integers(1, 4)
slips = st.sampled_from(["", "", "7", "8"])
serial = itertools.count()


def milk(quantity):
    """Its fat follows from its quantity, so the books show if the two ever part."""
    return {"quantity": str(quantity), "x_fat": f"{quantity}.5"}


class Sending(RuleBasedStateMachine):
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
        self.places = {}  # Of each record's first arrival.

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
