"""Disputes, from both sides."""

import re
from functools import partial

import pytest

from records.models import Dispute, Record, Source
from tests.helpers import answer, at_once, books, flag_lookalikes, form_in


def reverse(person, dispute):
    return person.send(form_in(person.get(f"/ops/disputes/{dispute.id}/")) | {"reason": "I misheard"})


def conflict(cast):
    return cast.amina.dispute()


def reference(cast):
    cast.amina.submit(reference="7")
    return Dispute.objects.get(id=cast.amina.submit(reference="7", quantity="15").outcome.dispute_id)


def unlisted(cast):
    cast.amina.record()
    cast.amina.send(cast.amina.form(source="The new farm", unlisted="yes", quantity="15"))
    return Dispute.objects.get(kind="invalid")


def lookalike(cast):
    cast.brian.record(), cast.amina.record()
    return flag_lookalikes().get()


def wanting(cast, **values):
    cast.amina.send(cast.amina.request(cast.amina.record(), **values))
    return Dispute.objects.get(kind="reported")


correction, withdrawal = partial(wanting, quantity="15"), partial(wanting, withdraw="yes")


@pytest.mark.parametrize(
    ("opening", "decision", "mended", "effect", "after"),
    [
        (conflict, "record", {}, "Milk +15\xa0L", (2, 27.5)),
        (conflict, "correct", {}, "Milk +2.5\xa0L", (1, 15)),
        (conflict, "discard", {}, "No change to totals", (1, 12.5)),
        (reference, "record", {"reference": "8"}, "Milk +15\xa0L", (2, 27.5)),
        (reference, "record", {"reference": ""}, "Milk +15\xa0L", (2, 27.5)),
        (reference, "correct", {}, "Milk +2.5\xa0L", (1, 15)),
        (reference, "discard", {}, "No change to totals", (1, 12.5)),
        (unlisted, "record", {"source": "417"}, "Milk +15\xa0L", (2, 27.5)),
        (unlisted, "discard", {}, "No change to totals", (1, 12.5)),
        (lookalike, "both-real", {}, "No change to totals", (2, 25)),
        (lookalike, "void-record", {}, "Milk -12.5\xa0L", (1, 12.5)),
        (lookalike, "void-twin", {}, "Milk -12.5\xa0L", (1, 12.5)),
        (correction, "apply", {}, "Milk +2.5\xa0L", (1, 15)),
        (correction, "decline", {}, "No change to totals", (1, 12.5)),
        (withdrawal, "apply", {}, "Milk -12.5\xa0L", None),
    ],
)
def test_a_decision_does_what_it_said_and_can_be_reversed_and_made_again(
    cast, opening, decision, mended, effect, after
):
    dispute = opening(cast)
    before, page = books(), cast.olive.get(f"/ops/disputes/{dispute.id}/").text
    assert re.search(rf'value="{decision}".*?<small>(.*?)</small>', page, re.DOTALL)[1] == effect
    for _ in range(2):
        assert cast.olive.decide(dispute, decision, **mended).status_code == 303
        assert books().get("milk") == after
        assert "rang the farm" in cast.amina.get(dispute.get_absolute_url()).text
        assert reverse(cast.oscar, dispute).status_code == 303
        assert (books(), Dispute.objects.get(id=dispute.id).state) == (before, "open")
    assert Record.objects.count() <= 2


def test_a_recorded_dispute_keeps_its_time_and_a_correction_keeps_the_records(amina, olive):
    blank, typed = amina.dispute(), amina.dispute(collected_at="2025-10-26T02:30:17+01:00")
    for dispute in (blank, typed):
        olive.decide(dispute, "record")
        assert Dispute.objects.get(id=dispute.id).result.collected_at == dispute.collected_at
    dispute = amina.dispute()
    when = dispute.record.collected_at
    olive.decide(dispute, "correct")
    assert Record.objects.get(id=dispute.record_id).collected_at == when


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"reason": " "}, "Give a reason"),
        ({"decision": "apply"}, "Choose a decision"),
        ({}, "This slip number is on"),
        ({"reference": "", "quantity": "x"}, "in digits"),
    ],
)
def test_a_decision_that_cannot_be_made_changes_nothing_and_keeps_the_input(cast, change, said):
    dispute = reference(cast)
    reply = cast.olive.decide(dispute, "record", note="typed here", **change)
    assert (reply.status_code, said in reply.text, form_in(reply)["note"]) == (422, True, "typed here")
    assert (books(), Dispute.objects.get().state) == ({"milk": (1, 12.5)}, "open")


def test_an_operator_may_record_for_a_source_that_was_retired_meanwhile(amina, olive):
    dispute = amina.dispute()
    Source.objects.update(active=False)
    olive.decide(dispute, "record")
    assert books() == {"milk": (2, 27.5)}


