"""Exceptions, as an auditor uses it."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.utils import timezone

from records.models import Record, Type
from records.models.lateness import LATE
from records.reports.exceptions.findings import Reason
from records.web import share
from tests.helpers import rows_of, statements
from tests.records.reports.pages import read, rows
from tests.records.reports.test_exceptions import BEFORE, CODES, hurried, typed
from tests.records.reports.test_exports import csv
from tests.records.web.test_share import another_file
from tests.rounds import give_round


@pytest.fixture
def page():
    return f"/ops/exceptions/?since={typed(days=1)[:10]}"


@pytest.fixture
def agents(amina, brian):
    Type.objects.filter(code="cash").update(handover="owed")
    give_round(brian, [("00417", "50")], type="cash", now=BEFORE)
    hurried(amina, *({"source": CODES[n % 3]} for n in range(30)))
    brian.record(type="cash", quantity="30")
    brian.record(type="cash", quantity="50", collected_at=typed(days=47))


def test_one_page_counts_by_collector_and_reason_and_lists_each_record(agents, olive, page):
    headings = re.findall('<th class="n own">(.*?)</th>', olive.get(page).text)
    assert headings == ["Not the usual amount", "Dated back", "Too soon"]
    amina, brian, *listed = rows(olive, page)
    assert (amina, brian) == (["amina", "29", "", "", "29"], ["brian", "2", "1", "1", ""])
    assert len(listed) == 31
    assert listed[0][1].startswith("Dated back. Dated 47 days before it was saved")
    assert listed[1][1] == "Not the usual amount. 30 KES, where the stop's usual amount is 50 KES."


def test_filters_narrow_the_page_and_its_export(agents, olive, page):
    def reasons(query):
        exported = [row["reason"] for row in rows_of(csv(olive, f"{page}&{query}"))]
        assert len(rows(olive, f"{page}&{query}")[1:]) == len(exported)
        return exported

    assert reasons("collector=brian") == reasons("type=cash") == ["backdated", "amount"]
    assert reasons("reason=amount") == ["amount"]
    assert reasons("reason=amount&collector=amina") == []
    assert "Nothing stands out" in read(olive, "/ops/exceptions/?until=2025-03-31")


@pytest.mark.parametrize(
    ("query", "error"),
    [("since=2020-01-01", "up to 366 days"), ("reason=x", "valid choice"), ("until=x", "valid date")],
)
def test_what_is_not_understood_is_an_error(olive, query, error):
    assert error in read(olive, f"/ops/exceptions/?{query}")
    assert olive.get(f"/ops/exceptions/?{query}&export=csv").status_code == 400


def test_it_is_not_for_a_collector(amina, page):
    assert amina.get(page).status_code == 403


def test_more_records_take_no_more_statements_and_many_take_their_turn(agents, cast, page, monkeypatch):
    cast.olive.get(page)  # The first page fills a cache.
    few = statements(lambda: cast.olive.get(page))
    hurried(cast.oscar, *({"source": code} for code in CODES))
    assert statements(lambda: cast.olive.get(page)) == few
    monkeypatch.setattr(share, "PATIENCE", 0), monkeypatch.setattr(share, "LIGHT", 5)
    with another_file():
        assert cast.olive.get(page).status_code == 503


def test_late_arrivals_are_found_by_their_own_index(cast):
    late = Record.objects.filter(LATE, received_at__gte=BEFORE, received_at__lt=timezone.now())
    if connection.vendor == "postgresql":  # It would rather read an empty table.
        connection.cursor().execute("SET enable_seqscan = off")
    assert "record_late" in late.explain()
    connection.close()


def test_it_opens_on_thirty_days_whatever_the_day_of_the_month(amina, olive):
    Type.objects.filter(code="milk").update(low=10_000)
    within, before = (amina.record(quantity="9", collected_at=typed(days=days)) for days in (29, 30))
    text = read(olive, "/ops/exceptions/?reason=range")
    assert within.receipt in text and before.receipt not in text


def test_the_whole_of_last_month_is_one_link_away(amina, olive):
    Type.objects.filter(code="milk").update(low=10_000)
    last = timezone.localdate().replace(day=1) - timedelta(days=1)
    days = (last.replace(day=1) - timedelta(days=1), last.replace(day=1), last)
    _before, *within = (amina.record(quantity="9", collected_at=f"{day}T12:00") for day in days)
    [query] = re.findall(r'href="([^"]+)">\s*All of', olive.get("/ops/exceptions/?reason=range").text)
    listed = rows(olive, "/ops/exceptions/" + unescape(query))[1:]
    assert {row[0] for row in listed} == {record.receipt for record in within}


def test_it_offers_only_the_reasons_that_the_site_can_have(amina, olive):
    def offered(query=""):
        text = olive.get(f"/ops/exceptions/?{query}").text
        return {reason for reason in Reason.values if f'<option value="{reason}"' in text}

    assert offered() == {"range", "backdated", "too-soon"}
    assert offered("reason=far") == {"range", "backdated", "too-soon", "far"}
    give_round(amina), Type.objects.filter(code="milk").update(place=True, photo="optional")
    assert offered() == set(Reason.values)
