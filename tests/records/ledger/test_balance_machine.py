"""For each collector and type, all that is recorded is accounted for, also as records change type."""

import itertools
from collections import Counter

import pytest
from django.db.models import F
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from accounts.models import User
from records.guard.answers import First
from records.ledger import amendments, handover_sheets, handovers
from records.ledger.amendments import Action
from records.models import Handover, HandoverLine, Record, Type
from records.reports import outstanding
from tests.helpers import Person, command

codes, people, amounts = st.sampled_from(["milk", "cash"]), st.integers(0, 1), st.integers(1, 9)
serial = itertools.count()


class HandingOver(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.people = [Person(User.objects.create(username=f"collector{next(serial)}")) for _ in range(2)]
        self.operator = Person(User.objects.get(username="olive"))
        self.records = {}  # Each one's collector, type, and what it counts for.
        self.settled = Counter()  # Counted, written off or noted, by collector and type.

    @rule(who=people, code=codes, amount=amounts)
    def record(self, who, code, amount):
        self.records[self.people[who].record(type=code, quantity=str(amount)).id] = who, code, amount

    @precondition(lambda self: self.records)
    @rule(n=st.integers(0, 9), code=codes, amount=amounts, void=st.booleans())
    def change(self, n, code, amount, void):
        record = Record.objects.get(id=list(self.records)[n % len(self.records)])
        action = Action.REINSTATE if not record.live else Action.VOID if void else Action.CORRECT
        edits = {"type": code, "quantity": str(amount)} if action is Action.CORRECT else {}
        seen = {record.id: record.version}
        if isinstance(
            amendments.act_on(self.operator.arrival(), action, seen, reason="r", edits=edits), First
        ):
            who, was, _ = self.records[record.id]
            now = amount if edits else 0 if action is Action.VOID else record.quantity // 1000
            self.records[record.id] = who, code if edits else was, now

    @rule(who=people, code=codes, counted=st.integers(0, 12))
    def hand_over(self, who, code, counted):
        user, type = self.people[who].user, Type.objects.get(code=code)
        sheet = handover_sheets.sheet(user, type)
        typed = {"version": sheet.version, "counted": str(counted), "reason": "r"}
        if isinstance(handovers.sign(self.operator.arrival(), user, type, **typed), First):
            noted = sheet.expected // 1000 - counted if code == "milk" else 0
            self.settled[who, code] += counted + noted

    @rule(who=people)
    def write_off(self, who):
        user, cash = self.people[who].user, Type.objects.get(code="cash")
        owed = handover_sheets.balance(user, cash)
        answer = handovers.write_off(
            self.operator.arrival(), user, cash, seen=str(owed), amount="1", reason="r"
        )
        assert isinstance(answer, First) == bool(owed)
        self.settled[who, "cash"] += (owed > 0) - (owed < 0)

    @invariant()
    def recorded_is_counted_owed_written_off_noted_or_not_yet_handed_over(self):
        left = Counter()
        for who, code, amount in self.records.values():
            left[who, code] += amount
        left.subtract(self.settled)
        users = [person.user for person in self.people]
        for each in outstanding.due():
            if each.collector in users:
                assert each.type.code == "cash" or not each.owed
                left[users.index(each.collector), each.type.code] -= each.in_all // 1000
        assert not any(left.values())


@pytest.mark.slow
def test_no_mix_of_changes_and_handovers_loses_a_litre_or_a_shilling(cast):
    Type.objects.filter(code="cash").update(handover="owed")
    chosen = settings(
        phases=[Phase.generate],
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=12,
        stateful_step_count=40,
    )
    run_state_machine_as_test(HandingOver, settings=chosen)
    assert Handover.objects.exclude(written_off=0).exists()
    assert HandoverLine.objects.exclude(handover__type=F("record__type")).exists()
    command("verify")