def test_two_operators_at_once_have_one_effect_and_the_second_is_told(cast):
    dispute = cast.amina.dispute()
    forms = {
        cast.olive: cast.olive.decision(dispute, "record"),
        cast.oscar: cast.oscar.decision(dispute, "correct"),
    }
    replies = at_once(*(partial(person.send, form) for person, form in forms.items()))
    won, lost = sorted(replies, key=lambda reply: reply.status_code)
    dispute.refresh_from_db()
    assert (won.status_code, lost.status_code) == (303, 412)
    assert f"{dispute.decided_by} has already decided this. {dispute.get_decision_display()}" in lost.text
    assert books()["milk"] == {"record": (2, 27.5), "correct": (1, 15)}[dispute.decision]


def test_a_decision_about_a_record_that_changed_is_shown_again(cast):
    dispute = cast.amina.dispute()
    form = cast.olive.decision(dispute, "correct")
    cast.oscar.send(cast.oscar.correction(dispute.record, quantity="13"))
    reply = cast.olive.send(form)
    assert (reply.status_code, "13\xa0L" in reply.text, books()) == (412, True, {"milk": (1, 13)})


def test_twins_cannot_be_voided_as_each_others_duplicates(cast):
    for _ in range(3):
        cast.amina.record()
    first, second = flag_lookalikes().order_by("collected_at")
    forms = [cast.olive.decision(first, "void-twin"), cast.oscar.decision(second, "void-record")]
    cast.ada.send(cast.ada.selection("void", first.record))
    assert [cast.olive.send(forms[0]).status_code, cast.oscar.send(forms[1]).status_code] == [412, 412]
    assert cast.olive.decide(first, "void-twin").status_code == 422
    assert books() == {"milk": (2, 25)}


def test_a_correction_that_was_corrected_since_is_not_reversed_blindly(amina, olive):
    dispute = amina.dispute()
    olive.decide(dispute, "correct")
    olive.send(olive.correction(dispute.record, quantity="16"))
    assert "changed since" in reverse(olive, dispute).text
    assert books() == {"milk": (1, 16)}


def test_deciding_goes_on_to_the_next_under_the_same_filters(amina, brian, olive):
    skipped, first, _, third = amina.dispute(), amina.dispute(), brian.dispute(), amina.dispute()
    page = olive.get(f"/ops/disputes/{first.id}/?collector=amina")
    for expected in (f"{third.id}/", f"{skipped.id}/", ""):
        page = olive.send(form_in(page) | {"decision": "discard", "reason": "r"}, follow=True)
        assert page.redirect_chain[-1][0] == f"/ops/disputes/{expected}?collector=amina"


@pytest.mark.parametrize(
    ("meant", "after", "state"),
    [("another", (2, 27.5), "decided"), ("mistake", (1, 12.5), "decided"), ("correction", (1, 12.5), "open")],
)
def test_a_collector_answers_their_conflict_but_never_changes_the_record(amina, olive, meant, after, state):
    dispute = amina.dispute()
    form = form_in(amina.get(dispute.get_absolute_url()))
    assert amina.send(form | {"meant": meant}).status_code == 303
    assert amina.send(form | {"meant": "another", "token": "0" * 32}).status_code == 412
    dispute.refresh_from_db()
    assert (books()["milk"], dispute.state, dispute.record.version) == (after, state, 1)
    assert ("is a correction" in olive.get(f"/ops/disputes/{dispute.id}/").text) == (meant == "correction")


def test_another_source_leads_with_another_collection_and_names_both(amina):
    page = amina.get(amina.dispute(source="417").get_absolute_url()).text
    assert re.findall('name="meant" value="(.*?)"', page) == ["another", "correction", "mistake"]
    assert "from Mary Kamau and the second from Hill Farm" in page


def test_another_collection_needs_its_own_slip_number(amina):
    dispute = amina.dispute({"reference": "7"}, reference="7")
    refused = amina.send(form_in(amina.get(dispute.get_absolute_url())) | {"meant": "another"})
    assert "This slip number is on" in refused.text
    amina.send(form_in(refused) | {"meant": "another", "reference": "8"})
    assert books(reference="8") == {"milk": (1, 15)}


@pytest.mark.parametrize("opening", [reference, unlisted, lookalike, withdrawal])
def test_a_collector_decides_nothing_else(cast, opening):
    dispute, form = opening(cast), cast.amina.form(meant="mistake")
    form.action = dispute.get_absolute_url()
    assert (cast.amina.send(form).status_code, Dispute.objects.get().state) == (412, "open")


def test_a_collector_never_sees_anothers_side(cast):
    dispute = lookalike(cast)
    for decision in ("", "void-twin"):
        cast.olive.decide(dispute, decision)
        for path in (dispute.get_absolute_url(), dispute.record.get_absolute_url(), "/records/"):
            page = cast.amina.get(path).text
            assert (
                "brian" not in page and dispute.twin.receipt not in page and str(dispute.twin_id) not in page
            )
    assert cast.brian.get(dispute.get_absolute_url()).status_code == 404


