from functools import partial

from records.models import Dispute, Record
from tests.helpers import MILK, answer, at_once, books, flag_lookalikes, form_in


def test_a_records_page_shows_who_changed_what_and_why(cast):
    record = cast.amina.record()
    cast.olive.send(cast.olive.selection("approve", record, reason=""))
    cast.olive.send(cast.olive.correction(record, quantity="21.5", source="417"))
    assert Record.objects.get().status == "accepted"
    cast.oscar.send(cast.oscar.selection("void", record, reason="never happened"))
    assert books() == {}
    cast.oscar.send(cast.oscar.selection("reinstate", record))
    assert (books(source__code="417"), Record.objects.get().version) == ({"milk": (1, 21.5)}, 5)
    for page in (
        cast.olive.get(f"/ops/records/{record.id}/").text,
        cast.amina.get(f"/records/{record.id}/").text,
    ):
        assert "<del>12.5\xa0L</del> → <ins>21.5\xa0L</ins>" in page
        assert all(text in page for text in ("misread", "olive", "never happened", "oscar", "Reinstated"))


def test_a_repeat_of_the_first_form_changes_nothing_after_a_void(amina, olive):
    form = amina.form()
    first = amina.send(form)
    olive.send(olive.selection("void", Record.objects.get()))
    assert answer(amina.send(form)) == answer(first)
    assert "Accepted" not in amina.get(first["Location"]).text and books() == {}


def test_a_stale_edit_shows_what_changed_and_keeps_both_peoples_work(cast):
    record = cast.amina.record()
    mine = cast.olive.correction(record, quantity="13")
    cast.oscar.send(cast.oscar.correction(record, source="417", reason="wrong farm"))
    stale = cast.olive.send(mine)
    assert (stale.status_code, "wrong farm" in stale.text, books()) == (412, True, {"milk": (1, 12.5)})
    cast.olive.send(form_in(stale))
    assert books(source__code="417") == {"milk": (1, 13)}


def test_two_corrections_at_once_make_one_version(cast):
    record = cast.amina.record()
    sends = [
        partial(who.send, who.correction(record, quantity=n))
        for who, n in [(cast.olive, "1"), (cast.oscar, "2")]
    ]
    assert sorted(reply.status_code for reply in at_once(*sends)) == [303, 412]
    assert (books()["milk"][1] in (1, 2), Record.objects.get().version) == (True, 2)


def test_a_token_sent_again_with_other_values_changes_nothing(amina, olive):
    form = olive.correction(amina.record(), quantity="1")
    olive.send(form)
    reply = olive.send(form | {"quantity": "2"})
    assert (reply.status_code, form_in(reply)["quantity"], books()) == (412, "2", {"milk": (1, 1)})


def test_a_time_that_is_left_alone_is_not_parsed_again(amina, olive, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    record = amina.record(collected_at="2025-10-26T02:30:17+01:00")
    olive.send(olive.correction(record, quantity="1"))
    assert (Record.objects.get().collected_at, books()) == (record.collected_at, {"milk": (1, 1)})


def test_only_the_selected_rows_change_and_all_or_none(cast):
    olive, (first, second, third) = cast.olive, (cast.amina.record(quantity=n) for n in "124")
    form = olive.selection("void", first, second)
    cast.oscar.send(cast.oscar.correction(second, note="checked by Oscar"))
    stale = olive.send(form)
    assert (stale.status_code, "checked by Oscar" in stale.text, books()) == (412, True, {"milk": (3, 7)})
    olive.send(olive.selection("void", first, second))
    olive.send(olive.selection("approve", first, third))
    assert books() == books(status="approved") == {"milk": (1, 4)}
    olive.send(olive.selection("reinstate", first, second))
    olive.send(olive.selection("correct", first, third, type="cash"))
    assert books() == {"milk": (1, 2), "cash": (2, 5)}


def test_a_change_of_type_never_rounds(amina, olive):
    assert "whole number" in olive.send(olive.selection("correct", amina.record(), type="cash")).text
    assert books() == {"milk": (1, 12.5)}


def test_a_void_frees_its_slip_number_and_cannot_take_it_back(amina, olive):
    first = amina.record(reference="7")
    olive.send(olive.selection("void", first))
    amina.record(reference="7", quantity="1")
    assert "This slip number is on" in olive.send(olive.selection("reinstate", first)).text
    assert books() == {"milk": (1, 1)}


def test_a_paper_slip_shows_who_entered_it_and_is_compared_across_its_day(amina, olive):
    typed = amina.record(collected_at="2025-03-30T17:00")
    amina.record(collected_at="2025-03-29T23:00")
    page = olive.get(f"/ops/records/slip/{amina.user.id}/")
    form = form_in(page) | MILK | {"collected_at": "2025-03-30T06:00"}
    receipt = olive.send(form)["Location"]
    assert "Entered from paper by</dt><dd>olive" in amina.get(receipt).text
    assert receipt in olive.get(page.redirect_chain[-1][0]).text
    assert [(flag.record, flag.twin.entered_by) for flag in flag_lookalikes()] == [(typed, olive.user)]
    olive.send(form | {"quantity": "9"})
    assert 'name="meant"' not in amina.get(Dispute.objects.get(kind="conflict").get_absolute_url()).text
    assert books(collector=amina.user) == {"milk": (3, 37.5)}
