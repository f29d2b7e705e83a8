import re
from datetime import timedelta
from functools import partial

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import SignInLink, User
from records.ledger import merges
from records.models import Event, Record, Source, Type
from records.site import links
from tests.helpers import PASSWORD, at_once, books, form_in, phone_link

NEW_ADMIN = {"name": "Ada", "password": PASSWORD, "again": PASSWORD}


def edit(admin, page, having="token", **values):
    return admin.send(form_in(admin.get(f"/ops/setup/{page}/"), having) | values)


def follow(link, client=None, **values):
    client = client or Client(enforce_csrf_checks=True)
    client.get("/accounts/login/")
    return client.post(link, {"csrfmiddlewaretoken": client.cookies["csrftoken"].value} | values).status_code


def test_only_one_person_can_claim_the_site(transactional_db):
    made = [f"/link/{links.first_run(now=timezone.now())}/" for _ in range(2)]
    assert follow("/link/guess/", people="eve", **NEW_ADMIN) == 410
    assert follow(made[0], people="ada", password="short", again="short") == 422
    claims = [partial(follow, link, people=f"admin{n}", **NEW_ADMIN) for n, link in enumerate(made * 2)]
    assert sorted(at_once(*claims)) == [303, 410, 410, 410]
    assert User.objects.get().role == "admin"


def test_the_checklist_shows_until_it_is_done(amina, ada, olive, settings):
    assert re.findall(r'To do</span> <a href=".*?">(.*?)<', ada.get("/ops/").text) == [
        *("Give the site an HTTPS address", "Record a first collection", "The first backup is made")
    ]
    assert "Setting up" not in olive.get("/ops/").text
    settings.BEHIND_PROXY = True
    amina.record()
    backup = ada.send(form_in(ada.get("/ops/setup/site/")).to("/ops/setup/site/backup/"))
    assert next(iter(backup.streaming_content)).startswith((b"SQLite format", b"PGDMP"))
    assert "Setting up" not in ada.get("/ops/").text


def test_a_qr_link_survives_a_preview_and_a_lost_answer_and_signs_in_one_phone(amina, ada):
    link, phone = phone_link(ada, amina), Client(enforce_csrf_checks=True)
    assert [Client().get(link).status_code for _ in range(2)] == [200, 200]
    phone.get(link)
    lost = Client(enforce_csrf_checks=True)
    lost.cookies["csrftoken"] = phone.cookies["csrftoken"].value
    assert (follow(link, lost), follow(link), follow(link, phone)) == (303, 410, 303)
    assert 'data-name="amina"' in phone.get("/records/").text


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cast: SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        lambda cast: edit(cast.ada, f"people/{cast.amina.user.id}", "sign_out"),
        lambda cast: edit(cast.ada, f"people/{cast.amina.user.id}", role="admin"),
    ],
)
def test_a_qr_link_stops_working(cast, spoil):
    link = phone_link(cast.ada, cast.amina)
    spoil(cast)
    assert follow(link) == 410


def test_a_pasted_list_adds_all_or_none(ada):
    assert "already a user named AMINA" in edit(ada, "people", people="Cara Otieno\nAMINA").text
    edit(ada, "people", people="Cara Otiéno\n\n dk\tDan Kim \r\neve\n")
    added = User.objects.filter(last_login=None)
    assert list(added.values_list("username", "name")) == [
        ("cara.otieno", "Cara Otiéno"),
        ("dk", "Dan Kim"),
        ("eve", ""),
    ]
    assert not any(user.has_usable_password() for user in added)


@pytest.mark.parametrize(
    ("having", "change"),
    [("sign_out", {}), ("role", {"disabled": "on"}), ("role", {"password": "new-phrase-81"})],
)
def test_a_sign_in_ends_at_once_and_for_good(amina, ada, having, change):
    page = f"people/{amina.user.id}"
    assert edit(ada, page, having, **change).status_code == 303
    User.objects.update(is_active=True)
    assert amina.client.get("/records/").status_code == 302
    assert "new-phrase" not in ada.get("/ops/activity/").text


def test_the_last_admin_stays_even_when_two_remove_each_other(cast):
    assert "last admin" in edit(cast.ada, f"people/{cast.ada.user.id}", disabled="on").text
    edit(cast.ada, f"people/{cast.olive.user.id}", role="admin")
    pairs = [(cast.ada, cast.olive), (cast.olive, cast.ada)]
    forms = [(one, form_in(one.get(f"/ops/setup/people/{other.user.id}/"))) for one, other in pairs]
    at_once(*(partial(one.send, form | {"role": "collector"}) for one, form in forms))
    assert User.objects.filter(role="admin").count() == 1


