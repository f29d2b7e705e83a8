"""Many disputes are decided as they were previewed, by the rules of a single decision."""

from datetime import timedelta
from decimal import Decimal
from functools import partial

import pytest
from django.utils import timezone

from ops_console.views import bulk_decisions as views
from records.guard.answers import First, Stale
from records.jobs import jobs
from records.ledger import bulk_decisions, bulk_previews
from records.ledger.tallies import Tally
from records.models import BulkDecision, Dispute, Event, Job, Record, Type
from records.site import long_actions, retention
from records.values import keys
from records.web import share
from tests.helpers import at_once, books, failing, flag_lookalikes, form_in
from tests.records.ledger.test_decisions import correction, reverse, unlisted
from tests.records.ledger.test_lookalikes import at
from tests.records.web.test_share import another_file

CHOOSE = "/ops/disputes/together/"


def identical(person, count, **values):
    sent = [(keys.new(), {"collected_at": "2025-03-30T10:00"} | values) for _ in range(count)]
    for start in range(0, count, 50):
        person.submit_all(*sent[start : start + 50])
    flag_lookalikes()


def choosing(person, choice, *ticked, back=""):
    rows = [f"{each.id}.{each.version}" for each in ticked]
    asked = {"scope": "ticked" if ticked else "all", "rows": rows, "back": back}
    return form_in(person.get(CHOOSE, data=asked)) | {"rows": rows, "choice": choice}


def preview(person, choice, *ticked, back=""):
    return person.send(choosing(person, choice, *ticked, back=back), follow=True)


def confirming(page):
    return form_in(page, "reason") | {"reason": "checked the book"}


def finish():
    while long_actions.carry_on(now=timezone.now() + timedelta(minutes=1)):
        pass


def totals():
    return {code: total for code, (_, total) in books().items()}


def decide_all(person, choice, *ticked, back=""):
    """The preview's tally, once the books and the result are seen to bear it out."""
    page, before = preview(person, choice, *ticked, back=back), totals()
    foreseen = page.context["tally"]
    assert totals() == before
    if foreseen.decided:
        assert person.send(confirming(page)).status_code == 303
        finish()
        done = person.get(page.wsgi_request.path).context["tally"]
        assert (done.decided, done.amounts, done.left) == (foreseen.decided, foreseen.amounts, {})
    after = totals()
    for code in {*before, *after, *foreseen.amounts}:
        assert after.get(code, 0) - before.get(code, 0) == Decimal(foreseen.amounts.get(code, 0)) / 1000
    return foreseen


def still_open():
    flag_lookalikes()
    return set(Dispute.objects.open())


@pytest.mark.parametrize("count", [2, 3, 30])
@pytest.mark.parametrize(("choice", "kept"), [("keep-first", 0), ("keep-last", -1)])
def test_identical_records_leave_exactly_one(amina, olive, count, choice, kept):
    identical(amina, count)
    in_order = list(Record.objects.order_by("received_at", "id"))
    tally = decide_all(olive, choice)
    assert (tally.voided, tally.longest_chain, tally.amounts) == (
        count - 1,
        count,
        {"milk": -12500 * (count - 1)},
    )
    assert (list(Record.objects.live()), still_open()) == ([in_order[kept]], set())


@pytest.mark.parametrize("arrivals", ["01 2 3", "3 2 1 0", "0 3 1 2", "34 2 01", "2 04 13", "0 4 3 2 1"])
def test_a_chain_leaves_one_in_whatever_order_it_arrived(amina, olive, arrivals):
    made = {}
    for together in arrivals.split():
        made |= {n: at(amina, f"10:0{n}") for n in together}
        flag_lookalikes()
    decide_all(olive, "keep-first")
    assert (list(Record.objects.live()), still_open()) == ([made["0"]], set())


def test_a_late_pair_is_joined_to_the_chain_beside_it(amina, olive):
    at(amina, "10:04"), at(amina, "10:05")
    olive.decide(flag_lookalikes().get(), "void-twin")
    at(amina, "10:03"), flag_lookalikes()  # The earliest of its chain, and it carries the flag.
    first, _ = at(amina, "10:00"), at(amina, "10:01")
    flag_lookalikes()
    decide_all(olive, "keep-first")
    assert list(Record.objects.live()) == [first]


