"""A source that stands for many people is left out of look-alikes, and the worker's locks are brief."""

from itertools import pairwise

import pytest
from django.db import connection
from django.utils import timezone

from records.history import feed
from records.ledger import lookalikes, twins
from records.models import Dispute, Record, Source
from tests.helpers import books, flag_lookalikes, form_in
from tests.records.ledger.test_bulk_decisions import identical
from tests.records.ledger.test_decisions import reverse
from tests.records.ledger.test_lookalike_changes import merge
from tests.records.ledger.test_lookalikes import at


def page_of(code="00417"):
    return f"/ops/setup/sources/{Source.objects.get(code=code).id}/"


def share(admin, shared="on"):
    assert admin.send(form_in(admin.get(page_of())) | {"shared": shared}).status_code == 303


def test_marking_it_closes_its_flags_says_why_and_raises_no_more(amina, olive, ada):
    identical(amina, 3), identical(amina, 2, source="417")
    conflict = amina.dispute()
    share(ada)
    closed = Dispute.objects.filter(state="decided")
    assert list(closed.values_list("decision", "decided_by")) == [("shared", None)] * 2
    assert "the source is shared" in olive.get(f"/ops/disputes/{closed[0].id}/").text
    assert "the source is shared" in amina.get(closed[0].get_absolute_url()).text
    assert "shared False → True" in olive.get("/ops/activity/").text
    identical(amina, 2)
    assert [flag.source.code for flag in flag_lookalikes().open()] == ["417"]
    assert conflict in Dispute.objects.open() and books() == {"milk": (8, 100)}


def test_once_unmarked_it_raises_them_again(amina, ada):
    share(ada), identical(amina, 2), share(ada, "")
    identical(amina, 1)
    assert Dispute.objects.open().count() == 1


def test_many_are_closed_in_parts(amina, ada, monkeypatch):
    identical(amina, 8)
    monkeypatch.setattr(lookalikes, "PART", 3)
    share(ada)
    assert "Open look-alikes: 4." in ada.get(page_of()).text
    assert [lookalikes.close_shared(now=timezone.now()) for _ in range(2)] == [True, False]
    assert (Dispute.objects.open().count(), books()) == (0, {"milk": (8, 100)})


def test_flags_that_a_merge_brings_are_closed_too(amina, ada):
    share(ada), identical(amina, 2, source="417")
    merge(ada, "417", into="00417")
    assert flag_lookalikes().get().decision == "shared"


def test_an_earlier_void_can_be_reversed_and_raises_nothing(amina, olive, ada):
    identical(amina, 2)
    olive.decide(flag := Dispute.objects.get(), "void-record")
    share(ada)
    assert reverse(olive, flag).status_code == 303
    assert (flag_lookalikes().get().decision, books()) == ("shared", {"milk": (2, 25)})
    assert "Reverse the decision" not in olive.get(f"/ops/disputes/{flag.id}/").text


def test_the_queue_leads_to_it_when_one_source_raises_many(amina, olive, ada):
    identical(amina, lookalikes.CROWD)
    assert "as shared" not in ada.get("/ops/disputes/").text
    identical(amina, 1)
    assert f'href="{page_of()}"' in ada.get("/ops/disputes/").text
    for_operator = olive.get("/ops/disputes/").text
    assert "Ask an admin" in for_operator and page_of() not in for_operator


def test_the_search_for_twins_holds_no_lock(amina, monkeypatch):
    search, locked = twins.to_flag, []
    monkeypatch.setattr(
        twins, "to_flag", lambda *of: locked.append(connection.in_atomic_block) or search(*of)
    )
    identical(amina, 3)
    assert (locked, Dispute.objects.count()) == ([False], 2)


def test_flags_are_opened_in_parts_and_a_crash_between_two_loses_none(amina, monkeypatch):
    for _ in range(8):
        amina.submit()
    monkeypatch.setattr(lookalikes, "PART", 3)
    feed.number()
    with monkeypatch.context() as patch:
        patch.setattr(feed, "advancing", lambda job, parts=[feed.advancing]: parts.pop()(job))
        with pytest.raises(IndexError):
            lookalikes.flag(now=timezone.now())
    assert Dispute.objects.count() == 3
    assert flag_lookalikes().open().count() == 7


def test_a_change_follows_one_part_of_its_flags_and_the_worker_the_rest(amina, olive, monkeypatch):
    hub = at(amina, "10:00")
    for minute in range(6, 1, -1):  # Each is nearest to the first when it comes.
        at(amina, f"10:0{minute}"), flag_lookalikes()
    monkeypatch.setattr(lookalikes, "PART", 2)
    olive.send(olive.selection("void", hub))
    assert Dispute.objects.filter(decision="one-void").count() == 2
    assert flag_lookalikes().filter(decision="one-void").count() == 5
    assert (Dispute.objects.open().count(), books()) == (4, {"milk": (5, 62.5)})


def test_a_crowd_with_one_time_is_chained_in_order_of_arrival(amina):
    at(amina, "09:59"), at(amina, "10:01")
    identical(amina, 2 * twins.TIE)
    in_order = Record.objects.order_by(*twins.LATER).values_list("id", flat=True)
    flags = {frozenset(pair) for pair in Dispute.objects.values_list("record", "twin")}
    assert flags == set(map(frozenset, pairwise(in_order)))
