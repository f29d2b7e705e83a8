"""If-Match, as RFC 9110 has it."""

import pytest

from tests.helpers import books


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("*", 200),
        ('"7", "1"', 200),
        ('"a,b" ,W/"1",', 200),
        ('"2", "3"', 412),
        ('"2,1"', 412),
        ('"other"', 412),
        ("", 428),
        ('"1', 428),
    ],
)
def test_a_change_needs_a_condition_that_holds_and_is_made_once(amina, olive, header, status):
    path = f"records/{amina.record().id}"
    first, again = (
        olive.api("PATCH", path, {"quantity": "3", "reason": "r"}, "k", **{"If-Match": header})
        for _ in range(2)
    )
    assert (first.status_code, again.json()) == (status, first.json())
    assert books() == {"milk": (1, 3 if status == 200 else 12.5)}
