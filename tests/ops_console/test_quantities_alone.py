"""Month end on a site that pays nobody, such as a market."""

import re

from records.models import Period, Type
from tests.pay import close, collect
from tests.records.reports.test_exceptions_page import rows


def test_each_source_is_listed_with_what_was_collected_and_closing_freezes_it(amina, olive):
    first = collect(amina, "03-02", "50", type="cash")
    collect(amina, "03-03", "30", type="cash"), collect(amina, "03-03", "7", "417")
    collect(amina, "04-01", "99", type="cash")
    before = rows(olive, "/ops/pay/open/?since=2026-03-01&through=2026-03-31")
    assert [figure for _name, figure in before] == ["Cash 80 KES", "Milk 7 L"]
    close("03-31")
    olive.send(olive.selection("void", first))
    assert rows(olive, f"/ops/pay/{Period.objects.get().id}/") == before


def test_nothing_speaks_of_paying(amina, olive):
    collect(amina, "03-02", "50", type="cash")
    preview = olive.get("/ops/pay/open/?since=2026-03-01&through=2026-03-31").text
    assert "No day before Mar 1, 2026 can be closed later." in preview and "ever paid" not in preview
    close("03-31")
    page = olive.get("/ops/pay/").text
    assert 'aria-current="page">Periods' in page and not re.search(r">Pay<|To pay|Not paid", page)


def test_a_record_that_was_closed_and_then_dated_later_is_not_listed_again(amina, olive):
    counted = collect(amina, "03-31", "50", type="cash")
    close("03-31")
    collect(amina, "04-02", "7", type="cash")
    olive.send(olive.correction(counted, collected_at="2026-04-01T06:00"))
    before = rows(olive, "/ops/pay/open/?since=2026-04-01&through=2026-04-30")
    assert [figure for _name, figure in before] == ["Cash 7 KES"]
    close("04-30")
    assert rows(olive, f"/ops/pay/{Period.objects.last().id}/") == before


def test_a_closed_list_keeps_the_names_of_its_closing(amina, olive):
    collect(amina, "03-02", "50", type="cash")
    close("03-31")
    Type.objects.filter(code="cash").update(name="Stall fee")
    [(_name, figure)] = rows(olive, f"/ops/pay/{Period.objects.get().id}/")
    assert figure == "Cash 50 KES"
