"""Every set-up form is validated inside the guard."""

import re

import pytest
from django.contrib.auth.hashers import MD5PasswordHasher
from django.db import connection

from accounts.models import ApiKey, User
from records.models import Endpoint, Event, Source, Token, Type
from records.values.content import fingerprint
from tests.helpers import answer, endpoint, form_in, uploaded
from tests.pay import dairy
from tests.records.pay.test_pages import rate_form

# Each page: a field by which its form is found, good values, other good values, and a wrong one.
FORMS = {
    "types": ("code", {"code": "wool", "name": "Wool", "unit": "kg"}, {"unit": "g"}, {"decimals": "4"}),
    "types/{type}": ("code", {"high": "9"}, {"high": "8"}, {"high": "lots"}),
    "sources": ("code", {"code": "1", "name": "New"}, {"name": "Other"}, {"code": "417"}),
    "sources/{source}": ("code", {"name": "Renamed"}, {"retired": "on"}, {"name": "x" * 201}),
    "site": ("locale", {"locale": "fr"}, {"locale": "sw"}, {"locale": "klingon"}),
    "people": ("people", {"people": "cara"}, {"role": "admin"}, {"people": "no/slash"}),
    "people/{person}": ("role", {"name": "Amina W."}, {"language": "sw"}, {"language": "xx"}),
    "keys": ("secret", {"name": "Scale"}, {"name": "App"}, {"name": "a\0b"}),
    "webhooks": ("url", {"url": "https://a.example/"}, {"url": "https://b.example/"}, {"url": "ftp://a"}),
}


def opened(cast, page):
    ids = {"type": Type.objects.first().id, "source": Source.objects.first().id, "person": cast.amina.user.id}
    having, good, _, _ = FORMS[page]
    return form_in(cast.ada.get(f"/ops/setup/{page.format(**ids)}/"), having) | good | {"user": ids["person"]}


@pytest.mark.parametrize("page", FORMS)
def test_a_form_is_mended_then_repeated_and_then_refused_with_other_values(cast, page):
    form, (_, _, other, wrong) = opened(cast, page), FORMS[page]
    [(name, text)] = wrong.items()
    refused = cast.ada.send(form | wrong)
    assert (refused.status_code, Event.objects.count()) == (422, 0)
    assert f'href="#{name}"' in refused.text and re.search(f'id="{name}_error">[^<]', refused.text)
    assert name == "language" or form_in(refused, name)[name] == text  # A select offers only its own.

    first, again = cast.ada.send(form), cast.ada.send(form)
    assert answer(first) == answer(again) and first.status_code in (200, 303)

    reused = cast.ada.send(form | other)
    assert (reused.status_code, Event.objects.count()) == (412, 1)
    assert "already sent with other values" in reused.text and "There is already" not in reused.text


def test_a_late_repeat_does_not_undo_a_later_change(cast):
    first = opened(cast, "sources/{source}")
    cast.ada.send(first)
    cast.ada.send(opened(cast, "sources/{source}") | {"name": "Later"})
    assert (cast.ada.send(first).status_code, Source.objects.first().name) == (303, "Later")


def test_a_repeat_is_answered_though_it_would_no_longer_be_valid(amina, ada):
    form = form_in(ada.get("/ops/setup/people/"), "people") | {"people": "cara", "password": "first-phrase-1"}
    ada.send(form)
    assert ada.send(form).status_code == 303

    form = form_in(ada.get("/ops/setup/keys/"), "secret") | {"name": "Scale", "user": amina.user.id}
    ada.send(form)
    User.objects.filter(id=amina.user.id).update(is_active=False)
    assert form["secret"] in ada.send(form).text and ApiKey.objects.count() == 1

    form = form_in(ada.get(f"/ops/setup/webhooks/{endpoint().id}/")) | {"do": "remove"}
    assert [answer(ada.send(form)) for _ in range(2)] == [(303, "/ops/setup/webhooks/")] * 2
    assert not Endpoint.objects.exists()

    form = form_in(ada.get(uploaded(ada, b"code,name\n00418,Imported")))
    ada.send(form)
    Source.objects.filter(code="00418").update(name="Later")
    assert (ada.send(form).status_code, Source.objects.get(code="00418").name) == (303, "Later")


@pytest.mark.parametrize("page", ["keys", "webhooks"])
def test_a_secret_is_used_once_and_only_the_one_that_was_stored_is_shown(cast, page):
    first, second = opened(cast, page), opened(cast, page)
    cast.ada.send(first)
    for mixed, status in [
        (first | {"secret": second["secret"]}, 412),
        (second | {"secret": first["secret"]}, 422),
    ]:
        reply = cast.ada.send(mixed)
        assert reply.status_code == status and mixed["secret"] not in reply.text
    assert cast.ada.send(second | {"secret": "guessable"}).status_code == 422
    assert Event.objects.count() == 1


def test_the_fingerprints_that_are_stored_stay_as_they_are_and_hold_no_password(amina, ada):
    person, hook, password = f"people/{amina.user.id}", endpoint(), {"password": "first-phrase-1"}
    details = {"name": "A", "role": "collector", "language": "", "is_active": False}
    for page, having, typed, stored in [
        (
            "people",
            "people",
            {"people": " cara\r\n"} | password,
            ("add people", "collector", {"people": "cara"}),
        ),
        (
            person,
            "role",
            {"name": " A", "disabled": "on"} | password,
            ("person", str(amina.user.uuid), {"details": details, "password": True, "sign_out": False}),
        ),
        (
            person,
            "sign_out",
            {},
            ("person", str(amina.user.uuid), {"details": {}, "password": False, "sign_out": True}),
        ),
        (f"webhooks/{hook.id}", "token", {"do": "test"}, ("test", str(hook.id), {})),
        (
            f"sources/{Source.objects.get(code='417').id}",
            "token",
            {"into": "00418"},
            ("merge", "417", {"into": "00418"}),
        ),
    ]:
        form = form_in(ada.get(f"/ops/setup/{page}/"), having) | typed
        assert ada.send(form).status_code == 303
        assert Token.objects.get(key=form["token"]).fingerprint == fingerprint(*stored)


@pytest.mark.parametrize("page", ["people", "people/{person}"])
def test_a_password_is_hashed_outside_any_transaction(cast, page, monkeypatch):
    in_transaction, encode = [], MD5PasswordHasher.encode

    def watched(*arguments):
        in_transaction.append(connection.in_atomic_block)
        return encode(*arguments)

    monkeypatch.setattr(MD5PasswordHasher, "encode", watched)
    assert cast.ada.send(opened(cast, page) | {"password": "first-phrase-1"}).status_code == 303
    assert in_transaction == [False]


def test_a_weak_password_or_one_for_several_people_is_refused(cast):
    for page, typed, cause in [
        ("people", {"password": "password"}, "too common"),
        ("people", {"people": "cara\ndan", "password": "first-phrase-1"}, "is for one person"),
        ("people", {"people": "\n".join(f"p{n}" for n in range(501))}, "from 1 to 500"),
        ("people/{person}", {"password": "amina123"}, "too similar"),
    ]:
        reply = cast.ada.send(opened(cast, page) | typed)
        assert reply.status_code == 422 and cause in reply.text and "first-phrase-1" not in reply.text
    assert not Event.objects.exists()


def test_a_refused_rate_does_not_show_the_saved_of_a_try_whose_answer_was_lost(ada):
    dairy()
    first, wrong = rate_form(ada), rate_form(ada) | {"amount": "much"}
    assert ada.send(first).status_code == 303
    assert "Saved." not in ada.send(wrong).text
