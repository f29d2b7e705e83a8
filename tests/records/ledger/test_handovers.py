"""Handovers, totals and statements."""

import re
from functools import partial

import pytest
from django.core.management import CommandError
from django.db import IntegrityError
from django.utils.html import strip_tags

from records.models import Handover, HandoverLine, Record
from records.reports import outstanding
from tests.helpers import at_once, books, command, form_in, without_triggers


def signed():
    return [(each.type.code, each.expected / 1000) for each in Handover.objects.order_by("signed_at")]


def test_signing_freezes_and_approves_what_was_recorded_since_the_last(amina, brian, olive):
    amina.record(), amina.record(quantity="7.5"), amina.record(type="cash", quantity="5"), brian.record()
    olive.send(olive.selection("void", amina.record()))
    olive.send(olive.handover(amina, "20"))
    assert books(status="approved") == {"milk": (2, 20)}
    assert set(HandoverLine.objects.values_list("version", "amount")) == {(2, 12500), (2, 7500)}
    amina.record(quantity="1", collected_at="2020-01-01T10:00")
    olive.send(olive.handover(amina, "1"))
    assert signed() == [("milk", 20), ("milk", 1)]
    assert [(due.collector.username, due.expected) for due in outstanding.due()] == [
        ("amina", 5000),
        ("brian", 12500),
    ]


def test_a_difference_or_anything_held_needs_a_reason(amina, olive):
    amina.record()
    refused = olive.send(olive.handover(amina, "12"))
    assert "differs from the records by -0.5 L" in refused.text and form_in(refused)["counted"] == "12"
    amina.dispute()
    assert "still held" in olive.send(olive.handover(amina, "25")).text
    assert signed() == []
    olive.send(olive.handover(amina, "24", reason="spilt"))
    assert Handover.objects.values_list("expected", "counted", "held").get() == (25000, 24000, 1)


def test_nobody_signs_their_own(olive):
    olive.record()
    assert (olive.send(olive.handover(olive, "12.5")).status_code, signed()) == (422, [])


def test_later_changes_are_adjustments_on_the_next(amina, olive):
    corrected, voided, moved, noted = (amina.record(quantity=n) for n in "1248")
    olive.send(olive.handover(amina, "15"))
    olive.send(olive.correction(corrected, quantity="1.5"))
    olive.send(olive.selection("void", voided))
    olive.send(olive.correction(moved, type="cash"))
    olive.send(olive.correction(noted, note="fine"))
    amina.record(quantity="16")
    olive.send(olive.handover(amina, "4", type="cash"))
    assert [due.type.code for due in outstanding.due()] == ["milk"]
    olive.send(olive.handover(amina, "10.5"))
    olive.send(olive.selection("reinstate", voided))
    olive.send(olive.handover(amina, "2"))
    assert signed() == [("milk", 15), ("cash", 4), ("milk", 10.5), ("milk", 2)]
    assert books() == books(status="approved") == {"milk": (4, 27.5), "cash": (1, 4)}
    assert outstanding.due() == []


def test_a_record_that_arrives_while_counting_is_not_signed_unseen(amina, olive):
    amina.record()
    form = olive.handover(amina, "12.5")
    amina.record(quantity="1")
    stale = olive.send(form)
    assert (stale.status_code, "13.5\xa0L" in stale.text, signed()) == (412, True, [])


def test_two_signers_and_a_correction_at_once_keep_the_sums(cast):
    record = cast.amina.record()
    sends = [partial(who.send, who.handover(cast.amina, "12.5")) for who in (cast.olive, cast.oscar)]
    at_once(*sends, partial(cast.ada.send, cast.ada.correction(record, quantity="1")))
    assert len(signed()) <= 1
    assert (
        sum(n for _, n in signed()) + sum(due.expected / 1000 for due in outstanding.due())
        == books()["milk"][1]
    )


