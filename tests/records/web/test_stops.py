"""What a collector is told of their rounds."""

import re
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from records.history.events import Act
from records.models import Record, Source, Type
from records.rounds import editions
from tests.helpers import answer, form_in, statements
from tests.rounds import give_round


def told(person):
    return person.get("/phone/rounds").json()


def test_of_anothers_record_only_the_amount_is_told(amina, brian):
    give_round(amina)
    own = amina.record(quantity="0", note="Gate shut")
    brian.record(source="00418", quantity="3", note="private")
    brian.record(source="00418", quantity="4")
    assert told(amina)["days"][0]["known"] == {
        "00417": [{"id": str(own.id), "key": own.key, "quantity": 0, "note": "Gate shut"}],
        "00418": [{"quantity": 7000}],
    }
    assert amina.get("/phone/done?type=milk&source=00418").json()["known"] == [{"quantity": 7000}]
    assert told(brian)["days"] == []


def test_done_today_leaves_out_yesterday_another_type_and_a_void_record(amina, olive):
    amina.record(now=timezone.now() - timedelta(days=1))
    amina.record(type="cash", quantity="5")
    olive.send(olive.selection("void", amina.record()))
    for query in ("type=milk&source=00417", "", "type=%00&source=%00"):
        assert amina.get(f"/phone/done?{query}").json()["known"] == []


def test_a_lent_round_is_the_stand_ins_for_that_day(amina, brian):
    today = timezone.localdate()
    round = give_round(amina)
    with transaction.atomic():
        editions.lend(round, today, brian.user, Act(None, timezone.now()))
    assert [each["day"] for each in told(brian)["days"]] == [str(today)]
    assert told(amina)["days"][0]["day"] == str(today + timedelta(days=1))
    assert ["Mary Kamau" in each.get("/records/new/").text for each in (amina, brian)] == [False, True]
    assert "Mary Kamau" not in brian.get("/phone/form").text


def test_only_money_has_a_fee(amina):
    Type.objects.filter(code="gold").update(handover="owed", unit="Sh")
    for type in ("milk", "cash", "gold"):
        give_round(amina, name=type, type=type)
    assert {each["type"] for each in told(amina)["days"] if each["fee"]} == {"cash", "gold"}


def test_a_unit_says_whether_it_is_money_and_decimals_do_not(amina):
    give_round(amina)
    for unit, decimals, fee in [("L", 0, False), ("eggs", 0, False), ("KGS", 0, False), ("USD", 2, True)]:
        Type.objects.filter(code="milk").update(unit=unit, decimals=decimals)
        assert told(amina)["days"][0]["fee"] is fee, unit


def test_a_plain_form_can_ask_whether_a_source_is_done_and_saves_nothing(amina, brian):
    brian.record(quantity="3")
    brian.record(source="417", quantity="0")
    for source, said in [
        ("mary kamau", "Mary Kamau (00417) · Already done today: 3\xa0L"),
        ("417", "Already visited today"),
        ("00418", "Not done today"),
        ("nobody\0", "whole name"),
    ]:
        form = amina.form(source=source, quantity="8")
        page = amina.send(form.to("/records/?ask_if_done"))
        assert said in page.text
        assert (form_in(page)["token"], form_in(page)["quantity"]) == (form["token"], "8")
    assert Record.objects.count() == 2


def test_a_program_that_sends_every_named_control_of_the_form_still_saves(amina):
    assert not re.search(r"<button[^>]*\sname=", amina.get("/records/new/").text)


def test_a_plain_stop_sent_twice_counts_once_and_adds_no_statement(amina, brian):
    round = give_round(amina)
    usual = amina.form(source="417")
    form = form_in(amina.get(f"/records/new/?round={round.id}&stop=00417")) | {"quantity": "7.5"}
    assert statements(lambda: amina.send(form)) == statements(lambda: amina.send(usual))
    record = Record.objects.get(source__code="00417")
    assert answer(amina.send(form)) == (303, f"/records/new/?round={round.id}&after={record.id}")
    following = amina.send(form, follow=True)
    assert form_in(following)["source"] == "00418" and record.receipt in following.text
    assert "Already done today: 7.5" in amina.get(f"/records/new/?round={round.id}&stop=00417").text
    give_round(brian, name="Other")
    for after in (record.id, "nonsense"):
        assert record.receipt not in brian.get(f"/records/new/?round={round.id}&after={after}").text


def test_a_phone_is_told_the_numbers_of_its_own_rounds_sources_and_no_account(amina, brian):
    for n, code in enumerate(("00417", "00418", "417")):
        Source.objects.filter(code=code).update(phone=f"+25471200000{n}", account="ACCOUNT-1")
    give_round(amina)
    Source.objects.filter(code="00418").update(active=False)
    assert list(told(amina)["phones"].values()) == [{"00417": "+254712000000"}]
    assert "ACCOUNT-1" not in amina.get("/phone/rounds").text
    for path in ("/phone/rounds", "/phone/catalog", brian.record().get_absolute_url()):
        text = brian.get(path).getvalue()
        assert text and b"25471200000" not in text and b"ACCOUNT-1" not in text
