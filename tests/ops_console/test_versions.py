"""A set-up edit made on an old page changes nothing, says what is new, and keeps what was typed."""

import re

import pytest

from accounts.models import User
from counterfoil.writes import REGISTER, Guard
from records.models import Endpoint, Event, Source, Type
from records.site import preferences
from tests.helpers import endpoint, form_in

# Each route: its row, one tab's edit, the other's, and how the first is told.
EDITS = {
    "setup-person": ("people/{person}", {"disabled": "on"}, {"language": "sw"}, "Disabled: No → Yes"),
    "setup-type": ("types/{type}", {"retired": "on"}, {"high": "9"}, "no longer collected: No → Yes"),
    "setup-source": ("sources/{source}", {"retired": "on"}, {"name": "New"}, "collected from: No → Yes"),
    "setup-site": ("site", {"locale": "sw"}, {"locale": "fr"}, "Locale: en → sw"),
}


def opened(cast, page):
    ids = {"type": Type.objects.first().id, "source": Source.objects.first().id, "person": cast.amina.user.id}
    return form_in(cast.ada.get(f"/ops/setup/{page.format(**ids)}/"))


def said(page):
    return " ".join(re.sub("<[^>]+>", "", page.text).split())


def test_every_set_up_route_with_a_version_is_tried_here():
    versioned = {
        name for name, w in REGISTER.items() if name.startswith("setup") and w.guard == Guard.VERSION
    }
    # Voiding an import edits no values. Its stale page is tried in imports/history/test_once.py.
    # That of rates is in pay/test_pages.py.
    assert versioned == {*EDITS, "setup-webhook", "setup-history-import", "setup-rates"}


@pytest.mark.parametrize("route", EDITS)
def test_a_second_tab_is_shown_what_changed_and_then_saves_only_its_own_edit(cast, route):
    page, theirs, mine, told = EDITS[route]
    one, other = opened(cast, page), opened(cast, page)
    cast.ada.send(one | theirs)
    stale = cast.ada.send(other | mine)
    assert (stale.status_code, Event.objects.count()) == (412, 1)
    assert told in said(stale) and "Saved" not in said(stale)
    assert cast.ada.send(form_in(stale)).status_code == 303
    assert (theirs | mine).items() <= opened(cast, page).items()


@pytest.mark.parametrize("version", ["", "7", "[]", '{"name": "\\u0000"}', "[" * 5000])
def test_a_page_with_no_version_does_not_enable_a_disabled_person(cast, version):
    form = opened(cast, "people/{person}") | {"version": version, "name": "Typed"}
    User.objects.filter(username="amina").update(is_active=False)
    stale = cast.ada.send(form)
    assert stale.status_code == 412 and cast.ada.send(form_in(stale)).status_code == 303
    assert User.objects.values_list("name", "is_active").get(username="amina") == ("Typed", False)


def test_a_site_setting_that_was_not_edited_follows_the_other_tab(cast):
    one, other = opened(cast, "site"), opened(cast, "site")
    cast.ada.send(one | {"locale": "sw"})
    cast.ada.send(form_in(cast.ada.send(other)))
    assert preferences.chosen()["locale"] == "sw"


def test_a_webhook_that_was_turned_on_meanwhile_is_not_removed(ada):
    page = f"/ops/setup/webhooks/{endpoint().id}/"
    ada.send(form_in(ada.get(page)) | {"do": "off"})
    old = form_in(ada.get(page))
    ada.send(form_in(ada.get(page)) | {"do": "on"})
    stale = ada.send(old | {"do": "remove"})
    assert stale.status_code == 412 and "was turned on" in stale.text and Endpoint.objects.get().active


def test_a_merged_source_cannot_be_merged_again(amina, ada):
    record = amina.record()
    page = f"/ops/setup/sources/{record.source_id}/"
    other_tab = form_in(ada.get(f"{page}?into=00418"), "into")
    ada.send(form_in(ada.get(f"{page}?into=417"), "into"))
    for form in (other_tab, form_in(ada.get(page)) | {"into": "00418"}):
        refused = ada.send(form)
        assert refused.status_code == 422 and "already merged into Hill Farm" in refused.text
    assert Source.objects.get(code="00417").merged_into.code == "417"
    assert "Review the merge" not in ada.get(page).text


def test_a_retried_source_says_one_thing(ada):
    form = form_in(ada.get("/ops/setup/sources/"), "code") | {"code": "1", "name": "New"}
    ada.send(form)  # The answer is lost.
    assert said(ada.send(form, follow=True)).count("Saved New") == 1
    ada.send(form)
    other = said(ada.send(form | {"name": "Other"}))
    assert "Nothing was changed" in other and "Saved" not in other
    assert "Saved" not in said(ada.get("/ops/setup/sources/"))


@pytest.mark.parametrize("typed", ["", "ten", "1.5", "-1", "1441", "99999999999"])
def test_a_wrong_number_is_told_what_would_be_right(cast, typed):
    page = said(cast.ada.send(opened(cast, "types/{type}") | {"lookalike_minutes": typed, "decimals": typed}))
    assert "Look-alike window: Type a whole number of minutes, from 0 to 1440." in page
    assert "Decimals: Type 0, 1, 2 or 3." in page
