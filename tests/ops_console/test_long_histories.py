"""One record's lists, and the choice of a person, are bounded too."""

import html
import re

import pytest

from accounts.models import ApiKey
from ops_console.views import lists
from records.db import keyset
from records.models import Dispute, Handover, Record
from tests.helpers import form_in

KEYS = "/ops/setup/keys/"


@pytest.fixture
def corrected(amina, olive):
    """A record that has gone from 1 L to 54 L, a litre at a time."""
    record = amina.record(quantity="1")
    for quantity in range(2, 55):
        olive.send(olive.correction(record, quantity=str(quantity)))
    return record


def changes(page):
    return [(int(a), int(b)) for a, b in re.findall(r"<del>(\d+)\sL</del> → <ins>(\d+)\sL", page.text)]


def pages(person, address):
    first = person.get(address)
    return first, person.get(address + html.unescape(re.search(r'href="([^"]+)" rel="next"', first.text)[1]))


def disputes(page):
    return set(re.findall(r"disputes/([0-9a-f-]{36})/", page.text))


def offered(page):
    return {int(id) for id in re.findall(r'<option value="(\d+)"', page.text)}


def test_a_records_history_is_paged_and_loses_no_change(corrected, olive):
    first, second = pages(olive, f"/ops/records/{corrected.id}/")
    assert changes(first) == [(n, n + 1) for n in range(1, 50)]
    assert changes(second) == [(n, n + 1) for n in range(50, 54)]


def test_a_very_stale_correction_shows_the_latest_changes(corrected, olive):
    page = olive.send(olive.correction(corrected, quantity="99") | {"version": 1})
    assert changes(page) == [(n, n + 1) for n in range(4, 54)]


def test_a_records_disputes_are_paged(amina, olive, monkeypatch):
    monkeypatch.setattr(keyset, "PAGE", 2)
    form = amina.form()
    for quantity in "1234":
        amina.send(form | {"quantity": quantity})
    record = Record.objects.get()
    first, second = map(disputes, pages(olive, f"/ops/records/{record.id}/"))
    assert (len(first), len(second)) == (2, 1)
    assert first | second == {str(each.id) for each in record.disputes.all()}


def test_a_statement_shows_a_lines_latest_changes_and_leads_to_the_rest(corrected, olive):
    page = olive.get(f"/ops/totals/source/{corrected.source_id}/")
    assert changes(page) == [(n, n + 1) for n in range(44, 54)]
    assert f'{corrected.id}/">Earlier changes' in page.text


def test_a_disputes_history_is_paged(amina, olive, monkeypatch):
    monkeypatch.setattr(keyset, "PAGE", 2)
    form = amina.form()
    for quantity in "12":
        amina.send(form | {"quantity": quantity})
    dispute = Dispute.objects.get()
    olive.decide(dispute, "discard", reason="a slip of the thumb")
    address = f"/ops/disputes/{dispute.id}/"
    olive.send(form_in(olive.get(address)) | {"reason": "she says otherwise"})
    first, second = pages(olive, address)
    assert "of the thumb</q>" in first.text and "otherwise</q>" not in first.text
    assert "of the thumb</q>" not in second.text and "otherwise</q>" in second.text


def test_a_records_handovers_are_paged(amina, olive, monkeypatch):
    record = amina.record(quantity="1")
    for quantity in "234":
        olive.send(olive.handover(amina, "1"))
        olive.send(olive.correction(record, quantity=quantity))
    monkeypatch.setattr(keyset, "PAGE", 2)
    both = pages(olive, f"/ops/records/{record.id}/")
    first, second = (re.findall(r"handovers/([0-9a-f-]{36})/", page.text) for page in both)
    assert len(first) == 2
    assert first + second == [str(each.id) for each in Handover.objects.order_by("signed_at")]


def test_a_key_is_made_for_someone_who_has_to_be_searched_for(ada, olive, monkeypatch):
    monkeypatch.setattr(lists, "PEOPLE", 2)
    page = ada.get(KEYS)
    assert len(offered(page)) == 2 and olive.user.id not in offered(page) and "Not everyone" in page.text
    found = ada.get(f"{KEYS}?q=OLIVE")
    assert offered(found) == {olive.user.id}
    refused = ada.send(form_in(found, "secret") | {"name": "", "user": olive.user.id})
    assert f'<option value="{olive.user.id}" selected' in refused.text
    ada.send(form_in(refused, "secret") | {"name": "Scale"})
    assert ApiKey.objects.get(name="Scale").user == olive.user
