"""For each collector and type, all that is recorded is accounted for, also as records change type."""

import itertools
from collections import Counter

import pytest
from django.db.models import F, Q
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from accounts.models import User
from records.guard.answers import First, Invalid, Repeat
from records.jobs import jobs
from records.ledger import amendments, handover_sheets, handovers
from records.ledger.amendments import Action
from records.models import Handover, HandoverLine, Record, Type
from records.reports import outstanding
from tests import machines
from tests.helpers import Person, command
from tests.records.ledger.test_bulk_decisions import finish

codes, people, amounts = st.sampled_from(["milk", "cash"]), st.integers(0, 1), st.integers(1, 9)
numbers = st.integers(0, 9)  # Of a record, in the order of arrival.
changes = st.lists(st.tuples(numbers, codes, amounts, st.booleans()), max_size=2)
serial = itertools.count()


class HandingOver(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.people = [Person(User.objects.create(username=f"collector{next(serial)}")) for _ in range(2)]
        self.operator = Person(User.objects.get(username="olive"))
        self.records = {}  # Each one's collector, type, and what it counts for.
        self.settled = Counter()  # Counted, written off or noted, by collector and type.
        Type.objects.filter(code="milk").update(handover="noted")

    def nth(self, n):
        return Record.objects.get(id=list(self.records)[n % len(self.records)])

    @rule(who=people, code=codes, amount=amounts)
    def record(self, who, code, amount):
        self.records[self.people[who].record(type=code, quantity=str(amount)).id] = who, code, amount

    @precondition(lambda self: self.records)
    @rule(n=numbers, code=codes, amount=amounts, void=st.booleans())
    def change(self, n, code, amount, void):
        record = self.nth(n)
        action = Action.REINSTATE if not record.live else Action.VOID if void else Action.CORRECT
        edits = {"type": code, "quantity": str(amount)} if action is Action.CORRECT else {}
        seen = {record.id: record.version}
        if isinstance(
            amendments.act_on(self.operator.arrival(), action, seen, reason="r", edits=edits), First
        ):
            who, was, _ = self.records[record.id]
            now = amount if edits else 0 if action is Action.VOID else record.quantity // 1000
            self.records[record.id] = who, code if edits else was, now

    def once(self, act, *arguments, **typed):
        """Whether it was done. If so, the same again is a repeat."""
        arrival = self.operator.arrival()
        first, again = (act(arrival, *arguments, **typed, reason="r") for _ in range(2))
        assert isinstance(first, Invalid) or (isinstance(again, Repeat) and again.outcome == first.outcome)
        return isinstance(first, First)

    @rule(who=people, code=codes, counted=st.integers(0, 12), stop_at=st.none() | numbers, meanwhile=changes)
    def hand_over(self, who, code, counted, stop_at, meanwhile):
        user, type = self.people[who].user, Type.objects.get(code=code)
        until = self.nth(stop_at).collected_at if self.records and stop_at is not None else None
        sheet = handover_sheets.sheet(user, type, until)
        if self.once(handovers.sign, user, type, version=sheet.version, counted=str(counted), until=until):
            noted = sheet.expected // 1000 - counted if type.handover == "noted" else 0
            self.settled[who, code] += counted + noted
            for change in meanwhile if self.records else []:  # Before its lines are written.
                self.change(*change)
            finish()

    @rule()
    def begin_to_carry_the_differences_of_milk(self):
        Type.objects.filter(code="milk").update(handover="owed")

    @rule(who=people, code=codes, amount=st.integers(1, 2))
    def write_off(self, who, code, amount):
        user, type = self.people[who].user, Type.objects.get(code=code)
        owed = handover_sheets.balance(user, type)
        done = self.once(handovers.write_off, user, type, seen=str(owed), amount=str(amount))
        assert done == (1000 * amount <= abs(owed))
        if done:
            self.settled[who, code] += amount if owed > 0 else -amount

    @invariant()
    def recorded_is_counted_owed_written_off_noted_or_not_yet_handed_over(self):
        left = Counter()
        for who, code, amount in self.records.values():
            left[who, code] += amount
        left.subtract(self.settled)
        users = [person.user for person in self.people]
        for each in outstanding.due():
            if each.collector in users:
                assert each.type.handover == "owed" or not each.owed
                assert handover_sheets.sheet(each.collector, each.type).due == each.in_all
                left[users.index(each.collector), each.type.code] -= each.in_all // 1000
        assert not any(left.values())


@pytest.mark.slow
def test_no_mix_of_changes_and_handovers_loses_a_litre_or_a_shilling(cast, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    monkeypatch.setitem(vars(handovers.FILE), "size", 1)
    Type.objects.filter(code="cash").update(handover="owed")
    machines.run(HandingOver, examples=12, steps=40)
    for some in (~Q(written_off=0), ~Q(until=None), Q(brought_forward=None), Q(brought_forward__gt=0)):
        assert Handover.objects.filter(some).exists()
    assert HandoverLine.objects.exclude(handover__type=F("record__type")).exists()
    command("verify")
