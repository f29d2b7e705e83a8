import re

import pytest

from records.models import Handover, Type
from tests.helpers import form_in
from tests.ops_console.test_rounds import said


@pytest.fixture
def sheet(amina):
    Type.objects.filter(code="cash").update(handover=Type.Handover.OWED)
    amina.record(type="cash", quantity="1000")
    return f"/ops/handovers/{amina.user.id}/{Type.objects.get(code='cash').id}/"


def both_send(cast, path, field, amount):
    """What the second of them is shown."""
    typed = {field: amount, "reason": "Short"}
    first, second = (form_in(who.get(path), field) | typed for who in (cast.olive, cast.oscar))
    cast.olive.send(first)
    return cast.oscar.send(second)


@pytest.mark.parametrize(("path", "field"), [("", "counted"), ("write-off/", "amount")])
def test_the_second_cannot_count_the_same_money_by_pressing_again(cast, sheet, path, field):
    both_send(cast, sheet, "counted", "300")
    page = both_send(cast, sheet + path, field, "300")
    assert "by olive" in said(page) and "You typed 300" in said(page)
    again = cast.oscar.send(form_in(page, field))
    assert again.status_code == 422 and list(Handover.objects.balances().values()) == [400_000]
    cast.oscar.send(form_in(again, field) | {field: "400"})
    assert Handover.objects.balances() == {}


def test_a_count_stays_in_its_box_when_only_the_records_changed(olive, amina, sheet):
    form = form_in(olive.get(sheet), "counted") | {"counted": "1200"}
    amina.record(type="cash", quantity="200")
    assert form_in(olive.send(form), "counted")["counted"] == "1200"


@pytest.mark.parametrize(("path", "field"), [("", "counted"), ("write-off/", "amount")])
def test_the_second_sees_both_counts_when_the_first_left_nothing_to_sign(cast, sheet, path, field):
    both_send(cast, sheet, "counted", "300")
    text = said(both_send(cast, sheet + path, field, "700"))
    assert "by olive" in text and "You typed 700." in text and "Type an amount again" not in text
    assert "You wrote: Short" in text


def test_a_count_is_shown_even_if_a_write_off_came_after_it(cast, sheet):
    late = form_in(cast.oscar.get(sheet), "counted") | {"counted": "1000"}
    cast.olive.send(form_in(cast.olive.get(sheet), "counted") | {"counted": "600", "reason": "Short"})
    cast.olive.send(
        form_in(cast.olive.get(sheet + "write-off/"), "amount") | {"amount": "400", "reason": "Lost"}
    )
    assert re.search("Counted600.*Written off400.*You typed 1000", said(cast.oscar.send(late)))
