"""Enabling the collectors whom an import of history added."""

import pytest

from accounts.models import User
from records.models import Event
from tests.helpers import answer, form_in, history_form
from tests.ops_console.test_people import change

PEOPLE = "/ops/setup/people/"
TRUCKS = b"collector,type,source,quantity,date\n" + b"".join(
    b"truck%d,milk,417,5,2015-03-30\n" % number for number in (1, 2, 3)
)


@pytest.fixture
def admin(ada):
    ada.send(history_form(ada, TRUCKS, add_collectors="yes"))
    return ada


def ticking(admin, *usernames):
    ids = User.objects.filter(username__in=usernames).values_list("id", flat=True)
    return form_in(admin.get(PEOPLE), "seed") | {"rows": list(ids)}


def enabling(admin, *usernames):
    return (ticking(admin, *usernames) | {"enable": "yes"}).to(PEOPLE)


def disabled():
    return sorted(User.objects.filter(is_active=False).values_list("username", flat=True))


def test_those_who_are_ticked_are_enabled_at_once_and_a_repeat_gets_the_same_answer(admin):
    assert admin.get(PEOPLE).text.count("Not yet enabled") == 3
    form, before = enabling(admin, "truck1", "truck3", "amina"), Event.objects.count()
    first, again = admin.send(form), admin.send(form)
    assert (first.status_code, answer(again)) == (303, answer(first))
    assert disabled() == ["truck2"]
    assert Event.objects.count() == before + 2
    assert "Enabled truck3" in admin.get("/ops/activity/").text


def test_an_old_page_does_not_enable_someone_who_was_disabled_since(admin):
    old = enabling(admin, "truck1")
    admin.send(enabling(admin, "truck1"))
    change(admin, "truck1", disabled="on")
    reply = admin.send(old)
    assert (reply.status_code, "Nobody was enabled" in reply.text) == (422, True)
    assert "truck1" in disabled()


def test_the_cards_name_whoever_was_ticked_and_has_none(admin):
    page = admin.send(ticking(admin, "truck1", "amina")).text
    assert page.count("/link/") == 1
    assert "until you enable them under People: truck1" in page


def test_a_site_with_nobody_waiting_is_not_offered_it(ada):
    change(ada, "amina", disabled="on")
    assert 'name="enable"' not in ada.get(PEOPLE).text
