"""A merge hides nothing that the office had done to the merged source's records."""

import pytest

from records.models import Source
from records.reports.source_records import Own
from tests.pay import close, collect, dairy
from tests.proof import link, read
from tests.records.reports import pages


def test_what_left_a_source_is_still_shown_after_it_is_merged(cast):
    moved, redated = (collect(cast.amina, f"03-0{day}", str(day), "417") for day in (1, 2))
    cast.olive.send(cast.olive.correction(moved, source="00418", quantity="71"))
    cast.olive.send(cast.olive.correction(redated, collected_at="2026-04-02T06:00"))
    pages.merge(cast.ada, "417", into="00417")

    own = read(link() + "?on=2026-03-01")
    assert f"{moved.receipt} 1 L Taken off" in own and f"{redated.receipt} 2 L Collected: Mar 2" in own
    assert "71 L" not in own and "Milk (" not in own
    office = pages.read(cast.olive, pages.statement("00417", "since=2026-03-01&until=2026-03-31"))
    assert moved.receipt in office and redated.receipt in office


@pytest.mark.parametrize("codes", [["00417", "00418", "417"], ["417", "00417", "00418"]])
def test_a_sources_own_statement_comes_before_those_of_its_earlier_codes(cast, codes):
    dairy()
    for code in codes:
        collect(cast.amina, "03-02", "10", code)
    close("03-31")
    for code in codes[1:]:
        pages.merge(cast.ada, code, into=codes[0])
    payments = Own(Source.objects.get(code=codes[0])).payments()
    assert [payment.source.code for payment in payments] == codes