def test_the_list_shows_each_decision_and_its_reason(amina, olive):
    olive.decide(amina.dispute(), "discard", reason="sent by accident")
    olive.send(olive.selection("void", amina.record(collected_at="2025-01-01T10:00"), reason="wrong farm"))
    page = amina.get("/records/").text
    assert all(
        text in page for text in ("Discarded", "sent by accident", "Void: does not count", "wrong farm")
    )


def test_a_record_has_one_open_request_and_the_request_changes_nothing(amina):
    record = amina.record()
    assert "Change what is wrong" in amina.send(amina.request(record)).text
    assert amina.send(amina.request(record, quantity="1")).status_code == 303
    second = amina.send(amina.request(record, quantity="2"))
    assert ("already has a request" in second.text, form_in(second)["quantity"]) == (True, "2")
    assert (books(), Dispute.objects.count()) == ({"milk": (1, 12.5)}, 1)


def test_an_unlisted_source_needs_a_name_and_a_sound_quantity(amina, olive):
    assert amina.send(amina.form(unlisted="yes", source="")).status_code == 422
    refused = amina.send(amina.form(unlisted="yes", source="Mill", quantity="x"))
    form = form_in(refused) | {"quantity": "3"}
    assert (
        answer(amina.send(form))
        == answer(amina.send(form))
        == (303, Dispute.objects.get().get_absolute_url())
    )
    olive.decide(Dispute.objects.get(), "record", source="417")
    assert Record.objects.get().receipt == Dispute.objects.get().receipt


def test_an_operators_input_survives_a_sign_in_with_scripts_off(amina, olive):
    form = olive.decision(amina.dispute(), "record", reason="a long story")
    del olive.client.cookies["sessionid"]
    again = olive.sign_in(olive.send(form))
    assert "a long story" in again.text and books() == {"milk": (1, 12.5)}
    olive.send(form_in(again))
    assert books() == {"milk": (2, 27.5)}


@pytest.mark.parametrize("first_decision", [(0, "void-record"), (1, "void-twin")])
def test_a_collection_typed_three_times_can_be_brought_down_to_one(amina, olive, first_decision):
    for _ in range(3):
        amina.record()
    olive.decide(flag_lookalikes().order_by("collected_at")[first_decision[0]], first_decision[1])
    for flag in flag_lookalikes().open():
        olive.decide(flag, "void-record" if flag.record.live and flag.twin.live else "both-real")
    assert (books(), Dispute.objects.open().count()) == ({"milk": (1, 12.5)}, 0)


def test_a_first_that_does_not_count_is_not_said_to_stand(amina, olive):
    dispute = amina.dispute()
    olive.send(olive.selection("void", dispute.record))
    page = amina.get(dispute.get_absolute_url()).text
    assert "The first stands" not in page and "does not count at present" in page


def test_applying_a_request_changes_only_what_was_asked(cast):
    request = correction(cast)
    cast.olive.send(cast.olive.correction(request.record, source="417", reference="S9"))
    assert re.findall("<mark>(.*?)</mark>", cast.olive.get(f"/ops/disputes/{request.id}/").text) == [
        "15\xa0L"
    ]
    cast.olive.decide(request, "apply")
    assert books(source__code="417", reference="S9") == {"milk": (1, 15)}


def test_a_reversal_does_not_void_the_last_copy(amina, olive):
    dispute = amina.dispute(quantity="12.5", note="again")
    olive.decide(dispute, "record")
    olive.decide(flag_lookalikes().get(), "void-twin")
    assert "Reverse that first" in reverse(olive, dispute).text
    assert books() == {"milk": (1, 12.5)}


def test_what_counts_cannot_be_called_discarded(amina, olive):
    dispute = amina.dispute()
    olive.decide(dispute, "record"), reverse(olive, dispute)
    olive.send(olive.selection("reinstate", Record.objects.get(status="void")))
    assert [olive.decide(dispute, decision).status_code for decision in ("discard", "record")] == [422, 303]
    assert books() == {"milk": (2, 27.5)}


def test_clearing_a_time_in_the_future_does_not_let_it_in(amina, olive):
    dispute = amina.dispute(collected_at="2999-01-01T00:00")
    assert "in the future" in olive.decide(dispute, "record", collected_at="").text


def test_a_dispute_is_shown_with_every_total_that_it_could_change(cast):
    request = wanting(cast, source="417", type="gold")
    cast.brian.record()
    flag = flag_lookalikes().get()
    record = request.record
    for path in (
        "totals/?type=milk&collector=amina",
        f"totals/source/{record.source_id}/",
        f"handovers/{record.collector_id}/{record.type_id}/",
    ):
        page = cast.olive.get(f"/ops/{path}").text
        assert str(request.id) in page and str(flag.id) in page, path
