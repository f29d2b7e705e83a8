"""What a phone is told of the catalog, given what it has."""

import pytest
from django.utils import timezone

from records.catalog import changes
from records.models import Restoration, Source
from tests.helpers import without_triggers
from tests.records.reports.pages import merge


def piece(person, cursor=""):
    return person.get("/phone/catalog", data={"after": cursor}).json()


def codes(found):
    return [code for code, *_ in found["sources"]]


def test_it_comes_in_pieces_and_a_change_behind_the_cursor_is_not_missed(amina, monkeypatch):
    monkeypatch.setattr(changes, "PIECE", 2)
    first = piece(amina)
    assert (codes(first), first["afresh"], first["more"]) == (["00417", "00418"], True, True)
    Source.objects.filter(code="00417").update(name="Mary Wanjiru")
    second = piece(amina, first["cursor"])
    assert second["sources"] == [["417", "Hill Farm", "Limuru"], ["00417", "Mary Wanjiru", "Limuru"]]
    assert (second["afresh"], second["more"]) == (False, False)
    assert second["version"] == amina.sync().json()["catalog"] != first["version"]
    assert piece(amina, second["cursor"]) == second | {"sources": []}


def test_retiring_and_merging_are_changes(amina, ada):
    cursor = piece(amina)["cursor"]
    merge(ada, "00417", into="417")
    Source.objects.filter(code="00418").update(active=False)
    found = piece(amina, cursor)
    assert (found["sources"], found["retired"], found["merged"]) == ([], ["00418"], [["00417", "417"]])


def test_a_restore_makes_it_start_again(amina):
    before = piece(amina)
    Restoration.objects.create(lost_from=timezone.now(), lost_until=timezone.now())
    after = piece(amina, before["cursor"])
    assert (after["afresh"], len(after["sources"])) == (True, 3) and after["version"] != before["version"]
    assert not piece(amina, after["cursor"])["afresh"]


def test_so_does_a_database_that_was_put_back_by_hand(amina):
    earlier = Source.objects.get(code="00417")
    Source.objects.filter(code="00417").update(name="Lost")
    cursor = piece(amina)["cursor"]
    with without_triggers():
        earlier.save()
    for name in ("One", "Two"):  # The numbers pass the phone's again.
        Source.objects.filter(code="417").update(name=name)
    found = piece(amina, cursor)
    assert found["afresh"] and ["00417", "Mary Kamau", "Limuru"] in found["sources"]


@pytest.mark.parametrize("cursor", ["x", "0.1", "0.0.0", f"0.1.{'9' * 30}", "0.1.\0"])
def test_a_cursor_that_is_not_ours_starts_again(amina, cursor):
    found = piece(amina, cursor)
    assert (found["afresh"], len(found["sources"])) == (True, 3)


def test_without_a_cursor_it_comes_whole_at_any_size(amina, monkeypatch):
    small = amina.get("/phone/catalog").json()
    monkeypatch.setattr(changes, "PIECE", 2)
    assert amina.get("/phone/catalog").json() == small and codes(small) == ["00417", "00418", "417"]
