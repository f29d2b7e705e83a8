"""Whatever a collector can reach is wholly in their language."""

import html
import json
import re
from pathlib import Path

import babel
from babel.messages import pofile
from django.conf import settings
from django.test import Client

from accounts.models import User
from records.models import Record, Source, Type
from records.web import words
from tests.endings import ENDINGS
from tests.helpers import PASSWORD, failing, form_in, phone_link
from tests.routes import furnished

# What the stories type, the product's name, and the languages' own names.
TYPED = """rang the farm misread checked my thumb slipped spilt lots Fat Grade Morning
    Counterfoil English Français Español Kiswahili"""


def words_in(text):
    return set(re.findall(r"\b[^\W\d_]{2,}\b", text.lower()))


def read(page):
    """Its text, with what a screen reader or an empty field would add."""
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", page.text, flags=re.DOTALL)
    markup = re.sub(r'<strong class="code">.*?</strong>', "", markup)  # Its random letters are no word.
    labels = re.findall(r'(?:aria-label|placeholder|title|alt|data-searching)="(.*?)"', markup)
    text = html.unescape(" ".join([re.sub(r"<[^>]*>", " ", markup), *labels]))
    return words_in(re.sub(r"\b[0-9A-Z]{4}-[0-9A-Z]{4}\b", "", text))  # Less receipts.


def vocabulary(language):
    """Its translations, its dates, and the site's own data."""
    with (Path(settings.LOCALE_PATHS[0]) / language / "LC_MESSAGES/django.po").open("rb") as file:
        strings = [each.string for each in pofile.read_po(file) if each.id]
    texts = [
        re.sub(r"%\(\w+\)s", "", " ".join(each) if isinstance(each, tuple) else each) for each in strings
    ]
    locale = babel.Locale(language)
    texts += [name for names in locale.months["format"].values() for name in names.values()]
    for model, names in [(Type, "code name unit"), (Source, "name area"), (User, "username name")]:
        texts += [text for row in model.objects.values_list(*names.split()) for text in row]
    return words_in(" ".join([*texts, TYPED]))


def pages(cast, addresses, link, language):
    """Each page that Amina can open, and each that tells her of something wrong."""
    amina, stranger = cast.amina.in_another_tab(), Client(enforce_csrf_checks=True)
    for client in (amina.client, stranger):
        client.defaults["HTTP_ACCEPT_LANGUAGE"] = language
    own = re.findall(r'href="(/(?:records|disputes)/[0-9a-f-]{36}/)"', amina.get("/records/").text)
    assert len(own) > len(ENDINGS)
    for address in [
        *addresses,
        *own,
        "/records/?day=2025-03-30",
        "/sources/?source=zz",
        "/link/0/",
        "/nowhere/",
    ]:
        yield address, amina.get(address)
    for address in ("/accounts/login/", "/accounts/language/", "/accounts/logout/", link):
        yield f"{address}, signed out", stranger.get(address)

    form = amina.form()
    wrong = [
        {"type": "", "source": "", "quantity": "", "collected_at": "?", "reference": "?" * 65},
        {"source": "404", "quantity": "1,250", "collected_at": "2999-01-01", "note": "\0"},
        {"type": "cash", "quantity": "1.5"},
        {"quantity": "9999"},
        {"token": ""},
        {"token": "0" * 32},
        {"csrfmiddlewaretoken": ""},
        {"owner": str(cast.brian.user.uuid)},
        {"note": "?" * 300_000},
    ]
    for n, change in enumerate(wrong):
        yield f"the form, wrong in way {n}", amina.send(form | change)
    request = amina.request(Record.objects.live().filter(collector=amina.user).earliest("received_at"))
    for change in ({"reason": ""}, {}, {"quantity": "9999"}, {"csrfmiddlewaretoken": "", "note": "?"}):
        yield f"a request with {change}", amina.send(request | change)
    with failing("records_"):
        yield "the form, with no database", amina.send(form)
    password = form_in(amina.get("/accounts/password/"), "old_password")
    for old, new, again in [
        ("", "", ""),
        ("?", "amina1", "amina1"),
        *((PASSWORD, n, "123") for n in ("123", "?")),
    ]:
        typed = {"old_password": old, "new_password1": new, "new_password2": again}
        yield f"the password {typed}", amina.send(password | typed)
    stranger.get("/accounts/login/")
    csrf = {"csrfmiddlewaretoken": stranger.cookies["csrftoken"].value}
    for typed in ({"username": "", "password": ""}, {"username": "amina", "password": "?"}, {"code": "0"}):
        yield f"signing in with {typed}", stranger.post("/accounts/login/", csrf | typed)
    yield "the form, signed out", stranger.post("/records/", form | csrf)
    yield "the phone's words", amina.get(words.address(language))


def texts(cast, addresses, link, language):
    found = {}
    for name, page in pages(cast, addresses, link, language):
        if "html" in page["Content-Type"]:
            found[name] = read(page)
        elif name == "the phone's words":
            said = json.loads(page.text[page.text.index("{") : -1])["words"].values()
            found[name] = words_in(re.sub(r"%\(\w+\)s", "", " ".join(said)))
    return found


def test_no_page_that_a_collector_can_reach_has_any_english(cast):
    addresses = [address for name, address in furnished(cast).items() if name not in ("link", "ops-next")]
    for story, _ in ENDINGS.values():
        story(cast)
    cast.olive.send(cast.olive.handover(cast.amina, "1", reason="spilt"))
    merging = cast.ada.get(f"/ops/setup/sources/{Source.objects.get(code='00418').id}/?into=417")
    assert cast.ada.send(form_in(merging, "into")).status_code == 303
    Type.objects.update(high=200_000)
    link = phone_link(cast.ada, cast.amina)

    english = texts(cast, addresses, link, "en")
    assert len(english) > 100 and "receipt" in set().union(*english.values())
    left = {}
    for language in ("fr", "es", "sw"):
        known = vocabulary(language)
        for name, found in texts(cast, addresses, link, language).items():
            if same := (found & english[name]) - known:
                left[language, name] = sorted(same)
    assert left == {}
