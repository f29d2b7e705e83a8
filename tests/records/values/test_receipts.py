import itertools

from records.models import Dispute
from records.values import keys
from tests.helpers import MILK, books


def test_receipts_of_keys_that_count_up_are_far_apart():
    codes = [keys.receipt(f"hist-{n}") for n in range(300)]
    pairs = itertools.combinations(codes, 2)
    assert min(sum(a != b for a, b in zip(one, other, strict=True)) for one, other in pairs) >= 3


def test_a_stored_receipt_is_answered_found_and_verified_as_it_was(amina, olive, monkeypatch):
    [early] = keys.receipts("hist-0") - {keys.receipt("hist-0")}
    other = MILK | {"quantity": "9"}
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(keys, "receipt", lambda key: early)
        first = amina.api("POST", "records", MILK, "hist-0").json()
        amina.api("POST", "records", other, "hist-0")
    assert first["receipt"] == early and amina.api("POST", "records", MILK, "hist-0").json() == first
    assert amina.api("POST", "records", other, "hist-0").status_code == 422 and Dispute.objects.count() == 1
    for text in ("hist-0", early):
        assert first["id"] in olive.get(f"/ops/records/?q={text}").text
    assert books() == {"milk": (1, 12.5)}


def test_a_key_with_an_early_receipt_lists_its_later_conflicts(amina, monkeypatch):
    [early] = keys.receipts("hist-0") - {keys.receipt("hist-0")}
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(keys, "receipt", lambda key: early)
        amina.api("POST", "records", MILK, "hist-0")
    held = amina.api("POST", "records", MILK | {"quantity": "9"}, "hist-0").json()["dispute"]
    assert amina.api("GET", "submissions/hist-0").json()["conflicts"] == [held]
