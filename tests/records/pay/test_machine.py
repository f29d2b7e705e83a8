"""Mix closings with every later change, and hold the payments to a model made of Decimals."""

import itertools
from collections import Counter
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

import pytest
from django.core.management import CommandError
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from records.history import feed
from records.jobs import jobs
from records.ledger import amendments, merges
from records.ledger.amendments import Action
from records.models import Payment, Period, PeriodLine, Rate, Record, Source
from records.pay import closings, drafts
from records.site import pay_checks
from tests import machines
from tests.helpers import command, without_triggers
from tests.pay import dairy
from tests.records.jobs.test_jobs import merge
from tests.records.ledger.test_bulk_decisions import finish

FIRST = date(2026, 3, 1)
days = st.integers(-1, 12).map(lambda n: FIRST + timedelta(days=n))
contents = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["milk", "milk", "gold"]),
        "quantity": st.sampled_from(["0", "0.33", "7.3", "10"]),
        "day": days,
        "source": st.integers(0, 2),
        "fat": st.sampled_from(["", "3.9", "4"]),
    }
)
changes = st.lists(
    st.tuples(st.integers(0, 9), st.sampled_from([Action.CORRECT, Action.VOID, Action.APPROVE]), contents),
    min_size=1,
    max_size=3,
)
serial = itertools.count()


class Paying(RuleBasedStateMachine):
    cast, seen = None, Counter()

    def __init__(self):
        super().__init__()
        with without_triggers():
            for model in (Payment, PeriodLine, Period):
                model.objects.all().delete()
        Record.objects.update(status="void")
        self.codes = [Source.objects.create(code=f"s{next(serial)}", name="A farm").code for _ in range(3)]
        self.became = {}
        self.records = {}  # Each one's content, and whether it is live.
        self.rates = {"milk": {FIRST: {"": "45.50", "4": "48.25"}}, "gold": {FIRST: {"": "-60"}}}
        self.lists = {}  # Each closed period's, as it was first exported.

        Rate.objects.all().delete()
        dairy()

    @property
    def closed_through(self):
        return max(self.lists, default=FIRST - timedelta(days=1))

    def payee(self, code):
        return self.payee(self.became[code]) if code in self.became else code

    def typed(self, content):
        return {
            "type": content["type"],
            "quantity": content["quantity"],
            "collected_at": f"{content['day']}T23:30",
            "source": self.codes[content["source"]],
            "x_fat": content["fat"] if content["type"] == "milk" else "",
        }

    def worth(self, content):
        sets = self.rates[content["type"]]
        bands = sets[max(since for since in sets if since <= content["day"])]
        rate = bands.get(content["fat"], bands[""])
        return (Decimal(content["quantity"]) * Decimal(rate)).quantize(Decimal("0.01"), ROUND_HALF_UP)

    @rule(several=st.lists(contents, min_size=1, max_size=3))
    def arrive(self, several):
        for content in several:
            self.records[self.cast.amina.record(**self.typed(content)).id] = content, True

    @precondition(lambda self: self.records)
    @rule(several=changes)
    def change_some(self, several):
        for each in several:
            self.change(*each)

    def change(self, n, action, content):
        id = list(self.records)[n % len(self.records)]
        if not self.records[id][1]:
            action = Action.REINSTATE
        edits = self.typed(content) if action is Action.CORRECT else {}
        seen = {id: Record.objects.get(id=id).version}
        answer = amendments.act_on(self.cast.olive.arrival(), action, seen, reason="r", edits=edits)
        if not isinstance(answer, Exception):
            self.records[id] = content if edits else self.records[id][0], action is not Action.VOID

    @rule(pair=st.permutations(range(3)))
    def merge_two(self, pair):
        gone, kept = (self.payee(self.codes[n]) for n in pair[:2])
        if gone != kept:
            merge(self.cast.ada, gone, kept)
            self.became[gone] = kept

    @rule(since=days, amount=st.sampled_from(["50", "0.125"]))
    def set_a_rate(self, since, amount):
        if since <= self.closed_through:
            if self.lists and self.rates["milk"].get(since, {}).get("") != amount:
                with pytest.raises(CommandError, match="closed"):
                    command("set_rate", "milk", amount, "--from", since)
        else:
            command("set_rate", "milk", amount, "--from", since)
            self.rates["milk"].setdefault(since, {})[""] = amount

    @rule()
    def let_the_worker_catch_up(self):
        feed.number(), finish()

    @rule(length=st.integers(1, 4), meanwhile=changes)
    def close(self, length, meanwhile):
        period = {
            "through": self.closed_through + timedelta(days=length),
            "since": None if self.lists else FIRST,
        }
        version = drafts.of(**period, now=timezone.now()).version
        closings.close(self.cast.olive.arrival(), **period, version=version, reason="r")
        due = Counter()
        for content, live in self.records.values():
            if live and FIRST <= content["day"] <= period["through"]:
                due[self.payee(self.codes[content["source"]])] += self.worth(content)
        if self.records:  # Before its lines are written.
            self.change_some(meanwhile)
        self.lists[period["through"]] = command("export_pay", "--through", period["through"])

        last = Period.objects.last()
        for each in Payment.objects.select_related("source"):
            owing = each.carried_forward if each.period_id == last.id else 0
            due[self.payee(each.source.code)] -= Decimal(each.to_pay + owing) / 100
        assert not any(due.values()), "A record was paid for twice, or never."
        self.seen.update(last.lines.values_list("cause", flat=True))
        self.seen.update(debts=last.payments.filter(brought_forward__lt=0).count(), merges=len(self.became))

    @invariant()
    def a_closed_period_never_changes(self):
        for through, first in self.lists.items():
            assert command("export_pay", "--through", through) == first

    @invariant()
    def what_is_closed_and_what_is_pending_add_up(self):
        assert list(pay_checks.problems()) == []

    def teardown(self):
        finish()


@pytest.mark.slow
def test_no_mix_of_changes_pays_for_a_record_twice_or_never(cast, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    for kind in (closings.WRITE, merges.MOVE):
        monkeypatch.setitem(vars(kind), "size", 2)
    monkeypatch.setattr(Paying, "cast", cast)
    machines.run(Paying, examples=15, steps=30)
    assert all(Paying.seen[each] for each in (*PeriodLine.Cause.values, "", "debts", "merges")), Paying.seen
