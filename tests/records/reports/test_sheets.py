"""A handover's sheet, before and after it is signed."""

import pytest

from records.models import Handover, Type
from records.reports import outstanding
from tests.helpers import books, flag_lookalikes
from tests.records.reports.pages import merge, read, rows


def to_sign(collector):
    return f"/ops/handovers/{collector.user.id}/{Type.objects.get(code='milk').id}/"


def last_signed():
    return f"/ops/handovers/{Handover.objects.latest('signed_at').id}/"


@pytest.mark.parametrize(
    "later", ["source", "collected_at", "reference", "quantity", "type", "void", "merge"]
)
def test_a_signed_sheet_shows_what_was_signed(amina, olive, ada, later):
    record = amina.record(quantity="40", collected_at="2025-03-10T07:00", reference="S-1")
    olive.send(olive.handover(amina, "40"))
    signed = [[record.receipt, "Mar 10, 2025, 07:00", "Mary Kamau (00417)", "S-1", "2", "40 L"]]
    assert rows(olive, last_signed()) == signed
    before = read(olive, last_signed())

    edits = {"source": "417", "collected_at": "2025-04-02T09:00", "reference": "S-2", "quantity": "4"}
    if later == "merge":
        merge(ada, "00417", into="417")
    elif later == "void":
        olive.send(olive.selection("void", record))
    else:
        olive.send(olive.correction(record, **{later: edits.get(later, "cash")}))
    record.refresh_from_db()
    assert record.version == 3
    assert read(olive, last_signed()) == before


def test_a_signed_adjustment_shows_the_version_that_it_settled(amina, olive):
    record = amina.record(quantity="40")
    olive.send(olive.handover(amina, "40"))
    olive.send(olive.correction(record, source="417", quantity="41"))
    olive.send(olive.handover(amina, "1"))
    olive.send(olive.correction(record, source="00418"))
    [[_, _, source, _, _, amount]] = rows(olive, last_signed())
    assert (source, amount) == ("Hill Farm (417)", "adjustment +1 L")


def test_a_sheet_says_truly_which_disputes_are_in_its_total(amina, olive):
    earlier = amina.record(quantity="7")
    olive.send(olive.handover(amina, "7"))
    amina.send(amina.request(earlier, quantity="6"))
    amina.send(amina.request(amina.record(quantity="40"), withdraw="1"))
    amina.send(amina.request(amina.record(quantity="30"), quantity="3"))
    amina.dispute({"quantity": "1"}, quantity="9")
    amina.record(quantity="2"), amina.record(quantity="2")
    assert len(flag_lookalikes()) == 1

    page = read(olive, to_sign(amina))
    held, _, rest = page.partition("Held, and not in the total")[2].partition("In question, and in the total")
    counted, _, rest = rest.partition("In question, on other sheets")
    assert "9 L" in held and "40 L" not in held and "Change requested" not in held
    assert all(
        text in counted for text in ("Asked to be withdrawn", "40 L", "30 L Asked for: 3 L", "Look-alike")
    )
    assert "7 L Asked for: 6 L" in rest and "Expected75 L" in rest


def test_signing_over_a_request_takes_a_reason(amina, olive):
    amina.send(amina.request(amina.record(), withdraw="1"))
    assert "request for a change is undecided" in olive.send(olive.handover(amina, "12.5")).text
    assert not Handover.objects.exists()


@pytest.mark.parametrize("typed", ["-32", "\N{MINUS SIGN}32", "- 32,0"])
def test_a_sheet_of_adjustments_alone_can_balance(amina, olive, typed):
    record = amina.record(quantity="40")
    assert olive.send(olive.handover(amina, "-40", reason="by mistake")).status_code == 422
    olive.send(olive.handover(amina, "40"))
    olive.send(olive.correction(record, quantity="8"))
    assert "minus sign" in read(olive, to_sign(amina))
    assert [olive.send(olive.handover(amina, bad)).status_code for bad in ("32", "--32", "-")] == [422] * 3

    olive.send(olive.handover(amina, typed))
    assert "Expected-32 L Counted-32 L Difference0 L" in read(olive, last_signed())
    assert (outstanding.due(), books()) == ([], {"milk": (1, 8)})