def test_a_ring_of_flags_voids_each_record_once(amina, olive):
    _, middle, last = (at(amina, f"10:0{n}") for n in range(3))
    flag_lookalikes()
    olive.send(olive.selection("void", middle)), flag_lookalikes()
    for flag in Dispute.objects.filter(decision="one-void"):  # As stored flags may stand.
        flag.state, flag.decision, flag.decided_at = "open", "", None
        flag.save()
    Record.objects.update(status="accepted")
    page = preview(olive, "keep-last")
    assert (page.context["tally"].amounts, page.context["tally"].closing) == ({"milk": -25000}, 1)
    olive.send(confirming(page))
    assert (list(Record.objects.live()), Dispute.objects.open().count()) == ([last], 0)


def test_each_chain_keeps_one_and_each_type_has_its_own_figure(amina, olive):
    identical(amina, 3), identical(amina, 2, source="417"), identical(amina, 4, type="cash", quantity="50")
    page = preview(olive, "keep-first")
    assert "37.5\xa0L" in page.text and "150\xa0KES" in page.text
    decide_all(olive, "keep-first")
    assert books() == {"milk": (2, 25), "cash": (1, 50)}


def test_a_chain_with_two_that_were_judged_real_is_left_out(amina, olive):
    at(amina, "10:00"), at(amina, "10:04")
    olive.decide(flag_lookalikes().get(), "both-real")
    at(amina, "10:02"), flag_lookalikes()
    assert decide_all(olive, "keep-first").left == {"real": 2}
    assert books() == {"milk": (3, 37.5)}


def test_all_are_real_and_are_not_raised_again(amina, olive):
    identical(amina, 25)
    assert decide_all(olive, "both-real").decided == 24
    assert (books(), still_open()) == ({"milk": (25, 312.5)}, set())
    decided = Event.objects.filter(type="dispute.decided").values_list("actor__username", "reason")
    assert list(decided) == [("olive", "checked the book")] * 24


@pytest.mark.parametrize(
    ("choice", "decided", "left", "litres"),
    [
        ("record", 1, {"kind": 1, "mend": 1, "slip": 1}, 15),
        ("unnumbered", 1, {"kind": 3}, 20),
        ("correct", 2, {"kind": 2}, 10),
        ("discard", 3, {"kind": 1}, 0),
        ("apply", 1, {"kind": 3}, None),
        ("decline", 1, {"kind": 3}, 0),
    ],
)
def test_each_choice_takes_the_kinds_that_it_fits(cast, amina, olive, choice, decided, left, litres):
    amina.dispute(), unlisted(cast)
    amina.record(reference="7"), amina.submit(reference="7", quantity="20")
    request = correction(cast)
    tally = decide_all(olive, choice)
    change = request.quantity - 12500 if litres is None else litres * 1000
    assert (tally.decided, tally.left, tally.amounts.get("milk", 0)) == (decided, left, change)
    assert Dispute.objects.open().count() == 4 - decided


def test_applying_withdrawals_voids_their_records(amina, olive):
    for _ in range(2):
        amina.send(amina.request(amina.record(), withdraw="yes"))
    assert (decide_all(olive, "apply").voided, books()) == (2, {})


def test_ones_own_are_left_out_and_named(cast, amina, olive):
    own, other = olive.dispute(), amina.dispute()
    page = preview(olive, "record")
    assert "your own records" in page.text and f"/ops/disputes/{own.id}/" in page.text
    assert (decide_all(olive, "record").examples, set(Dispute.objects.open())) == ([str(other.id)], {own})


def test_the_two_person_rule_is_asked_again_when_it_is_done(cast, olive):
    others = type(olive.user).objects.filter(username__in=["oscar", "ada"])
    others.update(is_active=False)
    olive.dispute()
    page = preview(olive, "record")
    others.update(is_active=True)
    assert olive.send(confirming(page), follow=True).context["tally"].left == {"own": 1}
    assert books() == {"milk": (1, 12.5)}


