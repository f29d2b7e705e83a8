"""The server's side of tests/cases/naming.json, and what the channels make of it."""

import pytest
from django.core.management import CommandError

from records.catalog import search
from records.models import Record, Source
from tests import cases
from tests.helpers import MILK, command, entry, form_in, statements

NAMING = cases.read("naming")


@pytest.fixture
def listed(cast):
    for code, name, area in NAMING["sources"]:
        search.index(Source(code=code, name=name, area=area)).save()
    for kept, former in NAMING["merged"]:
        into = Source.objects.get(code=kept)
        for code in former:
            search.index(Source(code=code, name="Given up", active=False, merged_into=into)).save()
    Source.objects.filter(code__in=["00417", "00418", "417"]).delete()


def saved():
    return list(Record.objects.order_by("received_at").values_list("source__code", flat=True))


def test_text_names_one_source_or_none(listed):
    found = [[typed, getattr(search.named(typed), "code", None)] for typed, _ in NAMING["named"]]
    assert found == NAMING["named"]


@pytest.mark.parametrize(("typed", "recent", "first"), NAMING["first"])
def test_whole_matches_come_first(listed, amina, typed, recent, first):
    for code in recent:
        amina.record(source=code)
    assert search.suggest(typed, collector=amina.user)[0].code == first


def test_a_cut_list_says_so(listed, amina):
    assert ["There are more" in amina.get(f"/sources/?source={typed}").text for typed in ("ali", "john")] == [
        True,
        False,
    ]


def test_the_phone_gets_the_codes_of_merged_sources(listed, amina):
    assert amina.get("/phone/catalog").json()["merged"] == NAMING["merged"]


def test_what_a_person_types_is_taken_but_a_program_must_give_the_code(listed, amina):
    for typed in ("s901", "hill farm"):
        assert amina.send(amina.form(source=typed)).status_code == 303
        assert amina.api("POST", "records", MILK | {"source": typed}, typed).status_code == 422
    amina.sync(entry({"source": "old7"}), entry({"source": "Hill Farm", "unlisted": "yes"}))
    assert amina.send(amina.form(source="John Mwangi")).status_code == 422
    assert saved() == ["S901"] * 3


def test_an_exact_code_pays_nothing_for_the_search(listed, amina):
    exact, loose = (amina.form(source=typed) for typed in ("S901", "s901"))
    assert statements(lambda: amina.send(exact)) < statements(lambda: amina.send(loose))
    assert saved() == ["S901"] * 2


def test_no_match_is_said_only_of_a_source_that_has_none(amina):
    assert "No source matches" not in amina.send(amina.form(quantity="lots")).text
    assert "No source matches" in amina.send(amina.form(source="nobody")).text


def test_a_code_cannot_be_added_beside_another_spelling_of_it(listed, ada, tmp_path):
    with pytest.raises(CommandError, match="already a type with the code milk"):
        command("add_type", "Milk", "--name", "M", "--unit", "L", "--decimals", 1)
    form = form_in(ada.get("/ops/setup/sources/"), "code") | {"code": "s901", "name": "New"}
    assert "already a source with the code S901" in ada.send(form).text
    file, before = tmp_path / "sources.csv", Source.objects.count()
    for rows in ("s901,New", "É1,One\né1,Two"):
        file.write_text(f"code,name\n{rows}")
        with pytest.raises(CommandError, match="written another way"):
            command("import_sources", file)
    file.write_text("code,name\nA1,Upper\na1,Lower")  # Twins that are here already can still be renamed.
    command("import_sources", file)
    assert (Source.objects.count(), Source.objects.get(code="a1").name) == (before, "Lower")


def test_a_merged_code_finds_its_records_in_the_console_and_the_api(amina, ada):
    record = amina.record()
    ada.send(form_in(ada.get(f"/ops/setup/sources/{record.source_id}/?into=00418"), "into"))
    assert str(record.id) in ada.get("/ops/records/?q=00417").text
    assert str(record.id) in ada.api("GET", "records?source=00417").text
    assert "00418" in ada.api("GET", "sources?code=00417").text
