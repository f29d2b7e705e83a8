"""Money is an amount, and what is measured is a quantity."""

import re

import pytest

from records.models import Dispute, Payment, Type
from records.web import comparisons, histories
from tests import proof
from tests.helpers import entry
from tests.pay import close, collect, dairy
from tests.records.reports.pages import read, statement
from tests.rounds import give_round


def headings(person, address):
    return re.findall(r'<th class="n">(Amount|Quantity)</th>', person.get(address).text)


@pytest.mark.parametrize(("handover", "heading"), [("noted", "Quantity"), ("owed", "Amount")])
def test_a_column_is_of_amounts_only_where_every_type_is_money(amina, olive, handover, heading):
    Type.objects.update(handover="owed", unit="shillings")
    Type.objects.filter(code="milk").update(handover=handover, high=1000)
    amina.dispute()
    for address in ("/ops/records/", "/ops/disputes/", "/ops/exceptions/", statement("00417", "")):
        assert headings(olive, address) == [heading], address


@pytest.mark.parametrize(("unit", "money"), [("L", False), ("Kg", False), ("KGS", True), ("Sh", True)])
def test_what_is_owed_is_money_unless_it_is_measured(unit, money):
    assert Type(unit=unit, handover="owed").is_money is money


def test_a_payer_reads_that_the_amount_was_corrected(amina, olive):
    Type.objects.filter(code="cash").update(unit="KES")
    olive.send(olive.correction(amina.record(type="cash", quantity="500"), quantity="200"))
    assert "Amount: 500 KES → 200 KES" in proof.read(proof.link())


@pytest.mark.parametrize(("type", "label"), [("cash", "Amount"), ("milk", "Quantity")])
def test_versions_side_by_side_and_in_a_history_name_money_an_amount(amina, olive, type, label):
    record = amina.record(type=type, quantity="50")
    olive.send(olive.correction(record, quantity="20"))
    [step] = histories.since(record.events.all(), 1)
    assert [line.label for line in step.changes] == [label]
    amina.sync(entry({"type": type, "source": "nobody", "quantity": "7"}))
    lines = comparisons.versions(Dispute.objects.get(), olive.user)
    assert [line.label for line in lines if line.name == "quantity"] == [label]


@pytest.mark.parametrize(("types", "label"), [(["cash"], "Amount"), (["cash", "milk"], "Quantity")])
def test_a_closed_statement_of_money_alone_lists_amounts(amina, types, label):
    dairy()
    for type in types:
        collect(amina, "03-02", "50", type=type)
    close("03-31")
    assert f"Receipt {label}" in proof.read(f"{proof.link()}?statement={Payment.objects.get().id}")


def test_the_paper_of_a_round_for_money_asks_for_the_amount(amina, olive):
    Type.objects.filter(code="milk").update(unit="KES")
    round = give_round(amina, ["00417"])
    assert "Amount (KES)" in read(olive, f"/ops/rounds/{round.id}/paper/")
