"""The pages of records and disputes tell the true state, and their messages lead somewhere."""

import re

import pytest

from records.ledger import standings
from records.models import Dispute
from records.web import comparisons
from tests.helpers import answer, entry, form_in, rescue_file
from tests.records.ledger.test_decisions import (
    conflict,
    correction,
    lookalike,
    reference,
    reverse,
    withdrawal,
)
from tests.records.ledger.test_lookalike_changes import merge


def states(page):
    return re.findall('class="state" data-state="(.*?)"', page.text.partition("<main")[2])


@pytest.mark.parametrize(
    ("opening", "decision", "then_void", "state"),
    [
        (conflict, "", False, "held"),
        (conflict, "record", False, "accepted"),
        (conflict, "record", True, "void"),
        (conflict, "correct", False, "corrected"),
        (conflict, "discard", False, "discarded"),
        (withdrawal, "apply", False, "void"),
        (lookalike, "void-record", False, "void"),
    ],
)
def test_the_console_and_the_api_give_the_collectors_state(cast, opening, decision, then_void, state):
    dispute = opening(cast)
    cast.olive.decide(dispute, decision)
    if then_void:
        cast.olive.send(cast.olive.selection("void", Dispute.objects.get().result))
    dispute = Dispute.objects.get()
    for subject in filter(None, [dispute, standings.of(dispute).record]):
        path = subject.get_absolute_url()
        assert states(cast.amina.get(path))[0] == states(cast.olive.get(f"/ops{path}"))[0] == state
        assert cast.amina.api("GET", path.strip("/")).json()["standing"] == state
    listed = cast.olive.get("/ops/disputes/?state=all")
    assert (states(listed), "struck" in listed.text) == ([state], state == "void")


def test_a_declined_request_stays_on_the_receipt(cast):
    request = correction(cast)
    cast.olive.decide(request, "decline", reason="The can was weighed")
    page = cast.amina.get(request.record.get_absolute_url()).text
    assert "Request declined" in page and "The can was weighed" in page


def test_an_applied_withdrawal_is_struck_out(cast):
    request = withdrawal(cast)
    assert "struck" not in cast.amina.get(request.get_absolute_url()).text
    cast.olive.decide(request, "apply")
    assert 'class="struck">12.5' in cast.amina.get(request.get_absolute_url()).text


def test_a_slip_used_again_is_shown_by_its_own_receipt(cast):
    held = reference(cast)
    assert held.receipt != held.record.receipt
    for path in ("/ops/disputes/", f"/ops/disputes/{held.id}/", held.get_absolute_url()):
        assert held.receipt in cast.olive.get(path).text, path


def test_a_rescued_double_is_to_be_discarded(amina, olive):
    record = amina.record(reference="7")
    olive.upload("/ops/phones/rescue/", "rescue.json", rescue_file(amina, entry({"reference": "7"})))
    page = olive.decide(Dispute.objects.get(), "record").text
    assert f"recorded already as {record.receipt}" in page and "leave it empty" not in page


def test_a_page_with_no_slip_field_names_both_records(cast, amina, olive):
    request = withdrawal(cast)
    olive.send(olive.correction(request.record, reference="7"))
    olive.decide(request, "apply")
    holder, cash = amina.record(reference="7"), amina.record(reference="7", type="cash", quantity="5")
    for page, record in [
        (reverse(olive, request), request.record),
        (olive.send(olive.selection("reinstate", request.record)), request.record),
        (olive.send(olive.selection("correct", cash, type="milk")), cash),
    ]:
        assert (
            f"both {record.receipt} and {holder.receipt}" in page.text and "leave it empty" not in page.text
        )


def test_a_bulk_correction_names_the_record_that_stops_it(amina, olive):
    whole, half = amina.record(quantity="3"), amina.record()
    page = olive.send(olive.selection("correct", whole, half, type="cash")).text
    assert f"{half.receipt} must be corrected on its own page: Type a whole number." in page


def test_decided_links_to_what_was_decided(amina, olive):
    dispute = amina.dispute()
    page = olive.send(olive.decision(dispute, "discard"), follow=True).text
    assert f'Decided. <a href="/ops/disputes/{dispute.id}/">' in page


@pytest.mark.parametrize("back", ["type=milk", "", None])
def test_acting_on_one_row_goes_back_to_where_it_was_chosen(amina, olive, back):
    record = amina.record()
    chosen = {"action": "approve", "rows": f"{record.id}.1"} | ({} if back is None else {"back": back})
    target = {"type=milk": "?type=milk", "": "", None: f"{record.id}/"}[back]
    page = olive.get("/ops/records/selected/", data=chosen)
    assert answer(olive.send(form_in(page))) == (303, f"/ops/records/{target}")


def test_what_the_site_wrote_in_a_history_is_said_in_the_readers_language(cast, monkeypatch):
    record = cast.amina.record()
    cast.olive.send(cast.olive.handover(cast.amina, "12.5"))
    merge(cast.ada, "00417", into="417")
    monkeypatch.setattr(comparisons, "_", str.upper)
    page = cast.olive.get(f"/ops/records/{record.id}/").text
    assert ">HANDOVER</q>" in page and "TWO SOURCES ARE ONE" in page and "was merged into" not in page
