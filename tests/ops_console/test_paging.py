"""No list grows without bound, and a total is always that of the whole."""

import pytest
from django.utils import timezone

from accounts.models import User
from ops_console import filters
from ops_console.views import lists
from records.db import keyset
from records.models import Endpoint, Phone
from records.web import views
from tests.helpers import command, rows_of
from tests.records.reports.pages import MARCH, read, rows, statement
from tests.records.reports.test_exports import csv


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    for module, name in [(lists, "LINES"), (lists, "PEOPLE"), (keyset, "BATCH"), (keyset, "PAGE")]:
        monkeypatch.setattr(module, name, 2)


def test_a_statement_is_paged_in_order_with_what_has_left_it(amina, olive):
    made = [amina.record(quantity=str(day), collected_at=f"2025-03-0{day}T07:00") for day in (5, 3, 1, 4, 2)]
    olive.send(olive.correction(made[1], source="417"))
    pages = [f"{statement('00417')}&page={n}" for n in (1, 2, 3)]
    quantities = [[row[5] for row in rows(olive, page) if row[0]] for page in pages]
    assert quantities == [["1 L", "2 L"], ["3 L", "4 L"], ["5 L"]]
    assert all("Milk 12 L 4 records" in read(olive, page) for page in pages)
    assert "Lines 3 to 4 of 5 are shown" in read(olive, pages[1]) and "Moved to" in read(olive, pages[1])
    assert [row["quantity"] for row in rows_of(csv(olive, pages[1]))] == ["1", "2", "4", "5"]


def test_totals_are_paged_and_their_sum_is_of_every_page(amina, olive):
    for source in ("00417", "00418", "417"):
        amina.record(source=source, quantity="10", collected_at="2025-03-10T07:00")
    last = f"/ops/totals/?{MARCH}&page=2"
    assert rows(olive, last) == [["Mary Kamau (00417)", "Milk", "1", "10 L"]]
    assert "Milk 30 L 3 records Lines 3 to 3 of 3 are shown" in read(olive, last)
    assert len(rows_of(csv(olive, last))) == 3
    assert [len(rows(olive, f"/ops/totals/?{MARCH}&page={page}")) for page in ("", "x", "99")] == [2, 2, 1]


def test_people_are_paged_and_found_however_they_are_written(ada):
    def usernames(query):
        return [row[2] for row in rows(ada, f"/ops/setup/people/?{query}")]

    User.objects.filter(username="oscar").update(name="Oscar Ng’ombé")
    assert [usernames(f"page={n}") for n in (1, 2, 3)] == [["ada", "amina"], ["brian", "olive"], ["oscar"]]
    assert usernames("q=ng'ombe") == ["oscar"]
    assert usernames("q=zz") == [] and "Nobody matches." in read(ada, "/ops/setup/people/?q=zz")


@pytest.mark.parametrize("kind", ["keys", "webhooks"])
def test_keys_and_webhooks_are_paged(ada, kind):
    for n in range(3):
        command("add_api_key", "amina")
        Endpoint.objects.create(
            url="http://127.0.0.1/", secret=str(n), created_at=timezone.now(), active=False
        )
    assert [len(rows(ada, f"/ops/setup/{kind}/?page={n}")) for n in (1, 2)] == [2, 1]
    assert 'href="?page=2" rel="next"' in ada.get(f"/ops/setup/{kind}/").text


def test_the_choice_of_whose_slip_it_is_is_paged_and_searched(olive):
    assert "amina" not in read(olive, "/ops/records/slip/?page=2")
    assert "brian" in read(olive, "/ops/records/slip/?page=2")
    assert "oscar" in read(olive, "/ops/records/slip/?q=OSC")


def test_a_collectors_day_lists_only_the_latest_changes_to_other_days(amina, olive, monkeypatch):
    monkeypatch.setattr(views, "MOST_BESIDE", 1)
    first, second = (amina.record(collected_at=f"2025-03-0{day}T07:00") for day in (1, 2))
    for record in (first, second):
        olive.send(olive.correction(record, quantity="3"))
    page = amina.get("/records/?day=2025-03-03").text
    assert str(second.id) in page and str(first.id) not in page and "Only the latest" in page


def test_phones_are_paged(amina, olive):
    for name in "abc":
        Phone.objects.create(user=amina.user, name=name, last_contact=timezone.now())
    assert [len(rows(olive, f"/ops/phones/?page={n}")) for n in (1, 2)] == [2, 1]


def test_among_very_many_people_a_filter_takes_a_username(amina, brian, olive, monkeypatch):
    amina.record(), brian.record()
    address = "/ops/records/?collector=amina"
    assert '<option value="oscar"' in olive.get(address).text
    monkeypatch.setattr(filters, "MOST_OFFERED", 4)
    page = olive.get(address).text
    assert "oscar" not in page and 'name="collector" value="amina"' in page and len(rows(olive, address)) == 1
