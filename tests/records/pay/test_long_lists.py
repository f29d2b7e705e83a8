"""A period with more sources, lines or changes than one page or one print job takes."""

import re
from itertools import chain

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ops_console.views import lists
from records.history import feed
from records.models import Period, Source
from records.pay.lines import Pricer
from records.reports import pay_outlook, print_jobs
from tests.pay import close, collect, dairy
from tests.records.ledger.test_balances import words

APRIL = "/ops/pay/open/?since=2026-04-01&through=2026-04-30"


@pytest.fixture(autouse=True)
def priced(cast):
    dairy()
    Source.objects.bulk_create(Source(code=code, name=f"Farm {code}") for code in "ABCD")


def listed(response):
    return [
        (each.source.code, each.earned, each.adjustments, each.to_pay)
        for each in response.context["payments"]
    ]


def test_the_previews_pages_are_its_whole_list_and_a_later_one_prices_only_its_own_records(cast, monkeypatch):
    redated, mended = collect(cast.amina, "03-02", "1", "A"), collect(cast.amina, "03-02", "2", "B")
    collect(cast.amina, "03-02", "1", "C", type="gold")
    feed.number(), close("03-31")
    cast.olive.send(cast.olive.correction(redated, collected_at="2026-04-02T06:00"))
    cast.olive.send(cast.olive.correction(mended, quantity="3"))
    collect(cast.amina, "04-03", "4", "00417")
    own = [collect(cast.amina, "04-03", "5", "D").id, collect(cast.amina, "04-04", "6", "417").id]
    Source.objects.filter(code="417").update(merged_into=Source.objects.get(code="D"), active=False)
    whole = listed(cast.olive.get(APRIL))
    assert whole == [("00417", 18200, 0, 18200), ("B", 0, 4550, 4550), ("C", 0, 0, 0), ("D", 50050, 0, 50050)]

    monkeypatch.setattr(lists, "LINES", 1)
    assert [listed(cast.olive.get(f"{APRIL}&page={n}"))[0] for n in (1, 2, 3, 4)] == whole
    seen, line = [], Pricer.line
    monkeypatch.setattr(Pricer, "line", lambda self, row: seen.append(row.id) or line(self, row))
    last = words(cast.olive.get(f"{APRIL}&page=99"))
    assert set(seen) == {*own, redated.id, mended.id}
    assert "Page 4 of 4" in last and "Totals and closing" in last and "Close it" not in last


def test_print_jobs_have_each_line_once_and_say_which_they_are(cast, monkeypatch):
    counts = {"00417": 1, "417": 1, "A": 1, "B": 3, "C": 7, "D": 1}
    receipts = [
        collect(cast.amina, f"03-{day + 1:02}", str(day + 1), code).receipt
        for code, count in counts.items()
        for day in range(count)
    ]
    close("03-31")
    address = f"/ops/pay/{Period.objects.get().id}/statements/"
    assert "Print job" not in cast.olive.get(address).text

    for name, most in {"STATEMENTS": 2, "LINES": 3, "LINES_OF_ONE": 4}.items():
        monkeypatch.setattr(print_jobs, name, most)
    jobs = [cast.olive.get(f"{address}?page={n}") for n in range(1, 7)]
    printed = [re.findall(r"<td>(\w{4}-\w{4})", job.text) for job in jobs]
    assert [len(each) for each in printed] == [2, 1, 3, 4, 3, 1] and list(chain(*printed)) == receipts
    assert (
        "Print job 1 of 6. It has 2 of the 6 statements, starting at code 00417 and ending at 417. Print it"
        in words(jobs[0])
    )
    assert "lines 5 to 7 of the long statement of C" in words(jobs[4]) and "1,274.00" in words(jobs[4])
    assert "It is the last." in words(jobs[5])
    assert "Print job 2 of 2" in words(cast.olive.get(f"{address}?source=C&page=2"))
    assert "No source matches" in cast.olive.get(f"{address}?q=nobody").text


def test_the_overview_searches_old_events_once_and_still_sees_each_change(cast, monkeypatch):
    monkeypatch.setattr(pay_outlook, "BLOCK", 1)
    paid = collect(cast.amina, "03-02", "1")
    feed.number(), close("03-31")

    def changed():
        feed.number()
        with CaptureQueriesContext(connection) as queries:
            return pay_outlook.of(timezone.now()).changed, len(queries)

    collect(cast.amina, "03-03", "2"), collect(cast.amina, "04-03", "2")
    (first, searching), (again, remembering) = changed(), changed()
    assert (first, again) == (1, 1) and remembering < searching
    cast.olive.send(cast.olive.correction(paid, collected_at="2026-05-02T06:00", quantity="5"))
    assert changed()[0] == 2
    cast.olive.send(cast.olive.correction(paid, collected_at="2026-03-02T06:00", quantity="1"))
    assert changed()[0] == 1
