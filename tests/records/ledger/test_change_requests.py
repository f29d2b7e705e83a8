"""A collector's say in what the office holds: notes, and changing or taking back a request."""

import pytest

from records.ledger import notes
from records.models import Dispute
from tests.helpers import answer, books, form_in
from tests.records.ledger.test_decisions import conflict, correction, reference, reverse, unlisted, withdrawal


def note(person, dispute, text):
    return form_in(person.get(dispute.get_absolute_url()), "message") | {"message": text}


def mending(cast, request):
    return form_in(cast.amina.get(f"/records/{request.record_id}/report/?mend={request.id}"))


def taking_back(person, request):
    return form_in(person.get(request.get_absolute_url())) | {"take_back": request.version}


@pytest.mark.parametrize("opening", [conflict, reference, unlisted])
def test_a_note_is_stored_once_and_nobody_decides_without_seeing_it(cast, opening):
    dispute = opening(cast)
    deciding, form = cast.olive.decision(dispute, "discard"), note(cast.amina, dispute, "It is <the> mill")
    assert answer(cast.amina.send(form)) == answer(cast.amina.send(form)) == (303, dispute.get_absolute_url())
    stale = cast.olive.send(deciding)
    for page in (stale, cast.amina.get(dispute.get_absolute_url())):
        assert "It is &lt;the&gt; mill" in page.text
    assert (stale.status_code, notes.on(dispute).count(), books()) == (412, 1, {"milk": (1, 12.5)})


def test_a_conflict_can_be_answered_after_a_note(amina):
    dispute = amina.dispute()
    amina.send(note(amina, dispute, "Which is right?"))
    amina.send(form_in(amina.get(dispute.get_absolute_url())) | {"meant": "another"})
    assert books() == {"milk": (2, 27.5)}


def test_a_note_that_is_not_taken_is_back_on_the_screen(cast, monkeypatch):
    dispute = unlisted(cast)
    form = note(cast.amina, dispute, "By the mill")
    assert "Type your note" in cast.amina.send(form | {"message": " "}).text
    monkeypatch.setattr(notes, "MOST", 0)
    assert form_in(cast.amina.send(form), "message")["message"] == "By the mill"
    cast.olive.decide(dispute, "discard")
    late = cast.amina.send(form)
    assert (late.status_code, "By the mill" in late.text, notes.on(dispute).count()) == (412, True, 0)


def test_only_its_collector_speaks_for_a_dispute(cast):
    request, held = correction(cast), conflict(cast)
    for person, status in [(cast.brian, 404), (cast.olive, 412)]:
        assert person.send(person.form(message="x").to(held.get_absolute_url())).status_code == status
        assert person.send(person.form(take_back="1").to(request.get_absolute_url())).status_code == status
    assert cast.amina.send(cast.amina.form(take_back="1").to(held.get_absolute_url())).status_code == 412
    assert set(Dispute.objects.values_list("version", flat=True)) == {1}


@pytest.mark.parametrize("opening", [correction, withdrawal])
@pytest.mark.parametrize(
    ("change", "after"), [({"quantity": "16"}, {"milk": (1, 16)}), ({"withdraw": "yes"}, {})]
)
def test_a_request_can_be_changed_into_any_other(cast, opening, change, after):
    request = opening(cast)
    form = mending(cast, request)
    assert (form["quantity"], form["reason"]) == ("15" if request.submitted else "12.5", "my thumb slipped")
    assert answer(cast.amina.send(form | change)) == (303, request.get_absolute_url())
    cast.olive.decide(Dispute.objects.get(), "apply")
    assert books() == after


def test_a_request_decided_while_it_was_being_changed_can_be_sent_as_a_new_one(cast):
    request = correction(cast)
    form = mending(cast, request) | {"quantity": "16"}
    cast.olive.decide(request, "decline")
    late = cast.amina.send(form)
    assert (late.status_code, "Request declined" in late.text) == (412, True)
    cast.amina.send(form_in(late))
    assert Dispute.objects.open().get().quantity == 16_000


def test_a_request_taken_back_cannot_be_applied_and_makes_room_for_another(cast):
    request = correction(cast)
    applying = cast.olive.decision(request, "apply")
    assert cast.amina.send(taking_back(cast.amina, request)).status_code == 303
    assert [cast.olive.send(applying).status_code, reverse(cast.olive, request).status_code] == [412, 422]
    assert cast.amina.send(cast.amina.request(request.record, quantity="1")).status_code == 303
    assert books() == {"milk": (1, 12.5)}


def test_a_request_that_was_applied_cannot_be_taken_back(cast):
    request = correction(cast)
    form = taking_back(cast.amina, request)
    cast.olive.decide(request, "apply")
    assert (cast.amina.send(form).status_code, Dispute.objects.get().decision) == (412, "apply")
