import re

import pytest
from django.conf import settings as in_force
from django.utils.html import strip_tags

from records.models import Source
from records.site import preferences
from records.values import source_words
from records.web import words
from tests.helpers import command, form_in
from tests.routes import furnished


@pytest.fixture
def choose(ada, settings, monkeypatch):
    """Saves the site's page, and puts that in force."""
    for name in ("TIME_ZONE", "SITE_LOCALE", "SITE_NAME", "SITE_CONTACT", "SOURCE_WORD", "RELEASE"):
        setattr(settings, name, getattr(settings, name))  # So that each is put back.
    monkeypatch.setattr(preferences, "_loaded", {})

    def save(**values):
        status = ada.send(form_in(ada.get("/ops/setup/site/")) | values).status_code
        preferences.load()
        return status

    return save


def test_each_of_the_sites_words_makes_phones_fetch_their_pages_again(choose):
    releases = [in_force.RELEASE]
    for values in ({"site_name": "Limuru"}, {"site_contact": "0712 345678"}, {"source_word": "stall"}):
        assert choose(**values) == 303
        releases.append(in_force.RELEASE)
    assert len(set(releases)) == 4
    assert (in_force.SITE_NAME, in_force.SITE_CONTACT) == ("Limuru", "0712 345678")
    assert choose(site_name="x" * 61) == choose(source_word="ox") == 422
    choose(site_name="", site_contact="", source_word="")
    assert releases[0] == in_force.RELEASE


def test_the_word_reaches_the_console_and_the_phone_but_not_what_people_typed(choose, amina, ada):
    choose(source_word="farmer")
    Source.objects.filter(code="417").update(name="Source of the Nile")
    listed = ada.get("/ops/setup/sources/").text
    assert "Add a farmer" in listed and "Source of the Nile" in listed
    assert re.search(r'<label for="source">\s*Farmer', amina.get("/phone/form").text)
    assert "Farmer not listed: this is their name" in amina.get("/records/new/").text
    assert "Type the farmer's code." in amina.get(words.address("en")).text
    assert "Tapez le code de la source." in amina.get(words.address("fr")).text
    assert "No farmer has this code" in amina.send(amina.form(source="9")).text


def test_only_pages_about_columns_and_the_register_still_say_source(choose, cast):
    addresses = furnished(cast)
    choose(source_word="stall")
    texts = {}
    for name, address in addresses.items():
        page = (cast.ada if address.startswith("/ops/") else cast.amina).get(address)
        if page.get("Content-Type", "").startswith("text/html"):
            texts[name] = strip_tags(re.sub(r"(?s)<(select|script).*?</\1>|sources\.csv", "", page.text))
    saying = {name for name, text in texts.items() if re.search(r"(?i)\bsources?\b", text)}
    assert len(texts) > 25
    assert [name for name in saying if "column" not in texts[name].lower()] == ["ops-writes"]


def test_programs_and_files_still_say_source(choose, amina, olive):
    amina.record()
    choose(source_word="farmer")
    key = {"Authorization": f"Bearer {command('add_api_key', 'amina').strip()}", "Idempotency-Key": "k" * 20}
    sent = {"type": "milk", "source": "9", "quantity": "1"}
    refused = amina.client.post("/api/v1/records", sent, "application/json", headers=key)
    assert "No source has this code" in refused.text
    exported = b"".join(olive.get("/ops/records/?export=csv").streaming_content).decode()
    assert "source" in exported and "farmer" not in exported + command("export_records")


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Sources: a source's code. Source", "Stalls: a stall's code. Stall"),
        ("Moved from %(source)s to another source.", "Moved from %(source)s to another stall."),
        ('Resources, source_link, --source, {source}, "source", ?source=1 and /sources/', None),
        ("The columns are round and source.", None),
    ],
)
def test_only_the_word_itself_is_changed(message, reworded):
    before = source_words.in_use.set("stall")
    try:
        assert source_words.reworded(message) == (reworded or message)
    finally:
        source_words.in_use.reset(before)
