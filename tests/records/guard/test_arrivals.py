"""What each arrival of the form gets."""

import io
import json
import re
from datetime import timedelta
from decimal import Decimal
from urllib.parse import urlencode

import pytest
from django.db import OperationalError
from django.db.models import F
from django.utils import timezone

from records.guard import attempts
from records.ledger import disputes, submissions
from records.models import Attempt, Dispute, Event, Record, Source, Token, Type
from records.site import retention
from records.values import keys
from tests.helpers import FORM, MILK, answer, books, failing, form_in

FIELDS = ["type", "source", "quantity", "collected_at", "reference", "note"]
ONE = {"milk": (1, 12.5)}
TYPED = {
    "quantity": " 12,50",
    "reference": "a<b",
    "collected_at": "2025-03-30T09:40",
    "note": '\nGate "2"\n</textarea>',
}


def typed(form):
    return {name: form[name] for name in (*FIELDS, "token")}


def age(form, **how_long):
    span = timedelta(**how_long)
    Token.objects.filter(key=form["token"]).update(
        spent_at=F("spent_at") - span, expires_at=F("expires_at") - span
    )


def test_a_first_arrival_makes_a_record_an_event_and_a_receipt(amina):
    form = amina.form()
    reply = amina.send(form)
    record, token = Record.objects.get(), Token.objects.get()
    assert answer(reply) == (303, f"/records/{keys.record_id(amina.user, form['token'])}/")
    assert (token.state, token.record, token.target) == ("spent", record, reply["Location"])
    assert [event.type for event in record.events.all()] == ["record.created"]
    page = amina.get(reply["Location"]).text
    assert record.receipt in page and "Accepted by the server" in page and "12.5\xa0L" in page
    assert books() == ONE


def test_a_lost_answer_is_given_again_even_after_a_new_sign_in(amina):
    form = amina.form()
    lost = amina.send(form)
    amina.client.logout()
    amina.sign_in()
    again = amina.send(form | {"csrfmiddlewaretoken": amina.form()["csrfmiddlewaretoken"]})
    assert answer(again) == answer(lost)
    assert [attempt.answer for attempt in Attempt.objects.all()] == ["repeat"]
    assert books() == ONE


@pytest.mark.parametrize(
    "same",
    [
        {"quantity": "12,50"},
        {"quantity": "١٢٫٥"},
        {"source": " 00417 "},
        {"note": "cafe\u0301\r\nsoon "},
        {"collected_at": "2025-03-30T06:40Z"},
    ],
)
def test_the_same_content_written_another_way_is_a_repeat(amina, same):
    form = amina.form(note="café\nsoon", collected_at="2025-03-30T09:40:00+03:00")
    assert answer(amina.send(form)) == answer(amina.send(form | same))
    assert not Dispute.objects.exists()
    assert books() == ONE


def test_a_repeat_is_answered_before_validation_and_whatever_the_settings_have_become(amina, settings):
    form = amina.form(type="cash", quantity="15,000", collected_at="2025-03-30T09:40")
    first = amina.send(form)
    Source.objects.update(active=False)
    settings.TIME_ZONE, settings.SITE_LOCALE = "Europe/Berlin", "de"
    assert answer(amina.send(form)) == answer(first)
    assert books() == {"cash": (1, 15000)}


@pytest.mark.parametrize(
    "change",
    [
        {"type": "gold"},
        {"source": "417"},
        {"quantity": "lots"},
        {"reference": "7"},
        {"note": "a\x00b"},
        {"collected_at": "2025-01-01T10:00"},
    ],
)
def test_other_content_is_held_once_and_the_first_stands(amina, change):
    form = amina.form()
    first, changed, again = amina.send(form), amina.send(form | change), amina.send(form | change)
    dispute = Dispute.objects.get()
    assert answer(changed) == answer(again) == (303, f"/disputes/{dispute.id}/")
    assert answer(amina.send(form)) == answer(first)
    assert (dispute.kind, dispute.record) == ("conflict", Record.objects.get())
    assert json.loads(dispute.submitted) == {name: (form | change)[name] for name in FIELDS}
    page = amina.get(changed["Location"]).text
    assert "The first stands" in page and "<mark>" in page and "Accepted" not in page
    assert books() == ONE