def test_an_implausible_quantity_is_asked_about_and_then_accepted(amina, ada):
    edit(ada, f"types/{Type.objects.get(code='milk').id}", low="1", high="100")
    assert [amina.send(amina.form(quantity=n)).status_code for n in ("0", "0.5", "1", "100")] == [
        303,
        422,
        303,
        303,
    ]
    asked = amina.send(amina.form(quantity="1250"))
    assert "Is 1,250 L right?" in asked.text
    assert amina.send(form_in(asked) | {"quantity": "1251"}).status_code == 422
    assert (amina.send(form_in(asked)).status_code, books()) == (303, {"milk": (4, 1351)})


def test_a_types_unit_freezes_with_its_first_record_and_it_is_retired_not_deleted(amina, ada):
    page = f"types/{Type.objects.get(code='milk').id}"
    assert edit(ada, page, unit="kg", code="other").status_code == 303
    amina.record()
    bad = [
        {"unit": "L"},
        {"decimals": "3"},
        {"decimals": "x"},
        {"name": "\0"},
        {"low": "2", "high": "1"},
        {"lookalike_minutes": ""},
    ]
    assert {edit(ada, page, **change).status_code for change in bad} == {422}
    edit(ada, page, retired="on")
    assert "no longer collected" in amina.submit().errors["type"] and books() == {"milk": (1, 12.5)}
    assert "unit L → kg" in ada.get("/ops/activity/").text


def test_merging_moves_records_with_a_line_of_history_and_keeps_the_old_code_working(amina, olive, ada):
    record = amina.dispute().record
    olive.send(olive.handover(amina, "12.5", reason="one is held"))
    ada.send(form_in(ada.get(f"/ops/setup/sources/{record.source_id}/?into=417"), "into"))
    edit(ada, f"sources/{Source.objects.get(code='417').id}", into="00418")
    assert edit(ada, f"sources/{Source.objects.get(code='00418').id}", into="00417").status_code == 422
    assert Record.objects.get().status == "approved"
    assert "Source merged" in olive.get(f"/ops/records/{record.id}/").text
    assert Event.objects.filter(record=record, reason__contains="was merged into Hill Farm").exists()
    amina.record(), olive.decide(record.disputes.get(), "record")
    assert books(source__code="00418") == {"milk": (3, 40)}


def test_each_person_has_their_language_with_its_numbers_and_dates(amina, brian, ada, settings):
    settings.SITE_LOCALE = "fr"
    amina.record(quantity="1250.5", collected_at="2025-03-30T09:40")
    amina.send(amina.form(language="sw").to("/accounts/language/"))
    page = amina.get(Record.objects.get().get_absolute_url()).text
    assert "Imekubaliwa na seva" in page and "1,250.5\xa0L" in page and "30 Mac 2025, 09:40" in page
    page = ada.get("/ops/records/", headers={"Accept-Language": "fr"}).text
    assert "1\u202f250,5\xa0L" in page and "30 mars 2025, 09:40" in page
    assert "My list" in brian.get("/records/").text
    assert "Set-up" in ada.get("/ops/", headers={"Accept-Language": "es"}).text


@pytest.mark.parametrize(
    ("page", "first", "second"),
    [
        ("keys", {"name": "Scale"}, {"name": "Another"}),
        ("webhooks", {"url": "https://a.example/"}, {"url": "https://b.example/"}),
        ("people", {"people": "cara", "password": "first-phrase-1"}, {"password": "second-phrase-2"}),
        ("people/{id}", {"password": "first-phrase-1"}, {"password": "second-phrase-2"}),
    ],
)
def test_a_form_sent_again_with_other_values_is_not_called_done(amina, ada, page, first, second):
    shown = ada.get(f"/ops/setup/{page.format(id=amina.user.id)}/")
    form = form_in(shown, "role" if "password" in first else "secret") | first | {"user": amina.user.id}
    assert ada.send(form).status_code < 400
    assert "already sent with other values" in ada.send(form | second).text


def test_a_collection_that_races_a_merge_follows_it(amina, ada):
    old, kept = Source.objects.get(code="00417"), Source.objects.get(code="417")
    amina.record()
    Source.objects.filter(id=kept.id).update(active=False)
    assert "is retired" in edit(ada, f"sources/{old.id}", into="417").text
    Source.objects.filter(id=old.id).update(
        merged_into=kept, active=False
    )  # As if it had not seen that record.
    merges.move_stragglers(now=timezone.now())
    assert books(source=kept) == {"milk": (1, 12.5)}
