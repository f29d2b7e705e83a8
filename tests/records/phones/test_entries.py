"""The server's side of a phone's queue."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from records.ledger import disputes, plans
from records.models import Dispute, Phone, Record, Source, Token
from tests.helpers import books, command, entry, milliseconds, rescue_file


def states(reply):
    return [each.get("state") or each["retry"] for each in reply.json()["entries"]]


def check(sent, reply):
    return {
        "key": sent["key"],
        "number": sent["number"],
        "fingerprint": reply.json()["entries"][0]["fingerprint"],
    }


def test_an_entry_as_the_first_release_stored_it_is_accepted(amina):
    stored = """{"format": 1, "key": "5f0c6a0e8d1b4c7fa2e39b6d4c8a1f70", "number": 7, "saved_at": SAVED,
        "clock_went_back": false, "content": {"type": "milk", "source": "00417", "quantity": "12,5",
        "collected_at": "", "reference": "", "note": "", "unlisted": ""}}"""
    saved_at = milliseconds(days=-700)
    reply = amina.sync(json.loads(stored.replace("SAVED", str(saved_at))))
    [named] = reply.json()["entries"]
    assert (named["key"], named["number"], named["state"]) == (Record.objects.get().key, 7, "accepted")
    assert round(Record.objects.get().collected_at.timestamp() * 1000) == saved_at
    assert books() == {"milk": (1, 12.5)}


def test_the_form_and_the_queue_share_one_identity(amina):
    form = amina.form()
    amina.send(form)
    same, other = (
        entry(key=form["token"], saved_at=milliseconds(minutes=-5)),
        entry({"quantity": "1"}, key=form["token"]),
    )
    assert states(amina.sync(same, other, other)) == ["accepted", "held", "held"]
    assert (books(), Dispute.objects.get().kind) == ({"milk": (1, 12.5)}, "conflict")


@pytest.mark.parametrize(
    "bad",
    [
        entry({"source": "gone"}),
        entry({"quantity": "1,250"}),
        entry({"note": "\0\ud800"}),
        entry({"type": ["milk"], "quantity": {"n": 1}}),
        entry({"collected_at": "2999-01-01T00:00"}),
        entry(saved_at="soon"),
        entry(saved_at=1e300),
        entry() | {"content": "garbage"},
        entry({"quantity": "x"}, key="\0"),
    ],
    ids=range(9),
)
def test_what_is_not_valid_is_held_and_blocks_nothing(amina, olive, bad):
    for _ in range(2):
        assert states(amina.sync(bad, entry(key="good"))) == ["held", "accepted"]
    dispute = Dispute.objects.get(kind="invalid")
    assert olive.get(f"/ops/disputes/{dispute.id}/").status_code == amina.get("/records/").status_code == 200
    assert books() == {"milk": (1, 12.5)}


def test_a_fault_of_ours_on_one_entry_blocks_no_other(amina, monkeypatch):
    create = plans.new_record
    monkeypatch.setattr(plans, "new_record", lambda *a, **k: 1 / 0 if k["key"] == "bad" else create(*a, **k))
    assert states(amina.sync(entry(key="bad"), entry())) == ["accepted", "server"]
    assert Phone.objects.get().unsent == 1


def test_past_the_limit_of_disputes_an_entry_stays_queued(amina, monkeypatch):
    monkeypatch.setattr(disputes, "MOST_OPEN_PER_USER", 0)
    assert states(amina.sync(entry({"source": "gone"}), entry())) == ["accepted", "too-many"]


@pytest.mark.parametrize(
    ("saved", "clock", "more", "state", "hours_ago"),
    [
        (-2 / 24, 0, {}, "accepted", 2),
        (-20000, 0, {}, "held", 0),
        (-20000 - 2 / 24, -20000, {}, "held", 2),
        (3 - 2 / 24, 3, {}, "held", 2),
        (1, 0, {}, "held", 0),
        (-400, 0, {"clock_went_back": True}, "held", 0),
        (-2 / 24, -20000, {}, "accepted", 2),
    ],
)
def test_an_implausible_clock_holds_the_entry_with_the_best_guess_at_its_time(
    amina, saved, clock, more, state, hours_ago
):
    reply = amina.sync(entry(saved_at=milliseconds(days=saved), **more), clock=milliseconds(days=clock))
    assert states(reply) == [state]
    kept = (Record if state == "accepted" else Dispute).objects.get()
    assert round((timezone.now() - kept.collected_at) / timedelta(hours=1)) == hours_ago


def test_entries_go_only_under_their_owners_sign_in_and_from_this_site(amina, brian):
    theirs = {"owner": str(amina.user.uuid), "entries": [entry()]}
    assert brian.sync(entry(), owner=theirs["owner"]).status_code == 401
    assert amina.client.post("/phone/sync", json.dumps(theirs), "text/plain").status_code == 403
    elsewhere = {"Origin": "http://other.example"}
    assert amina.client.post("/phone/sync", theirs, "application/json", headers=elsewhere).status_code == 403
    assert amina.sync(*[entry()] * 51).status_code == 413
    assert {
        amina.client.post("/phone/sync", body, "application/json").status_code
        for body in ("[", "[]", '{"entries": 1}', "[" * 9999)
    } == {400}
    amina.client.cookies["signed_out"] = "1"
    assert (amina.sync(entry()).status_code, amina.sync(entry()).status_code, books()) == (401, 401, {})


@pytest.mark.parametrize(
    ("content", "decide", "state"),
    [
        ({}, lambda o: o.send(o.correction(Record.objects.get(), quantity="1", reason="why")), "corrected"),
        ({}, lambda o: o.send(o.selection("void", Record.objects.get(), reason="why")), "void"),
        ({"source": "gone"}, lambda o: o.decide(Dispute.objects.get(), "discard", reason="why"), "discarded"),
        (
            {"source": "gone"},
            lambda o: o.decide(Dispute.objects.get(), "record", source="417", reason="why"),
            "corrected",
        ),
        ({"source": "417"}, lambda o: o.decide(Dispute.objects.get(), "record", reason="why"), "accepted"),
    ],
)
def test_decisions_come_back_to_the_entry(amina, olive, content, decide, state):
    Source.objects.filter(code="417").update(active=False)
    sent = entry(content)
    first = amina.sync(sent)
    decide(olive)
    reply = amina.sync(checks=[check(sent, first)], since=first.json()["now"]).json()
    assert set(first.json()["entries"][0]["about"]) <= set(reply["changed"])
    assert (reply["entries"][0]["state"], reply["entries"][0]["reason"]) == (state, "why")
    assert states(amina.sync(sent)) == [state]


def test_a_check_confirms_only_that_very_content_of_that_user(amina, brian):
    sent = entry()
    asked = check(sent, amina.sync(sent))
    assert (
        states(amina.sync(checks=[asked | {"fingerprint": "0"}]))
        == states(brian.sync(checks=[asked]))
        == ["unknown"]
    )


def test_a_forgotten_entry_is_recovered_unless_the_office_had_changed_it(amina):
    reply = amina.sync(*(entry(was=was, key=was) for was in ("accepted", "corrected", "void", "discarded")))
    assert states(reply) == ["accepted", "held", "held", "held"]
    assert Token.objects.get(key="accepted").channel == "recovered"


def test_the_office_sees_gaps_clocks_and_silence(amina, olive):
    slow = {"clock": milliseconds(minutes=-21), "oldest_unsent": milliseconds(hours=-4)}
    amina.sync(*(entry(number=n) for n in range(1, 41)))
    amina.sync(entry(number=42, saved_at=slow["clock"]), unsent=2, **slow)
    page = olive.get("/ops/phones/").text
    assert (
        "41 never arrived" in page
        and "minutes slow" in page
        and "3\xa0hours" in page
        and "Not heard" not in page
    )
    warned = [
        "/ops/totals/",
        "/ops/handovers/",
        f"/ops/handovers/{amina.user.id}/{Record.objects.first().type_id}/",
    ]
    assert all("2 unsent then; entry no. 41 never arrived" in olive.get(path).text for path in warned)

    amina.sync(entry(number=41))
    assert not any("Phones may hold" in olive.get(path).text for path in warned)
    Phone.objects.update(last_contact=timezone.now() - timedelta(hours=1))
    assert all("heard from since" in olive.get(path).text for path in ["/ops/phones/", *warned])
    assert "Phones may hold" not in olive.get("/ops/totals/?since=2025-01-01&until=2025-01-31").text


def test_a_rescue_file_adds_only_what_is_missing_and_holds_it(amina, olive):
    arrived, stranded = entry(), [entry({"note": "x" * 2000}, number=n) for n in range(2, 142)]
    amina.sync(arrived, entry(number=142))
    file = rescue_file(amina, arrived, *stranded)
    assert len(file) > 256 * 1024
    amina.user.is_active = False
    amina.user.save()
    for said in ("1 already here, 140 held", "141 already here, 0 held"):
        assert said in olive.get(olive.upload("/ops/phones/rescue/", "r.json", file)["Location"]).text
    olive.decide(Dispute.objects.get(key=stranded[0]["key"]), "record")
    assert (books(entered_by=None), Phone.objects.get().gaps) == ({"milk": (3, 37.5)}, [])


@pytest.mark.parametrize(
    "data", [b"", b"\xff", b"[]", b'{"counterfoil_rescue": 1, "owner": "x", "entries": []}']
)
def test_another_file_is_not_taken_for_a_rescue_file(olive, data):
    assert "not a Counterfoil rescue file" in olive.upload("/ops/phones/rescue/", "r.json", data).text


def test_the_catalogs_version_changes_only_with_the_catalog(amina):
    before = amina.sync(entry()).json()["catalog"]
    assert amina.sync().json()["catalog"] == before
    command("add_type", "wool", "--name", "Wool", "--unit", "kg", "--decimals", 0)
    assert amina.get("/phone/catalog").json()["version"] == amina.sync().json()["catalog"] != before


def test_the_pages_that_a_phone_keeps_belong_to_nobody(amina):
    for path in ("/phone/form", "/phone/day"):
        page = amina.get(path)
        assert (
            "amina" not in page.text
            and str(amina.user.uuid) not in page.text
            and "csrftoken" not in page.cookies
        )


def test_a_doubtful_conflict_is_the_offices_to_decide(amina):
    amina.sync(entry(key="k"), entry({"quantity": "99"}, key="k", was="discarded"))
    page = amina.get(Dispute.objects.get().get_absolute_url()).text
    assert "lost this in a restore" in page and 'name="meant"' not in page


def test_entries_sent_without_a_report_leave_no_gap_once_one_follows(amina):
    amina.sync(entry(number=1))
    lean = amina.sync(entry(number=2), phone=None).json()
    assert (set(lean), Phone.objects.get().arrived) == ({"owner", "now", "entries"}, [[1, 1]])
    forgotten = {"key": "lost", "number": 2, "fingerprint": "0"}
    amina.sync(entry(number=3), arrived=[[1, 2]], checks=[forgotten])
    assert Phone.objects.get().gaps == [(2, 2)]
    amina.sync(arrived=[[2, 3]])
    assert (Phone.objects.get().arrived, books()) == ([[1, 3]], {"milk": (3, 37.5)})
    assert {amina.sync(arrived=bad).status_code for bad in (1, [1], [[1]])} == {400}
