"""What a decision saves is what its page showed."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from records.models import Dispute, Record, Type
from tests.helpers import books, form_in
from tests.records.ledger.test_decisions import correction, reverse, unlisted, wanting


def marked(page):
    return re.findall("<mark>(.*?)</mark>", page.text)


@pytest.mark.parametrize("own_edits", [{}, {"note": "rang twice"}])
def test_applying_again_after_a_stale_warning_keeps_the_other_operators_correction(cast, own_edits):
    request = wanting(cast, source="417")
    form = cast.olive.decision(request, "apply", **own_edits)
    cast.oscar.send(cast.oscar.correction(request.record, quantity="10"))
    stale = cast.olive.send(form)
    assert stale.status_code == 412
    assert cast.olive.send(form_in(stale)).status_code == 303
    assert books(source__code="417", note=own_edits.get("note", "")) == {"milk": (1, 10)}


def test_a_request_changed_under_the_operator_is_shown_and_applied_as_changed(cast):
    request = correction(cast)
    form = cast.olive.decision(request, "apply")
    page = cast.amina.get(f"/records/{request.record_id}/report/?mend={request.id}")
    cast.amina.send(form_in(page) | {"quantity": "16"})
    stale = cast.olive.send(form)
    assert (stale.status_code, marked(stale)) == (412, ["16\xa0L"])
    cast.olive.send(form_in(stale))
    assert books() == {"milk": (1, 16)}


@pytest.mark.parametrize(
    "corrected", [{"quantity": "16"}, {"collected_at": "2025-01-02T03:04", "source": "417"}]
)
def test_deciding_again_keeps_a_correction_made_in_between(amina, olive, corrected):
    dispute = amina.dispute()
    olive.decide(dispute, "record")
    made = Record.objects.filter(id=Dispute.objects.get().result_id)
    olive.send(olive.correction(made.get(), **corrected))
    before = made.values_list("quantity", "source", "collected_at", "status").get()
    reverse(olive, dispute), olive.decide(dispute, "record")
    assert made.values_list("quantity", "source", "collected_at", "status").get() == before


def test_a_correction_of_the_earlier_record_makes_an_open_page_stale(cast):
    dispute = cast.amina.dispute()
    cast.olive.decide(dispute, "record"), reverse(cast.olive, dispute)
    form, earlier = cast.olive.decision(dispute, "record"), Record.objects.get(status="void")
    cast.oscar.send(cast.oscar.selection("reinstate", earlier))
    cast.oscar.send(cast.oscar.correction(earlier, quantity="16"))
    stale = cast.olive.send(form)
    assert (stale.status_code, cast.olive.send(form_in(stale)).status_code) == (412, 303)
    assert books() == {"milk": (2, 28.5)}


def test_a_time_that_is_marked_as_differing_is_the_one_saved(amina, olive):
    dispute = amina.dispute({"now": timezone.now() - timedelta(days=2)})
    page = olive.get(f"/ops/disputes/{dispute.id}/")
    assert len(marked(page)) == 2 and "moves to" in page.text
    olive.decide(dispute, "correct")
    assert Record.objects.get().collected_at == dispute.collected_at


@pytest.mark.parametrize("how", [{"preview": "yes"}, {"reason": ""}])
def test_the_comparison_and_the_effects_follow_mended_values(amina, olive, how):
    page = olive.decide(amina.dispute(), "record", quantity="20", **how)
    assert marked(page) == ["20\xa0L"]
    assert "Milk +20\xa0L" in page.text and "Milk +7.5\xa0L" in page.text
    assert books() == {"milk": (1, 12.5)}


def another_collection(cast):
    page = cast.amina.get(cast.amina.dispute(quantity="999").get_absolute_url())
    return cast.amina, form_in(page), {"meant": "another"}


FORMS = {
    "another": another_collection,
    "request": lambda cast: (cast.amina, cast.amina.request(cast.amina.record(), quantity="999"), {}),
    "correct": lambda cast: (cast.olive, cast.olive.correction(cast.amina.record(), quantity="999"), {}),
    "use": lambda cast: (cast.olive, cast.olive.decision(cast.amina.dispute(quantity="999"), "correct"), {}),
    "mend": lambda cast: (
        cast.olive,
        cast.olive.decision(unlisted(cast), "record", source="417", quantity="999"),
        {},
    ),
    "ticked": lambda cast: (
        cast.olive,
        cast.olive.selection("correct", cast.amina.record(type="cash", quantity="999"), type="milk"),
        {},
    ),
}


@pytest.mark.parametrize("prepare", FORMS.values(), ids=FORMS)
def test_every_form_that_sets_a_quantity_asks_about_one_out_of_range(cast, prepare):
    Type.objects.filter(code="milk").update(high=200_000)
    person, form, button = prepare(cast)
    before = books(), Dispute.objects.count()
    asked = person.send(form | button)
    assert (asked.status_code, "Is 999 L right?" in asked.text) == (422, True)
    assert (books(), Dispute.objects.count()) == before
    assert person.send(form_in(asked) | button).status_code == 303
    assert (books(), Dispute.objects.count()) != before


def test_a_quantity_that_is_left_alone_is_not_asked_about_and_nor_is_a_program(amina, olive):
    Type.objects.filter(code="milk").update(high=200_000)
    record = amina.record(quantity="999")
    assert amina.send(amina.request(record, source="417")).status_code == 303
    assert olive.send(olive.correction(record, note="checked")).status_code == 303
    olive.api("PATCH", f"records/{record.id}", {"quantity": "998", "reason": "r"}, "k", **{"If-Match": "2"})
    assert books() == {"milk": (1, 998)}
