"""A pile of paper slips, typed one after another."""

import re
from datetime import timedelta

import pytest
from django.db.models import F

from records.models import Record, Token
from tests.helpers import MILK, books, flag_lookalikes, form_in

DECEMBER = {"collected_at": "2025-12-15"}


def first_slip(olive, collector):
    return form_in(olive.get(f"/ops/records/slip/{collector.user.id}/")) | MILK


def next_slip(olive, page):
    """By the page's main button."""
    [address] = re.findall(r'<a class="button" href="(.*?)"', page.text)
    return form_in(olive.get(address)) | {"source": "417", "quantity": "7", "type": "milk"}


def recorded(amina, olive, slip):
    return olive.send(slip, follow=True)


def already_on_the_phone(amina, olive, slip):
    amina.submit(reference="7", **DECEMBER)
    return olive.send(slip | {"reference": "7"}, follow=True)


def held(amina, olive, slip):
    amina.submit(reference="7", quantity="1")
    return olive.send(slip | {"reference": "7"}, follow=True)


def in_conflict(amina, olive, slip):
    olive.send(slip)
    return olive.send(slip | {"quantity": "1"}, follow=True)


def sent_long_ago(amina, olive, slip):
    olive.send(slip)
    Token.objects.update(spent_at=F("spent_at") - timedelta(hours=1))
    return olive.send(slip, follow=True)


def gone_back_to(amina, olive, slip):
    olive.send(slip)
    return olive.get(f"{slip.action}?token={slip['token']}")


@pytest.mark.parametrize(
    "ending", [recorded, already_on_the_phone, held, in_conflict, sent_long_ago, gone_back_to]
)
def test_however_a_slip_ends_the_next_is_for_the_same_collector_and_day(amina, olive, ending):
    page = ending(amina, olive, first_slip(olive, amina) | DECEMBER)
    olive.send(next_slip(olive, page))
    record = Record.objects.get(source__code="417")
    assert (record.collector, record.entered_by) == (amina.user, olive.user)
    assert record.collected_at.isoformat() == "2025-12-14T21:00:00+00:00"


def test_a_slip_needs_its_day_and_then_meets_its_twin_from_the_phone(amina, olive):
    amina.submit(collected_at="2025-12-15T17:00")
    refused = olive.send(first_slip(olive, amina) | {"time": "06:30"})
    assert (refused.status_code, books()) == (422, {"milk": (1, 12.5)}) and "Give the day" in refused.text
    olive.send(form_in(refused) | DECEMBER)
    assert flag_lookalikes().get().twin.collected_at.isoformat() == "2025-12-15T03:30:00+00:00"
