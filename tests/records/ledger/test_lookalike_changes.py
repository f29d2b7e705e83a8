"""A look-alike is about a pair as it stands."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from records.ledger import lookalikes
from records.models import Dispute, Record, Source
from tests.helpers import books, flag_lookalikes, form_in
from tests.records.ledger.test_decisions import reverse
from tests.records.ledger.test_lookalikes import at


def waiting():
    found = [{flag.record, flag.twin} for flag in flag_lookalikes().open()]
    books()
    return found


def merge(admin, code, into):
    page = admin.get(f"/ops/setup/sources/{Source.objects.get(code=code).id}/?into={into}")
    assert admin.send(form_in(page, into=into)).status_code == 303


@pytest.fixture
def flag(amina):
    at(amina, "10:00"), at(amina, "10:05")
    return flag_lookalikes().get()


@pytest.mark.parametrize("side", ["record", "twin"])
@pytest.mark.parametrize(
    "change", [{"quantity": "3"}, {"source": "417"}, {"type": "gold"}, {"collected_at": "2025-03-30T11:00"}]
)
def test_a_correction_closes_the_flag_at_once_and_undoing_it_raises_another(flag, olive, side, change):
    record = getattr(flag, side)
    voiding, as_it_was = olive.decision(flag, "void-record"), olive.correction(record)
    olive.send(olive.correction(record, **change))
    flag.refresh_from_db()
    assert (flag.state, flag.decision, flag.decided_by) == ("decided", "unlike", None)
    refused = olive.send(voiding)
    assert (refused.status_code, "no longer alike" in refused.text) == (412, True)
    assert "Reverse the decision" not in refused.text
    assert (waiting(), Record.objects.live().count()) == ([], 2)
    olive.send(as_it_was | {"version": 2})
    assert waiting() == [{flag.record, flag.twin}]


def test_a_change_that_leaves_them_alike_leaves_the_flag_open(flag, olive):
    olive.send(olive.correction(flag.record, note="checked"))
    olive.send(olive.selection("correct", flag.record, flag.twin, source="417"))
    assert [(each.id, each.state, each.source.code) for each in flag_lookalikes()] == [
        (flag.id, "open", "417")
    ]


def test_a_void_closes_the_flag_and_reinstating_raises_another(flag, olive):
    olive.send(olive.selection("void", flag.twin))
    assert Dispute.objects.get().decision == "one-void"
    assert waiting() == []
    olive.send(olive.selection("reinstate", flag.twin))
    assert waiting() == [{flag.record, flag.twin}]


def test_a_duplicate_that_is_reinstated_is_flagged_again_but_only_once(flag, olive):
    olive.decide(flag, "void-record")
    olive.send(olive.selection("reinstate", flag.record))
    assert waiting() == [{flag.record, flag.twin}]
    assert "flagged again" in reverse(olive, flag).text
    assert len(waiting()) == 1


def test_reversing_a_duplicate_whose_twin_has_changed_brings_it_back_unflagged(flag, olive):
    olive.decide(flag, "void-record")
    olive.send(olive.correction(flag.twin, quantity="3"))
    assert reverse(olive, flag).status_code == 303
    assert (Dispute.objects.get().decision, books()) == ("unlike", {"milk": (2, 15.5)})


def test_a_record_judged_real_is_flagged_when_it_becomes_like_another(flag, olive, brian):
    third = at(brian, "10:02", quantity="3")
    olive.decide(flag, "both-real")
    assert waiting() == []
    olive.send(olive.correction(flag.record, quantity="3"))
    assert waiting() == [{flag.record, third}]


def test_only_the_content_that_was_judged_stays_unraised(flag, olive):
    olive.decide(flag, "both-real")
    for quantity, raised in [("3", 1), ("12.5", 0)]:
        for record in (flag.record, flag.twin):
            olive.send(olive.correction(record, quantity=quantity))
        assert len(waiting()) == raised


def test_a_merge_raises_new_twins_and_not_those_judged_real(flag, olive, ada, brian):
    olive.decide(flag, "both-real")
    here, there = at(brian, "15:00"), at(brian, "15:01", source="417")
    merge(ada, "00417", into="417")
    assert waiting() == [{here, there}]


def test_a_flag_that_outlived_a_change_cannot_void_and_the_worker_closes_it(flag, olive, monkeypatch):
    with monkeypatch.context() as patch:  # As when the worker held the flag at that moment.
        patch.setattr(lookalikes, "follow", lambda *_, **__: None)
        olive.send(olive.correction(flag.record, quantity="3"))
    assert "Close it: they are no longer alike" in olive.get(f"/ops/disputes/{flag.id}/").text
    assert olive.decide(flag, "void-record").status_code == 422
    assert (waiting(), Dispute.objects.get().decision) == ([], "unlike")


@pytest.mark.parametrize("stored_as", ["one-void", "both-real"])
def test_closing_a_flag_because_one_is_void_does_not_judge_them_real(flag, olive, monkeypatch, stored_as):
    with monkeypatch.context() as patch:
        patch.setattr(lookalikes, "follow", lambda *_, **__: None)
        olive.send(olive.selection("void", flag.twin))
        if stored_as == "both-real":  # As such flags used to be closed.
            patch.setattr(lookalikes, "why_over", lambda flag: None)
        form = form_in(olive.get(f"/ops/disputes/{flag.id}/"))
        assert olive.send(form | {"decision": stored_as, "reason": "r"}).status_code == 303
    olive.send(olive.selection("reinstate", flag.twin))
    assert waiting() == [{flag.record, flag.twin}]


def test_when_the_middle_of_three_goes_the_others_meet(amina, olive):
    first, middle, last = (at(amina, f"10:0{n}") for n in range(3))
    assert len(waiting()) == 2
    olive.send(olive.correction(middle, quantity="3"))
    assert waiting() == [{first, last}]


def test_the_worker_follows_changes_in_sets(amina, olive, monkeypatch):
    def queries_for(pairs):
        made = [amina.record(quantity=f"{pairs}.{n + 10}") for n in range(pairs) for _ in range(2)]
        flag_lookalikes()
        with monkeypatch.context() as patch:
            patch.setattr(lookalikes, "follow", lambda *_, **__: None)
            olive.send(olive.selection("void", *made[::2]))
        with CaptureQueriesContext(connection) as queries:
            assert not flag_lookalikes().open()
        return len(queries)

    assert queries_for(2) == queries_for(12)