def test_a_conflict_marks_only_what_differs(amina):
    form = amina.form(collected_at="2025-03-30T09:40")
    amina.send(form)
    page = amina.send(form | {"quantity": "15"}, follow=True).text
    assert re.findall("<mark>(.*?)</mark>", page) == ["15\xa0L"]
    assert "12.5\xa0L" in page


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("type", "wool"),
        ("source", "0417"),
        ("source", "a\0"),
        ("quantity", ""),
        ("quantity", "1.250"),
        ("collected_at", "yesterday"),
        ("collected_at", "0001-01-01T00:00"),
        ("collected_at", "2999-01-01T00:00"),
        ("reference", "x" * 65),
        ("note", "x" * 2001),
        ("note", "a\0b"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_invalid_input_comes_back_as_typed_and_leaves_the_token_usable(amina, field, value):
    form = amina.form(**TYPED)
    refused = amina.send(form | {field: value})
    assert refused.status_code == 422
    assert typed(form_in(refused)) == typed(form | {field: value})
    assert f'href="#{field}"' in refused.text
    assert books() == {}
    assert amina.send(form).status_code == 303
    assert books() == ONE


def test_a_time_is_read_in_the_sites_zone_and_may_be_a_little_ahead(amina, settings):
    assert (
        amina.record(collected_at="2015-03-30T09:40").collected_at.isoformat() == "2015-03-30T06:40:00+00:00"
    )
    soon = timezone.now() + timedelta(minutes=59)
    assert amina.record(collected_at=soon.isoformat()).collected_at == soon
    assert "collected_at" in amina.submit(collected_at=(soon + timedelta(minutes=2)).isoformat()).errors
    settings.TIME_ZONE = "Europe/Berlin"
    twice = amina.record(collected_at="2025-10-26T02:30")
    assert twice.collected_at.isoformat() == "2025-10-26T00:30:00+00:00"


def test_a_retyped_slip_gets_its_receipt_and_its_new_note_is_kept(amina):
    first = amina.send(amina.form(reference="Slip-7"))
    again = amina.send(amina.form(reference="SLIP-7", quantity="12,50", note="paid in coins"))
    assert answer(again) == answer(first)
    page = amina.get(again["Location"]).text
    assert "This slip was already recorded" in page and "paid in coins" in page
    assert Token.objects.filter(record=Record.objects.get()).count() == 2
    assert books() == ONE


@pytest.mark.parametrize(
    "change", [{"quantity": "6"}, {"source": "417"}, {"collected_at": "2025-01-01T10:00"}]
)
def test_a_slip_number_on_other_content_is_held(amina, change):
    amina.send(amina.form(reference="7"))
    form = amina.form(reference="7", **change)
    held = amina.send(form)
    assert (
        answer(held)
        == answer(amina.send(form))
        == (303, f"/disputes/{Dispute.objects.get(kind='reference').id}/")
    )
    third = amina.send(form | {"quantity": "99"}, follow=True)
    assert "<mark>99\xa0L</mark>" in third.text
    assert books() == ONE


def test_a_slip_number_belongs_to_one_collector_and_type(amina, brian):
    amina.submit(reference="7")
    amina.submit(reference="7", type="cash", quantity="5")
    brian.submit(reference="7")
    assert books() == {"milk": (2, 25), "cash": (1, 5)}


@pytest.mark.parametrize("statement", ['INSERT INTO "records_event"', "accounts_signin", "records_", ""])
def test_a_failure_before_commit_stores_nothing_and_refills_the_form(amina, statement):
    form = amina.form(**TYPED)
    with failing(statement):
        reply = amina.send(form)
    assert (reply.status_code, typed(form_in(reply))) == (503, typed(form))
    assert "safe to send again" in reply.text and reply["Retry-After"]
    assert (books(), Event.objects.count(), Token.objects.get().state) == ({}, 0, "open")
    assert amina.send(form_in(reply)).status_code == 303
    assert books() == ONE


def test_an_error_at_commit_is_not_called_a_loss(amina, monkeypatch):
    form, spend = amina.form(), submissions.spend

    def commit_and_lose_the_reply(*arguments, **options):
        spend(*arguments, **options)
        raise OperationalError("connection lost")

    with monkeypatch.context() as patch:
        patch.setattr(submissions, "spend", commit_and_lose_the_reply)
        reply = amina.send(form)
    assert reply.status_code == 503 and "Not confirmed" in reply.text and "Not saved" not in reply.text
    assert books() == ONE
    assert amina.send(form_in(reply)).status_code == 303
    assert books() == ONE


@pytest.mark.parametrize("purged", [False, True])
def test_an_expired_or_unknown_token_asks_before_it_is_spent(amina, purged):
    form = amina.form(**TYPED)
    age(form, days=45 if purged else 14)
    retention.purge(now=timezone.now())
    assert Token.objects.exists() != purged
    asked, asked_again = amina.send(form), amina.send(form)
    assert (asked.status_code, asked_again.status_code, books()) == (410, 410, {})
    assert typed(form_in(asked)) == typed(form)
    slip = amina.send(form_in(asked) | {"quantity": "x"})
    confirmed = amina.send(form_in(slip) | {"quantity": "12.5"})
    assert answer(amina.send(form)) == answer(confirmed) == (303, Record.objects.get().get_absolute_url())
    assert books() == ONE


def test_a_repeat_after_years_is_still_a_repeat(amina):
    form = amina.form()
    first, _ = amina.send(form), amina.send(form)
    retention.purge(now=timezone.now() + timedelta(days=399))
    assert Attempt.objects.count() == 1
    retention.purge(now=timezone.now() + timedelta(days=3650))
    assert Attempt.objects.count() == 0
    age(form, days=3650)
    assert amina.submit(form["token"]).outcome.target == first["Location"]
    assert books() == ONE


@pytest.mark.parametrize("token", ["", "not a token", "\0" * 32])
def test_a_missing_or_damaged_token_gets_a_new_one(amina, token):
    form = amina.form(**TYPED)
    reply = amina.send(form | {"token": token})
    back = form_in(reply)
    assert (reply.status_code, books()) == (400, {})
    assert typed(back) == typed(form | {"token": back["token"]})
    assert amina.send(back).status_code == 303


def test_a_late_repeat_of_a_held_form_or_a_paper_slip_says_so_too(amina, olive):
    slip = form_in(olive.get(f"/ops/records/slip/{amina.user.id}/")) | MILK | {"collected_at": "2025-03-30"}
    for person, form in [(amina, amina.form(source="Mill", unlisted="yes")), (olive, slip)]:
        person.send(form)
        age(form, minutes=3)
        [offer] = re.findall(r'href="([^"]+)">\s*This was another', person.send(form, follow=True).text)
        person.send(form_in(person.get(offer)))
    assert (books(collector=amina.user), Dispute.objects.count()) == ({"milk": (2, 25)}, 2)


def test_a_late_repeat_says_so_and_offers_another(amina):
    form = amina.form(note="morning")
    amina.send(form)
    assert "Nothing new" not in amina.send(form, follow=True).text
    age(form, minutes=3)
    page = amina.send(form, follow=True).text
    assert "Nothing new was recorded" in page and books() == ONE
    [offer] = re.findall(r'href="([^"]+)">\s*This was another collection', page)
    amina.send(form_in(amina.get(offer)))
    assert books(note="morning") == {"milk": (2, 25)}


def test_the_forms_address_keeps_its_token_and_later_says_what_became_of_it(amina, brian):
    form = amina.form()
    address = f"/records/new/{form['token']}/"
    assert form_in(amina.get(address))["token"] == form["token"]
    assert amina.get(address)["Cache-Control"] == "no-store"
    receipt, conflict = amina.send(form)["Location"], amina.send(form | {"quantity": "1"})["Location"]
    page = amina.get(address)
    assert page.status_code == 200 and receipt in page.text and conflict in page.text
    assert 'name="token"' not in page.text
    assert brian.get(address).status_code == 403 and receipt not in brian.get(address).text


def test_a_body_that_is_cut_short_or_too_large_is_refused(amina):
    form = amina.form()
    del form["quantity"]
    body = urlencode(form | {"quantity": "1500"})
    length = {"CONTENT_LENGTH": str(len(body)), "wsgi.input": io.BytesIO(body[:-2].encode())}
    assert amina.client.post("/records/", body, FORM, **length).status_code == 400
    assert amina.send(form | {"quantity": "1", "note": "x" * 256 * 1024}).status_code == 413
    assert books() == {}


def test_past_twenty_disputes_on_a_key_the_content_stays_on_screen(amina):
    form = amina.form()
    replies = [amina.send(form | {"quantity": str(n)}) for n in range(22)]
    assert [reply.status_code for reply in replies] == [303] * 21 + [429]
    assert form_in(replies[-1])["quantity"] == "21"
    assert answer(amina.send(form | {"quantity": "5"})) == answer(replies[5])
    assert Dispute.objects.count() == 20


def test_a_user_with_too_many_open_disputes_can_still_record(amina, monkeypatch):
    monkeypatch.setattr(disputes, "MOST_OPEN_PER_USER", 2)
    replies = [amina.send(amina.form(reference="7", quantity=str(n))) for n in range(4)]
    assert [reply.status_code for reply in replies] == [303, 303, 303, 429]
    assert amina.send(form_in(replies[-1]) | {"reference": "8"}).status_code == 303
    assert books() == {"milk": (2, 3)}


def test_past_fifty_attempts_they_are_only_counted(amina):
    for _ in range(56):
        amina.submit("k")
    timeline = attempts.timeline(Token.objects.get())
    assert (len(timeline), sum(attempt.times for attempt in timeline)) == (51, 56)


def test_logging_an_attempt_never_fails_a_request(amina):
    form = amina.form()
    first = amina.send(form)
    with failing("records_attempt"):
        assert answer(amina.send(form)) == answer(first)


@pytest.mark.parametrize("refused", [{"quantity": "lots"}, {"source": "gone"}, {"quantity": "500"}])
def test_reloading_a_page_whose_error_was_mended_opens_no_conflict(amina, refused):
    Type.objects.update(high=100_000)
    form = amina.form()
    asked = amina.send(form | refused)
    receipt = amina.send(form_in(asked) | MILK)["Location"]
    reloaded = amina.send(form | refused, follow=True).text
    assert "already sent" in reloaded and receipt in reloaded
    assert (books(), Dispute.objects.count()) == (ONE, 0)


def test_confirming_a_quantity_after_another_was_saved_is_still_a_conflict(amina):
    Type.objects.update(high=100_000)
    asked = form_in(amina.send(amina.form(quantity="500")))
    amina.send(asked | MILK), amina.send(asked)
    assert (books(), Dispute.objects.get().quantity) == (ONE, 500_000)


@pytest.mark.parametrize(
    ("locale", "type", "typed", "offered"),
    [
        ("fr", "gold", "1.255", {"1255": 1255, "1,255": Decimal("1.255")}),
        ("fr", "milk", "1.250", {"1250": 1250, "1,25": Decimal("1.25")}),
        ("en", "milk", "1,255", {"1255": 1255}),
    ],
)
def test_a_number_that_reads_two_ways_is_offered_each_way_that_the_type_allows(
    amina, settings, locale, type, typed, offered
):
    settings.SITE_LOCALE = locale
    for value, meant in offered.items():
        asked = amina.send(amina.form(type=type, quantity=typed, note=value))
        assert re.findall(r'<button class="quiet" name="quantity" value="(.*?)"', asked.text) == list(offered)
        amina.send(form_in(asked) | {"quantity": [typed, value]})  # The field, then the button.
        assert books(note=value) == {type: (1, meant)}


def test_a_french_reader_on_an_english_site_is_asked_about_a_number_as_they_would_write_it(amina):
    Type.objects.update(high=200_000)
    asked = amina.send(amina.form(quantity="1 250"), headers={"Accept-Language": "fr"})
    assert (asked.status_code, books()) == (422, {})
    assert "1\u202f250 L" in asked.text and "1,250" not in asked.text