def test_a_quantity_outside_its_range_is_left_out_whenever_the_range_was_set(amina, olive):
    amina.dispute(quantity="250"), amina.dispute(quantity="150"), amina.dispute()
    Type.objects.update(high=200_000)
    page = preview(olive, "record")
    assert page.context["tally"].left == {"range": 1}
    Type.objects.update(high=100_000)
    done = olive.send(confirming(page), follow=True).context["tally"]
    assert (done.left, done.amounts, books()) == ({"range": 1}, {"milk": 15000}, {"milk": (4, 52.5)})


def test_two_that_want_one_slip_number_are_not_both_recorded(amina, olive):
    older, _ = amina.dispute(reference="a1"), amina.dispute(reference="A1", quantity="16")
    tally = decide_all(olive, "record")
    assert (tally.examples, tally.left) == ([str(older.id)], {"slip": 1})


def test_two_corrections_of_one_record_are_both_left_out(amina, olive):
    amina.submit(amina.dispute().key, quantity="16"), amina.dispute()
    tally = decide_all(olive, "correct")
    assert (tally.decided, tally.left) == (1, {"clash": 2})


def test_a_reversed_entry_comes_back_with_its_corrections(amina, olive):
    dispute = amina.dispute()
    decide_all(olive, "record")
    dispute.refresh_from_db()
    olive.send(olive.correction(dispute.result, quantity="14"))
    assert reverse(olive, dispute).status_code == 303
    assert decide_all(olive, "record").amounts == {"milk": 14000}


def test_what_arrived_changed_or_was_decided_since_is_not_swept_in(cast, amina, olive):
    untouched, noted, decided, corrected = (amina.dispute() for _ in range(4))
    page = preview(olive, "record")
    amina.send(form_in(amina.get(noted.get_absolute_url()), "message") | {"message": "It was 16"})
    cast.oscar.decide(decided, "discard")
    cast.oscar.send(cast.oscar.correction(corrected.record, quantity="15"))
    newcomer = amina.dispute()
    result = olive.send(confirming(page), follow=True)
    assert (result.context["tally"].left, result.context["arrived"]) == ({"changed": 3}, 1)
    for words in ("Decided: 1 of the 4", "Opened after the preview", "after you saw them"):
        assert words in result.text
    assert set(Dispute.objects.open()) == {noted, corrected, newcomer}
    assert list(Dispute.objects.filter(decision="record")) == [untouched]


def test_one_that_the_preview_left_out_stays_out(amina, olive):
    holder = amina.record(reference="7")
    amina.submit(reference="7", quantity="20"), amina.dispute()
    page = preview(olive, "record")
    olive.send(olive.selection("void", holder))
    olive.send(confirming(page))
    assert Dispute.objects.open().get().kind == "reference"


@pytest.mark.parametrize("gone", range(4))
def test_a_void_since_the_preview_never_leaves_a_chain_with_none(cast, amina, olive, gone):
    made = [at(amina, f"10:0{n}") for n in range(4)]
    flag_lookalikes()
    page = preview(olive, "keep-first")
    cast.oscar.send(cast.oscar.selection("void", made[gone]))
    done = olive.send(confirming(page), follow=True).context["tally"]
    assert done.left["changed"] and books()["milk"][0] == 3 - done.voided >= 1
    assert len(still_open()) == books()["milk"][0] - 1


def test_two_operators_who_keep_opposite_ends_at_once_leave_a_record(cast, amina):
    identical(amina, 24)
    choices = {cast.olive: "keep-first", cast.oscar: "keep-last"}
    at_once(*(partial(who.send, confirming(preview(who, choice))) for who, choice in choices.items()))
    finish()
    voided = sum(Tally.load(bulk.achieved).voided for bulk in BulkDecision.objects.all())
    assert books()["milk"][0] == 24 - voided >= 1


