"""Money is an amount, and what is measured is a quantity."""

import re

import pytest

from records.models import Type
from tests import proof
from tests.records.reports.pages import statement


def headings(person, address):
    return re.findall(r'<th class="n">(Amount|Quantity)</th>', person.get(address).text)


@pytest.mark.parametrize(("handover", "heading"), [("noted", "Quantity"), ("owed", "Amount")])
def test_a_column_is_of_amounts_only_where_every_type_is_money(amina, olive, handover, heading):
    Type.objects.update(handover="owed")
    Type.objects.filter(code="milk").update(handover=handover, high=1000)
    amina.dispute()
    for address in ("/ops/records/", "/ops/disputes/", "/ops/exceptions/", statement("00417", "")):
        assert headings(olive, address) == [heading], address


def test_a_payer_reads_that_the_amount_was_corrected(amina, olive):
    Type.objects.filter(code="cash").update(unit="KES")
    olive.send(olive.correction(amina.record(type="cash", quantity="500"), quantity="200"))
    assert "Amount: 500 KES → 200 KES" in proof.read(proof.link())
