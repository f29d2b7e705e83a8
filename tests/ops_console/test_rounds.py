import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from records.catalog import search
from records.jobs import jobs
from records.models import Loan, Round, Source
from records.rounds import editions, schedule
from tests.helpers import CAN, FAT, command, form_in, give_fields, rows_of
from tests.rounds import at, give_round

ROUNDS = b"round,collector,type,days,source\nMorning,amina,milk,daily,417\n"


def opened(person, round, page=""):
    return form_in(person.get(f"/ops/rounds/{round.id}/{page}"))


def of(field, code):
    return f"{field}_{Source.objects.get(code=code).id}"


def stops(name="Morning"):
    rows = [row for row in rows_of(command("export_rounds")) if row["round"] == name]
    return [f"{row['source']} {row['usual']}".strip() for row in rows]


def said(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", "", page.text)).split())


def farms(count):
    Source.objects.bulk_create(
        search.index(Source(code=f"F{n:03}", name=f"Farm {n}", area="Hill")) for n in range(count)
    )


def uploaded_rounds(person, data=ROUNDS):
    return person.upload("/ops/rounds/import/", "rounds.csv", data)["Location"]


@pytest.fixture
def round(amina):
    return give_round(amina, ["00417", "00418", "417"])


def test_a_round_is_made_by_search_area_and_paste(olive):
    farms(2)
    details = {"name": "Morning", "collector": "amina", "type": "milk"}
    found = olive.send(form_in(olive.get("/ops/rounds/new/")) | details | {"q": "jose", "search": "yes"})
    assert of("add", "00418") in found.text and not Round.objects.exists()
    added = {of("add", "00418"): "on", "area": "Hill", "codes": "mary kamau\t7,5\n417, F000", "fill": "2"}
    saved = olive.send(form_in(found) | added)
    assert stops() == ["00418 2", "F000 2", "F001 2", "00417 7.5", "417 2"]
    assert "It holds from today" in said(olive.get(saved["Location"]))


@pytest.mark.parametrize(
    ("moves", "order"),
    [
        ({"417": "1"}, "417 00417 00418"),
        ({"00417": "2"}, "00418 00417 417"),
        ({"00417": "99"}, "00418 417 00417"),
        ({"00418": "1", "417": "1"}, "00418 417 00417"),
        ({"00417": "3", "417": "1"}, "417 00418 00417"),
    ],
)
def test_a_stop_goes_to_the_position_that_is_typed(olive, round, moves, order):
    olive.send(opened(olive, round) | {of("position", code): place for code, place in moves.items()})
    assert stops() == order.split()


def test_a_refused_edit_keeps_all_that_was_typed(olive, round):
    typed = {of("usual", "417"): "7.5555", of("position", "00417"): "x", of("remove", "00418"): "on"}
    form = opened(olive, round) | typed | {"name": "Early", "codes": "zzz", "at": "2"}
    del form["sun"]
    refused = olive.send(form)
    assert refused.status_code == 422 and stops() == ["00417", "00418", "417"]
    assert all(cause in said(refused) for cause in ("Too many decimals", "whole number", "name zzz"))
    kept = {name: text for name, text in form_in(refused).items() if "token" not in name}
    assert kept == {name: text for name, text in form.items() if "token" not in name}


def test_a_second_person_is_told_what_changed_and_then_saves_only_their_own_edit(cast, round):
    mine = opened(cast.olive, round) | {of("usual", "00417"): "4", of("usual", "00418"): "9"}
    theirs = {"collector": "brian", of("remove", "00418"): "on", of("position", "417"): "1"}
    cast.ada.send(opened(cast.ada, round) | theirs)
    stale = cast.olive.send(mine)
    assert stale.status_code == 412 and stops() == ["417", "00417"]
    for news in ("Collector: amina → brian", "Stops removed: José", "typed for José Njoroge (00418): 9"):
        assert news in said(stale)
    cast.olive.send(form_in(stale))
    assert (stops(), editions.latest(round).collector.username) == (["417", "00417 4"], "brian")


def test_a_copy_is_another_round(olive, round):
    form = form_in(olive.get(f"/ops/rounds/new/?copy={round.id}"))
    assert "Another round has this name" in said(olive.send(form | {"name": "morning"}))
    olive.send(form | {"name": "Evening", "opens": "16:00", of("remove", "417"): "on"})
    assert (stops(), stops("Evening")) == (["00417", "00418", "417"], ["00417", "00418"])


@pytest.mark.parametrize("days_ago", [0, 3])
def test_a_retired_round_comes_back_as_it_last_was(olive, amina, days_ago):
    give_round(amina, now=at("12:00", days_ago))
    round = give_round(amina, [("417", "3")])
    olive.send(form_in(olive.get(f"/ops/rounds/{round.id}/"), "retire"))
    assert not schedule.on(timezone.localdate()) and "Retired" in said(olive.get("/ops/rounds/"))
    olive.send(opened(olive, round))
    assert stops() == ["417 3"] and len(schedule.on(timezone.localdate())) == 1


def test_after_todays_round_the_page_says_that_a_change_waits(olive, amina, monkeypatch):
    round = give_round(amina, window=(300, 540), now=at("12:00", 3))
    late = at("23:59")
    monkeypatch.setattr(timezone, "now", lambda: late)
    page = olive.get(f"/ops/rounds/{round.id}/")
    assert "Today's round is over" in said(page)
    saved = said(olive.get(olive.send(form_in(page) | {"codes": "417"})["Location"]))
    assert "Saved. It holds from" in saved and "It holds from today" not in saved


def test_the_longest_round_can_be_edited(olive, round):
    farms(497)
    olive.send(opened(olive, round) | {"area": "Hill"})
    olive.send(opened(olive, round) | {of("position", "F496"): "1"})
    assert (stops()[0], len(stops())) == ("F496", 500)
    search.index(Source(code="more", name="More")).save()
    assert "at most 500" in said(olive.send(opened(olive, round) | {"codes": "more"}))


def test_lending_and_taking_back(cast, round):
    olive, today = cast.olive, timezone.localdate()
    late = opened(cast.ada, round, "lend/") | {"stand_in": "oscar"}
    olive.send(opened(olive, round, "lend/") | {"stand_in": "brian"})
    stale = cast.ada.send(late)
    assert stale.status_code == 412 and "→ brian" in said(stale) and form_in(stale)["stand_in"] == "oscar"
    assert [when.collector.username for when in schedule.on(today)] == ["brian"]
    assert "today or a later day" in said(cast.ada.send(form_in(stale) | {"day": today - timedelta(1)}))
    olive.send(opened(olive, round, "lend/") | {"take_back": today})
    assert not Loan.objects.exists()


def test_the_paper_has_the_stand_in_and_a_box_for_each_field(cast, round):
    give_fields("milk", FAT, ("old", "Lactometer", "text", {"retired": True}), CAN)
    Source.objects.filter(code="00418").update(active=False)
    cast.olive.send(opened(cast.olive, round, "lend/") | {"stand_in": "brian"})
    text = said(cast.olive.get(f"/ops/rounds/{round.id}/paper/?day=nonsense"))
    assert "Collector: brian for amina" in text
    assert "Quantity (L) Fat %Can Note 1 00417 Mary Kamau 2 417 Hill Farm Total" in text


def test_an_import_writes_only_what_its_preview_showed(olive, round):
    form = form_in(olive.get(uploaded_rounds(olive)), "version")
    olive.send(opened(olive, round) | {"collector": "brian"})
    again = olive.send(form)
    assert "changed meanwhile" in said(again) and "Collector: brian → amina" in said(again)
    assert len(stops()) == 3
    olive.send(form_in(again, "version"))
    assert stops() == ["417"]


def test_a_wrong_file_is_not_offered(olive):
    page = olive.get(uploaded_rounds(olive, ROUNDS + b",,,,nowhere\n"))
    assert "3 No source has the code or name nowhere" in said(page) and "Import all" not in said(page)


def test_no_edit_is_made_that_an_import_would_write_over(olive, round, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    more = b"B,amina,milk,daily,417\nC,amina,milk,daily,417\n"
    olive.send(form_in(olive.get(uploaded_rounds(olive, ROUNDS + more)), "version"))
    refused = olive.send(opened(olive, round) | {"name": "Early"})
    assert "being imported" in said(refused) and Round.objects.get().name == "Morning"


def test_the_list_is_exported(olive, round):
    file = olive.get("/ops/rounds/?export=csv").getvalue()
    assert "Everything in this file is here already" in said(olive.get(uploaded_rounds(olive, file)))


@pytest.mark.parametrize(
    "version", ["", "[]", '{"position_01": "1", "position_99999": "2", "type": "\\u0000"}']
)
def test_a_damaged_page_changes_nothing(olive, round, version):
    damaged = {"version": version, "type": "\0", "q": "\0", "codes": "\0", "area": "\0", "position_1": "5"}
    assert olive.send(opened(olive, round) | damaged).status_code == 412
    assert olive.send(form_in(olive.get("/ops/rounds/new/")) | damaged).status_code == 422
    assert (stops(), Round.objects.count()) == (["00417", "00418", "417"], 1)
