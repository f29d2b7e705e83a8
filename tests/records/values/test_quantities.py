import pytest
from hypothesis import given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st

from records.values import keys, quantities
from records.values.content import Content
from records.values.problems import Unreadable
from tests import cases

CASES = cases.read("quantities")
REFUSALS = {
    "two-ways": "two ways",
    "decimals": "Too many decimals",
    "whole": "whole number",
    "large": "too large",
    "digits": "in digits",
}
seeded = hypothesis(derandomize=True, database=None, deadline=None, max_examples=300)


@pytest.mark.parametrize(("mark", "decimals", "typed", "meant"), CASES)
def test_a_number_is_read_as_meant_or_refused(settings, mark, decimals, typed, meant):
    settings.SITE_LOCALE = {".": "en", ",": "de"}[mark]
    if meant in REFUSALS:
        with pytest.raises(Unreadable, match=REFUSALS[meant]):
            quantities.read(typed, decimals)
    else:
        assert quantities.plain(quantities.read(typed, decimals)) == meant


def test_the_question_names_both_readings():
    with pytest.raises(Unreadable, match=r"Type 1250 or 1\.25,"):
        quantities.read("1,250", 2)


@seeded
@given(st.integers(0, quantities.LIMIT - 1))
def test_every_quantity_survives_being_written_and_read(quantity):
    assert quantities.read(quantities.editable(quantity), 3) == quantity
    assert quantities.read(quantities.shown(quantity) + ".0" * (quantity % 1000 == 0), 3) == quantity


@seeded
@given(st.text("0125., '", max_size=9), st.integers(0, 3))
def test_a_number_and_its_normal_form_mean_the_same(typed, decimals):
    try:
        quantity = quantities.read(typed, decimals)
    except Unreadable:
        return
    assert quantities.read(quantities.normal_form(typed), decimals) == quantity


def test_a_number_that_reads_two_ways_is_fingerprinted_as_typed():
    prints = {Content.of({"quantity": typed}).fingerprint() for typed in ("15,000", "15.000", "15", "15000")}
    assert len(prints) == 4


def test_what_is_derived_from_stored_data_never_changes():
    content = Content.of({"type": "milk", "source": "00417", "quantity": "12,50", "note": "café"})
    assert content.fingerprint() == "6e0c4370d5ea6fff526041e85b0c40468672d797009cf0402ded1fa21b14d028"
    assert "5SM1-54P6" in keys.receipts("order-1001")
    assert keys.receipt("order-1001") == "A2P9-7X0G"
