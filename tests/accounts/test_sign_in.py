import time
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import SignIn
from tests.helpers import PASSWORD, Person, failing, form_in


def sign_in(password=PASSWORD, username="amina", **environ):
    return (
        Client().post("/accounts/login/", {"username": username, "password": password}, **environ).status_code
    )


def test_a_name_is_taken_in_any_case(cast):
    assert sign_in(username="Amina ") == 302


def test_a_strangers_failures_lock_out_only_their_own_address(cast):
    stranger = {"REMOTE_ADDR": "127.0.0.9"}
    statuses = [sign_in("guess", ["amina", "AMINA"][n % 2], **stranger) for n in range(10)]
    assert statuses == [200] * 9 + [429]
    assert (sign_in(**stranger), sign_in(username="brian", **stranger), sign_in()) == (429, 302, 302)


def test_behind_a_proxy_the_address_is_the_one_that_the_proxy_saw(cast, settings):
    settings.BEHIND_PROXY = True
    for n in range(10):
        sign_in("guess", HTTP_X_FORWARDED_FOR=f"127.0.1.{n}, 127.0.0.9")
    assert sign_in(HTTP_X_FORWARDED_FOR="127.0.0.9") == 429
    assert sign_in(HTTP_X_FORWARDED_FOR="127.0.0.8") == 302


def test_a_sign_in_lasts_thirty_days_from_its_last_use(amina, monkeypatch):
    amina.get("/records/")
    SignIn.objects.update(expire_date=timezone.now() + timedelta(days=1))
    later = time.time() + 29 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert amina.get("/records/").cookies["sessionid"]["max-age"] == 30 * 86400
    session = SignIn.objects.get(pk=SignIn.digest(amina.client.cookies["sessionid"].value))
    assert (session.expire_date - timezone.now()).days == 29
    SignIn.objects.update(expire_date=timezone.now())
    assert amina.client.get("/records/").status_code == 302


def test_failing_to_renew_a_sign_in_does_not_spoil_the_page(amina):
    with failing('UPDATE "accounts_signin"'):
        assert amina.client.get("/records/").status_code == 200


def test_changing_the_password_signs_other_phones_out(amina):
    other_phone, new = Person(amina.user), "a-new-passphrase-9"
    form = form_in(amina.get("/accounts/password/"), "old_password")
    reply = amina.send(
        form | {"old_password": PASSWORD, "new_password1": new, "new_password2": new}, follow=True
    )
    assert "Your password is changed" in reply.text
    assert (other_phone.client.get("/records/").status_code, sign_in(), sign_in(new)) == (302, 200, 302)


def test_pages_carry_a_strict_policy(amina):
    policy = amina.get("/records/new/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("address", ["/accounts/login/", "/accounts/logout/"])
def test_the_page_has_the_sites_name_and_not_its_host(amina, settings, address):
    settings.SITE_NAME = "Limuru Dairy"
    page = amina.get(address).text
    assert "· Limuru Dairy</title>" in page and "testserver" not in page
