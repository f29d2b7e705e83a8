"""Nobody is locked out without being told why, and what to do."""

import re
from datetime import timedelta
from functools import partial

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.models import SignInLink, User
from tests.accounts.test_sign_in import sign_in
from tests.helpers import PASSWORD, at_once, command, form_in, phone_link
from tests.ops_console.test_people import change
from tests.ops_console.test_setup import follow


def cards(admin, collector, **more):
    return form_in(admin.get("/ops/setup/people/"), "seed") | {"rows": collector.user.id} | more


def card(admin, collector):
    page = admin.send(cards(admin, collector)).text
    return re.search('typed-code">(.*?)<', page)[1], re.search("/link/.*?/", page)[0]


def type_in(code, phone=None, **environ):
    phone = phone or Client(enforce_csrf_checks=True)
    form = form_in(phone.get("/accounts/login/"), "code")
    return phone.post(form.action, form | {"code": code}, **environ)


def test_a_code_is_taken_as_it_is_typed_and_works_once_with_its_link(amina, ada):
    (code, link), phone = card(ada, amina), Client(enforce_csrf_checks=True)
    assert code in Client().get(link).text
    assert type_in(f" {code.lower().replace('-', ' ').replace('0', 'o')}", phone).status_code == 302
    assert 'data-name="amina"' in phone.get("/records/").text
    assert "wrong, used or too old" in type_in(code).text and follow(link) == 410

    code, link = card(ada, amina)
    assert (follow(link), type_in(code).status_code) == (303, 200)


def test_only_one_of_several_phones_gets_in_with_a_code(amina, ada):
    code, _ = card(ada, amina)
    assert sorted(reply.status_code for reply in at_once(*[partial(type_in, code)] * 3)) == [200, 200, 302]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        lambda: User.objects.filter(username="amina").update(is_active=False),
        lambda: User.objects.filter(username="amina").update(role="admin"),
    ],
)
def test_a_code_stops_working(amina, ada, spoil):
    code, _ = card(ada, amina)
    spoil()
    assert type_in(code).status_code == 200 and not SignInLink.objects.get().used_at


def test_wrong_codes_are_throttled_by_address_and_passwords_go_on_working(amina, ada):
    code, _ = card(ada, amina)
    there = {"REMOTE_ADDR": "127.0.0.9"}
    assert {type_in(typed, **there).status_code for typed in ["short", "", "\0"] * 4} == {200}
    assert [type_in(f"AAAAA-AAAA{n}", **there).status_code for n in range(10)] == [200] * 9 + [429]
    locked = type_in(code, **there)
    assert locked.status_code == 429 and "Too many wrong codes" in locked.text
    assert (sign_in(**there), type_in(code).status_code) == (302, 302)


def test_signing_in_with_a_code_keeps_what_was_typed(amina, ada):
    (code, _), form = card(ada, amina), amina.form(note="still here")
    del amina.client.cookies["sessionid"]
    back = amina.send(form_in(amina.send(form), "code") | {"code": code})
    assert (form_in(back)["note"], form_in(back)["token"]) == ("still here", form["token"])


def test_a_reloaded_page_of_cards_does_not_show_a_dead_code(amina, brian, ada):
    form = cards(ada, amina, rows=[amina.user.id, brian.user.id])
    follow(re.search("/link/.*?/", ada.send(form).text)[0])
    again = ada.send(form).text
    assert again.count("/link/") == again.count("typed-code") == 1 and "Used" in again
    change(ada, "brian", password="another-phrase-8")
    assert "/link/" not in (last := ada.send(form).text) and "No longer works" in last


def test_a_card_and_its_page_are_in_the_collectors_language(amina, brian, ada):
    change(ada, "amina", language="sw")
    page = ada.send(cards(ada, amina, rows=[amina.user.id, brian.user.id], language="fr")).text
    assert re.findall(r'<img src="data:[^>]*lang="(\w+)"', page) == ["sw", "fr"]
    assert '<html lang="sw">' in Client().get(re.search("/link/.*?/", page)[0]).text


def test_a_language_chosen_before_signing_in_lasts(cast):
    phone = Client()
    address = re.search(r'href="([^"]*language=sw)&', phone.get("/accounts/login/").text)[1]
    form = form_in(phone.get(address), "password") | {"username": "amina"}
    assert '<html lang="sw">' in phone.post(form.action, form | {"password": "wrong"}).text
    assert User.objects.get(username="amina").language == ""
    assert '<html lang="sw">' in phone.post(form.action, form | {"password": PASSWORD}, follow=True).text


def test_only_someone_with_the_password_is_told_that_the_account_is_disabled(amina, ada):
    change(ada, "amina", disabled="on")

    def told(password):
        reply = Client().post("/accounts/login/", {"username": "amina", "password": password})
        return "account is disabled" in reply.text

    assert (told(PASSWORD), told("guess")) == (True, False)
    assert not any(told("guess") for _ in range(8)) and not told(PASSWORD)  # Locked out by now.


def test_a_new_password_from_an_admin_ends_only_that_persons_lockout(ada):
    for username in ["Amina", "brian"] * 10:
        sign_in("guess", username)
    change(ada, "amina", password="another-phrase-8")
    assert (sign_in("another-phrase-8"), sign_in(username="brian")) == (302, 429)


def test_signing_out_warns_someone_with_no_password(amina, ada):
    assert "no password" not in amina.get("/accounts/logout/").text
    User.objects.filter(username="amina").update(password="!none")
    phone = Client(enforce_csrf_checks=True)
    type_in(card(ada, amina)[0], phone)
    assert "You have no password" in phone.get("/accounts/logout/").text


@pytest.mark.parametrize(
    ("old", "new", "again", "cause"),
    [
        ("guess", "another-phrase-8", "another-phrase-8", "not your password"),
        (PASSWORD, "another-phrase-8", "another-phrase-9", "same password twice"),
        (PASSWORD, "x7!", "x7!", "Use 8 characters or more."),
        (PASSWORD, "8362019475", "8362019475", "Use letters too"),
    ],
)
def test_a_refused_password_says_why_and_changes_nothing(amina, old, new, again, cause):
    form = form_in(amina.get("/accounts/password/"), "old_password")
    assert (
        cause in amina.send(form | {"old_password": old, "new_password1": new, "new_password2": again}).text
    )
    assert sign_in() == 302


def test_a_username_is_one_however_it_is_written(cast, monkeypatch):
    monkeypatch.setenv("COUNTERFOIL_PASSWORD", PASSWORD)
    command("add_user", "Élodie", "--role", "collector")
    assert {sign_in(username=typed) for typed in ["élodie", "ELODIE", "E\u0301lodie\u200f"]} == {302}
    for twin in ["élodie", "elodie"]:
        with pytest.raises(CommandError, match="already a user"):
            command("add_user", twin, "--role", "collector")


def test_twins_from_an_early_site_each_sign_in_and_can_be_edited(ada):
    twins = ["josé", "jose"] + (["Élodie", "élodie"] if connection.vendor == "sqlite" else [])
    for username in twins:
        User.objects.create(username=username, password=ada.user.password)
    for typed, meant in [*zip(twins, twins, strict=True), ("Jose", "jose"), ("José", "josé")]:
        reply = Client().post("/accounts/login/", {"username": typed, "password": PASSWORD}, follow=True)
        assert f'data-name="{meant}"' in reply.text
    assert change(ada, "jose", name="Jose B.").status_code == 303


def test_a_new_card_ends_the_one_before(amina, ada):
    old, new = phone_link(ada, amina), phone_link(ada, amina)
    assert [Client().get(link).status_code for link in (old, new)] == [410, 200]
