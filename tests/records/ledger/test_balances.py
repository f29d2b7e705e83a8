"""Handovers that stop at a time, and those that carry what is owed."""

import html
from functools import partial

import pytest
from django.core.management import CommandError
from django.db import IntegrityError
from django.utils.html import strip_tags

from records.models import Event, Handover, Type
from records.reports import outstanding
from tests.helpers import at_once, books, command, entry, form_in, rows_of, without_triggers


def handed(way, code="cash"):
    Type.objects.filter(code=code).update(handover=way)


def hand_in(cast, counted, recorded=None, **values):
    if recorded:
        cast.amina.record(type="cash", quantity=recorded)
    return cast.olive.send(cast.olive.handover(cast.amina, counted, "cash", **values))


def owing(cast):
    handed("owed")
    hand_in(cast, "800", "1000", reason="short")
    return cast


def address(cast, code="cash"):
    return f"/ops/handovers/{cast.amina.user.id}/{Type.objects.get(code=code).id}/"


def writing_off(cast, amount="50", by=None):
    page = (by or cast.olive).get(f"{address(cast)}write-off/")
    return form_in(page) | {"amount": amount, "reason": "a forged note"}


def debts():
    return {(each.collector.username, each.type.code): each.owed / 1000 for each in outstanding.debts()}


def words(page):
    return " ".join(html.unescape(strip_tags(page.text)).split())


def test_a_shortage_is_carried_until_it_is_paid_in_and_paying_needs_no_reason(cast):
    owing(cast)
    assert "amina Cash 200 KES" in words(cast.olive.get("/ops/"))
    hand_in(cast, "500", "500")
    assert debts() == {("amina", "cash"): 200}
    cast.amina.record(type="cash", quantity="300")
    assert "Owed before200 KES Expected500 KES" in words(cast.olive.get(address(cast)))
    hand_in(cast, "450")
    assert [each.in_all for each in outstanding.due()] == [50_000]
    hand_in(cast, "50")  # With no new record.

    assert (debts(), outstanding.due()) == ({}, [])
    assert [each.unexplained for each in Handover.objects.order_by("signed_at")] == [-200_000, 0, 0, 0]
    assert "There is nothing to hand over." in cast.olive.get(address(cast)).text
    command("verify")


@pytest.mark.parametrize(("counted", "difference"), [("99", "-1 KES"), ("301", "by 1 KES")])
def test_a_new_shortage_or_more_than_is_owed_needs_a_reason(cast, counted, difference):
    assert difference in hand_in(owing(cast), counted, "100").text
    assert debts() == {("amina", "cash"): 200}


def test_cash_that_came_before_its_record_is_a_credit_which_the_record_uses_up(cast):
    handed("owed")
    hand_in(cast, "700", "500", reason="one is still on the phone")
    assert "200 KES in credit" in words(cast.amina.get("/handovers/"))
    assert hand_in(cast, "0", "200").status_code == 303
    assert debts() == {}


def test_a_write_off_takes_a_reason_and_no_more_than_is_owed_and_the_collector_sees_it(cast):
    olive = owing(cast).olive
    assert "up to 200 KES" in words(olive.send(writing_off(cast, "201")))
    assert "up to 200 KES" in words(olive.send(writing_off(cast, "0")))
    assert "Give a reason" in olive.send(writing_off(cast) | {"reason": ""}).text
    olive.send(writing_off(cast))

    assert debts() == {("amina", "cash"): 150}
    theirs = words(cast.amina.get("/handovers/"))
    assert "You owe 150 KES" in theirs and "Written off50 KES" in theirs and "a forged note" in theirs
    assert "Owed: 150 KES" in words(cast.amina.get("/records/"))
    assert "KES" not in cast.brian.get("/handovers/").text
    assert "Wrote off what was owed" in olive.get("/ops/activity/").text
    told = Event.objects.filter(type="handover.signed").latest("id").data
    assert (told["brought_forward"], told["written_off"], told["owed"]) == ("200", "50", "150")
    exported = rows_of(
        b"".join(olive.get("/ops/handovers/?export=csv").streaming_content).decode("utf-8-sig")
    )
    assert [(row["written_off"], row["owed"]) for row in exported] == [("0", "200"), ("50", "150")]
    command("verify")


