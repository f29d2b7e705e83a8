"""What was typed survives a sign-in, and goes back only to its owner."""

import pytest

from tests.helpers import books, form_in


def test_signing_in_again_brings_the_form_back_unsent(amina):
    form = amina.form(note="line one\r\nline two & more")
    del amina.client.cookies["sessionid"]
    sign_in = amina.send(form)
    wrong = amina.send(form_in(sign_in, "password") | {"password": "wrong"})
    back = form_in(amina.sign_in(wrong))
    assert (back["token"], back["note"], books()) == (form["token"], form["note"], {})
    amina.send(back)
    assert books() == {"milk": (1, 12.5)}


def test_asking_whether_a_source_is_done_brings_the_form_back_too(amina):
    form = amina.form()
    del amina.client.cookies["sessionid"]
    back = form_in(amina.sign_in(amina.send(form.to("/records/?ask_if_done"))))
    assert (back["token"], books()) == (form["token"], {})
    amina.send(back)
    assert books() == {"milk": (1, 12.5)}


def test_losing_every_cookie_loses_nothing(amina):
    form = amina.form()
    amina.client.cookies.clear()
    amina.send(form_in(amina.sign_in(amina.send(form))))
    assert books() == {"milk": (1, 12.5)}


def test_a_stale_csrf_value_refills_the_form(amina):
    form = amina.form()
    amina.sign_in()
    stale = amina.send(form, headers={"Origin": "http://testserver"})
    assert (stale.status_code, form_in(stale)["token"], books()) == (403, form["token"], {})
    assert amina.send(form_in(stale)).status_code == 303


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Referer": "http://other.example/page"},
    ],
)
def test_a_cross_site_request_is_not_refilled(amina, headers):
    reply = amina.send(amina.form(note="planted") | {"csrfmiddlewaretoken": "x"}, headers=headers)
    assert (reply.status_code, "planted" in reply.text, books()) == (403, False, {})


@pytest.mark.parametrize("fresh_csrf", [True, False])
def test_another_users_form_is_sent_only_by_its_owner(amina, brian, fresh_csrf):
    form = amina.form()
    csrf = {"csrfmiddlewaretoken": brian.form()["csrfmiddlewaretoken"]} if fresh_csrf else {}
    refused = brian.send(form | csrf)
    assert (refused.status_code, form_in(refused, "password")["username"]) == (403, "amina")
    still = brian.sign_in(refused)
    assert (still.status_code, books()) == (403, {})
    brian.send(form_in(brian.sign_in(still, "amina")))
    assert books(collector=amina.user) == {"milk": (1, 12.5)}


def test_another_users_token_reveals_nothing(amina, brian):
    form = amina.form()
    receipt = amina.send(form)["Location"]
    reply = brian.send(brian.form(token=form["token"]))
    assert (reply.status_code, receipt in reply.text, books(collector=brian.user)) == (410, False, {})


def test_a_draft_can_only_be_sent_to_this_site(amina):
    form = amina.form()
    del amina.client.cookies["sessionid"]
    sign_in = form_in(amina.send(form), "password") | {"path": "//other.example/", "password": "wrong"}
    assert form_in(amina.sign_in(amina.send(sign_in))).action == "/records/"