def test_a_signed_handover_cannot_be_altered_unnoticed(amina, olive):
    amina.record()
    olive.send(olive.handover(amina, "12.5"))
    for tamper in (
        partial(Handover.objects.update, reason="x"),
        partial(HandoverLine.objects.update, amount=1),
    ):
        with pytest.raises(IntegrityError):
            tamper()
    with without_triggers():
        Handover.objects.update(expected=1, counted=1)
    with pytest.raises(CommandError, match="found: 2"):
        command("verify")


@pytest.mark.parametrize(
    ("by", "rows"),
    [
        (
            "",
            [
                ("Hill Farm (417)", "5\xa0KES"),
                ("Hill Farm (417)", "2\xa0L"),
                ("Mary Kamau (00417)", "5\xa0L"),
            ],
        ),
        ("collector", [("amina", "5\xa0KES"), ("amina", "3\xa0L"), ("brian", "4\xa0L")]),
        (
            "day",
            [
                ("Sat, Mar 1, 2025", "5\xa0KES"),
                ("Sat, Mar 1, 2025", "1\xa0L"),
                ("Mon, Mar 31, 2025", "6\xa0L"),
            ],
        ),
    ],
)
def test_totals_keep_types_apart_and_use_the_sites_days(amina, brian, olive, by, rows):
    amina.record(quantity="1", collected_at="2025-03-01T00:00")
    amina.record(quantity="5", collected_at="2025-03-01T00:00", type="cash", source="417")
    amina.record(quantity="2", collected_at="2025-03-31T23:59", source="417")
    brian.dispute({"quantity": "4", "collected_at": "2025-03-31T12:00"}, collected_at="2025-03-31T12:00")
    amina.record(quantity="8", collected_at="2025-04-01T00:00")
    olive.send(olive.selection("void", amina.record(collected_at="2025-03-15T12:00")))
    page = olive.get(f"/ops/totals/?since=2025-03-01&until=2025-03-31&by={by}").text
    row = r"<tr>\s*<td[^>]*>(.*?)</td>.*?(\d+\xa0\w+)</td>"
    found = [(strip_tags(name).strip(), amount) for name, amount in re.findall(row, page, re.DOTALL)]
    assert found == rows
    assert page.index("1 open dispute could change") < page.index("7\xa0L")


def test_a_statement_shows_corrections_voids_moves_and_what_is_held(amina, olive):
    olive.send(olive.correction(amina.record(quantity="12"), quantity="10", reason="measured again"))
    olive.send(olive.selection("void", amina.record(quantity="3"), reason="sour"))
    olive.send(olive.correction(amina.record(quantity="7"), source="417", reason="the neighbour"))
    amina.dispute({"quantity": "1"}, quantity="9")
    page = olive.get(f"/ops/totals/source/{Record.objects.get(quantity=1000).source_id}/").text
    wanted = [
        "<strong>11\xa0L",
        "<del>12\xa0L",
        "measured again",
        "sour",
        "the neighbour",
        "Moved to",
        "9\xa0L",
    ]
    assert [text for text in wanted if text not in page] == []


def test_the_overview_and_the_activity_page_tell_what_happened(amina, olive, monkeypatch):
    dispute = amina.dispute()
    amina.submit(dispute.key), amina.submit(dispute.key)
    page = olive.get("/ops/").text
    assert re.findall(r"<figcaption>\s*(.*?)\s+<strong>(\d+)", olive.get("/ops/tokens/").text) == [
        ("Records", "1"),
        ("Repeats absorbed", "2"),
        ("Disputes opened", "1"),
    ]
    assert "Sent twice, differently" in page and "12.5\xa0L" in page
    olive.decide(dispute, "discard", reason="an accident")
    command("add_type", "wool", "--name", "Wool", "--unit", "kg", "--decimals", 0)
    everyone, hers = (olive.get(f"/ops/activity/{query}").text for query in ("", "?person=olive"))
    assert "Added the type Wool" in everyone and "Added the type Wool" not in hers and "an accident" in hers