def test_only_the_ticked_rows_as_they_were_on_screen(amina, olive):
    ticked, noted, unticked = (amina.dispute() for _ in range(3))
    amina.send(form_in(amina.get(noted.get_absolute_url()), "message") | {"message": "It was 16"})
    assert decide_all(olive, "discard", ticked, noted).left == {"changed": 1}
    assert set(Dispute.objects.open()) == {noted, unticked}


def test_the_filter_is_obeyed_and_kept_and_its_page_is_not(amina, brian, olive):
    amina.dispute(), amina.dispute(source="417")
    theirs = brian.dispute(source="417")
    page = preview(olive, "discard", back="collector=brian&source=417&after=x&type=")
    result = olive.send(confirming(page), follow=True)
    assert 'href="/ops/disputes/?collector=brian&amp;source=417"' in result.text
    assert Dispute.objects.get(state="decided") == theirs


@pytest.mark.parametrize("asked", [{"scope": "all", "back": "kind=nonsense"}, {"scope": "ticked"}, {}])
def test_no_rows_or_a_filter_that_cannot_be_read_means_none(amina, olive, asked):
    amina.dispute()
    assert "Show the effect" not in olive.get(CHOOSE, data=asked).text
    form = choosing(olive, "discard") | {"scope": "", "back": ""} | asked
    assert olive.send(form, follow=True).context["tally"].decided == 0


def test_it_needs_a_reason_and_is_confirmed_once_by_whoever_saw_it(cast, amina, olive):
    amina.dispute()
    page = preview(olive, "record")
    bulk, second_tab = BulkDecision.objects.get(), confirming(olive.get(page.wsgi_request.path))
    assert olive.send(confirming(page) | {"reason": ""}).status_code == 422
    assert "Only the person who made" in cast.oscar.get(page.wsgi_request.path).text
    assert isinstance(bulk_decisions.confirm(cast.oscar.arrival(), bulk.id, reason="r"), Stale)
    assert amina.get(page.wsgi_request.path).status_code == 403
    assert [olive.send(confirming(page)).status_code for _ in range(2)] == [303, 303]
    assert "Nothing was done twice" in olive.send(second_tab).text
    assert (Job.objects.count(), books()) == (1, {"milk": (2, 27.5)})


def test_a_long_one_is_done_in_parts_and_the_worker_ends_it_after_a_failure(amina, olive, monkeypatch):
    identical(amina, 35)
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    page = preview(olive, "keep-first")
    assert isinstance(bulk_decisions.confirm(olive.arrival(), page.context["bulk"].id, reason="r"), First)
    later = timezone.now() + timedelta(minutes=1)
    long_actions.carry_on(now=later), flag_lookalikes()
    assert books()["milk"][0] == 35 - bulk_decisions.KIND.size
    assert "so far" in olive.get(page.wsgi_request.path).text
    with failing('UPDATE "records_job"'), pytest.raises(Exception, match="failed by the test"):
        long_actions.carry_on(now=later)
    finish()
    assert "Decided: 34 of the 34" in olive.get(page.wsgi_request.path).text
    assert (books(), still_open()) == ({"milk": (1, 12.5)}, set())


def test_more_than_one_go_takes_are_counted_and_left(amina, olive, monkeypatch):
    monkeypatch.setattr(bulk_previews, "MOST", 2)
    *_, newest = (amina.dispute() for _ in range(3))
    assert (decide_all(olive, "discard").beyond, set(Dispute.objects.open())) == (1, {newest})


def test_a_preview_that_nobody_confirmed_is_forgotten(amina, olive):
    amina.dispute()
    preview(olive, "record"), decide_all(olive, "discard")
    retention.purge(now=timezone.now() + timedelta(days=8))
    assert BulkDecision.objects.get().choice == "discard"


def test_only_a_long_preview_waits_its_turn_with_the_exports(amina, olive, monkeypatch):
    ticked, _ = amina.dispute(), amina.dispute()
    monkeypatch.setattr(views, "LIGHT", 1)
    monkeypatch.setattr(share, "PATIENCE", 0)
    with another_file():
        assert [preview(olive, "record", *rows).status_code for rows in ([], [ticked])] == [503, 200]
    assert BulkDecision.objects.get().ticked
