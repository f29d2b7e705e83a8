"""What a collector's phone has to load and keep."""

import re
from pathlib import Path

from django.contrib.staticfiles import finders

CONSOLES = {"console.css", "js/console.js"}


def files_named_in(response):
    return set(re.findall(r'"/static/\w+/([^"]+)"', response.text))


def test_a_phone_neither_loads_nor_keeps_the_consoles_files(amina, olive):
    kept = files_named_in(amina.get("/sw.js"))
    assert files_named_in(olive.get("/ops/")) >= CONSOLES
    assert "site.css" in kept and not kept & CONSOLES
    receipt, dispute = amina.record().get_absolute_url(), amina.dispute().get_absolute_url()
    for path in ("/records/new/", "/records/", receipt, dispute, "/phone/form", "/phone/day"):
        loaded = files_named_in(amina.get(path))
        assert "site.css" in loaded and not loaded & CONSOLES, path


def test_the_consoles_rules_are_in_its_own_stylesheet():
    phones, consoles = (Path(finders.find(name)).read_text() for name in ("site.css", "console.css"))
    for selector in (".desk", ".scroll", ".filters", ".tabs", ".charts", ".columns"):
        assert selector in consoles and selector not in phones


def test_the_sign_out_link_says_when_there_is_no_password(amina):
    assert "data-no-password" not in amina.get("/records/").text
    amina.user.set_unusable_password()
    amina.user.save()
    amina.client.force_login(amina.user, "django.contrib.auth.backends.ModelBackend")
    assert "data-no-password" in amina.get("/records/").text