def test_of_a_write_off_and_a_payment_made_at_once_only_one_stands(cast):
    owing(cast)
    paying, forgiving = cast.olive.handover(cast.amina, "200", "cash"), writing_off(cast, "200", cast.oscar)
    replies = at_once(partial(cast.olive.send, paying), partial(cast.oscar.send, forgiving))

    assert sorted(reply.status_code for reply in replies) == [303, 412]
    assert (debts(), Handover.objects.count()) == ({}, 2)


def test_nobody_writes_off_their_own_debt(cast):
    handed("owed")
    cast.oscar.record(type="cash", quantity="100")
    cast.olive.send(cast.olive.handover(cast.oscar, "0", "cash", reason="left at home"))
    page = cast.oscar.get(
        f"/ops/handovers/{cast.oscar.user.id}/{Type.objects.get(code='cash').id}/write-off/"
    )

    assert cast.oscar.send(form_in(page) | {"amount": "100", "reason": "mine"}).status_code == 422
    assert debts() == {("oscar", "cash"): 100}


def test_a_difference_that_was_only_noted_never_becomes_a_debt(cast):
    hand_in(cast, "800", "1000", reason="short")
    signing = cast.amina.record(type="cash", quantity="5") and cast.olive.handover(cast.amina, "5", "cash")
    handed("owed")

    assert debts() == {} and [each.in_all for each in outstanding.due()] == [5000]
    assert cast.olive.send(signing).status_code == 412


def test_a_type_goes_on_carrying_while_anything_is_owed(cast):
    page = f"/ops/setup/types/{Type.objects.get(code='cash').id}/"
    refused = owing(cast).ada.send(form_in(cast.ada.get(page)) | {"handover": ""})
    assert "still owed" in refused.text
    hand_in(cast, "200")
    cast.ada.send(form_in(cast.ada.get(page)) | {"handover": ""})
    assert Type.objects.get(code="cash").handover == "noted"


def test_a_type_that_is_not_handed_over_is_never_due_unless_a_record_leaves_it(cast):
    command("add_type", "waste", "--name", "Waste", "--unit", "kg", "--decimals", "0", "--handover", "none")
    stays, leaves = (cast.amina.record(type="waste", quantity=n) for n in "12")
    assert outstanding.due() == [] and "not handed over" in cast.olive.get(address(cast, "waste")).text
    handed("noted", "waste")
    cast.olive.send(cast.olive.correction(stays, quantity="3"))
    cast.olive.send(cast.olive.correction(leaves, type="cash"))

    assert [(each.type.code, each.expected) for each in outstanding.due()] == [("cash", 2000)]
    handed("none")
    assert outstanding.due() == []


def test_a_sheet_that_stops_at_a_time_leaves_later_records_and_held_entries(cast):
    for clock, litres in (("06:00", "5"), ("11:59:59", "6"), ("12:00", "20")):
        cast.amina.record(quantity=litres, collected_at=f"2026-03-02T{clock}")
    cast.amina.sync(entry({"quantity": "x", "collected_at": "2026-03-02T17:00"}))
    form = form_in(cast.olive.get(address(cast, "milk") + "?until=2026-03-02T12:00"))
    cast.amina.record(quantity="1", collected_at="2026-03-02T18:00")  # It outdates no morning sheet.
    signed = cast.olive.send(form | {"counted": "11"}, follow=True)

    assert "This sheet stops at Mar 2, 2026, 12:00" in words(signed)
    assert books(status="approved") == {"milk": (2, 11)}
    assert [each.expected for each in outstanding.due()] == [21_000]
    assert cast.olive.get(address(cast, "milk") + "?until=noon").status_code == 400


def test_the_database_refuses_an_unexplained_count_and_verify_a_broken_chain(cast):
    hand_in(owing(cast), "150", "100")
    last = Handover.objects.filter(reason="")
    with without_triggers():
        for wrong in (
            {"counted": 301_000},
            {"counted": 99_000},
            {"brought_forward": None},
            {"written_off": 1},
        ):
            with pytest.raises(IntegrityError):
                last.update(**wrong)
        last.update(brought_forward=100_000)

    with pytest.raises(CommandError):
        command("verify")
