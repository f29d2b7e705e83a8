import re
from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection
from django.test import Client

from accounts.models import SignIn, SignInLink
from records.site import backups, pg_clients
from tests.helpers import PASSWORD, form_in


def opens(**cookies):
    client = Client()
    client.cookies.load(cookies)
    return client.get("/records/").status_code == 200


def test_nothing_in_a_backup_lets_anyone_in(ada, amina, tmp_path):
    key = form_in(ada.get("/ops/setup/keys/"), "secret") | {"name": "Dairy", "user": amina.user.id}
    assert key["secret"] in ada.send(key, follow=True).text
    cards = form_in(ada.get("/ops/setup/people/"), "seed") | {"rows": amina.user.id}
    page = ada.send(cards.to("/ops/setup/people/codes/")).text
    link, code = re.search(r"/link/(\w+)", page)[1], re.search(r"\b[0-9A-Z]{5}-[0-9A-Z]{5}\b", page)[0]
    Client().post("/accounts/login/", {"username": "amnia", "password": PASSWORD})
    Client().post("/accounts/login/", {"code": f"{code}0"})

    backups.write(file := tmp_path / "copy")
    stored = file.read_bytes().decode(errors="replace")
    if connection.vendor == "postgresql":
        stored = pg_clients.run("pg_restore", "--file=-", str(file), connect=False)
    assert SignInLink.objects.get().digest in stored
    cookie = ada.client.cookies["sessionid"].value
    secrets = [cookie, key["secret"], cards["seed"], link, code, PASSWORD]
    assert [secret for secret in secrets if secret in stored] == []
    assert opens(sessionid=cookie)
    assert not any(opens(sessionid=sign_in.session_key) for sign_in in SignIn.objects.all())


def test_a_sign_in_that_was_stored_in_clear_goes_on_working(amina):
    cookie = amina.client.cookies["sessionid"].value
    SignIn.objects.filter(user=amina.user).update(session_key=cookie)
    migration = import_module("accounts.migrations.0003_sign_in_digests")
    migration.digest_keys(apps, SimpleNamespace(connection=connection))
    assert opens(sessionid=cookie) and not SignIn.objects.filter(session_key=cookie).exists()


def test_signing_out_ends_the_stored_sign_in(amina):
    cookie = amina.client.cookies["sessionid"].value
    amina.send(form_in(amina.get("/accounts/logout/"), "csrfmiddlewaretoken").to("/accounts/logout/"))
    assert not opens(sessionid=cookie)
