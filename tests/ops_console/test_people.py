import re

import pytest

from accounts.models import ApiKey, User
from records.site import links, pasted_people
from tests.accounts.test_sign_in import sign_in
from tests.helpers import PASSWORD, form_in


def paste(admin, text, **more):
    return admin.send(form_in(admin.get("/ops/setup/people/"), "people") | {"people": text} | more)


def change(admin, username, /, **values):
    page = admin.get(f"/ops/setup/people/{User.objects.get(username=username).id}/")
    return admin.send(form_in(page, "role") | values)


def added():
    return list(User.objects.filter(last_login=None).values_list("username", "name"))


@pytest.mark.parametrize(
    ("text", "username", "name", "how"),
    [
        ("Cara Otiéno", "cara.otieno", "Cara Otiéno", "sure"),
        ("bk, Brian Kiptoo", "bk", "Brian Kiptoo", "sure"),
        ("Cara, Cara Otieno", "Cara", "Cara Otieno", "sure"),
        ("C07\tCara Otieno", "C07", "Cara Otieno", "sure"),
        ("cara@farm.example; Cara", "cara@farm.example", "Cara", "sure"),
        ("Peter Ng’ang’a", "peter.nganga", "Peter Ng’ang’a", "sure"),
        ("Mwangi, John", "john.mwangi", "John Mwangi", "shown"),
        ("MWANGI, JOHN", "john.mwangi", "JOHN MWANGI", "shown"),
        ("mwangi, john", "mwangi", "john", "shown"),
        ("jm, Mwangi, John", "jm", "John Mwangi", "shown"),
        ("John\tKamau", "john.kamau", "John Kamau", "shown"),
        ("1\tJohn Kamau\t0712345678", "john.kamau", "John Kamau", "shown"),
        ("1\tJohn Kamau", "john.kamau", "John Kamau", "shown"),
        ("12. John Kamau", "john.kamau", "John Kamau", "shown"),
        ("John Kamau, +254 712 345678", "john.kamau", "John Kamau", "shown"),
        ("1042, John Kamau", "1042", "John Kamau", "shown"),
        ("John Kamau, Limuru", "", "John Kamau, Limuru", "refused"),
        ("No\tName\tPhone", "", "No, Name, Phone", "refused"),
        (", ;", "", "", "refused"),
        ("ÁMINA", "ÁMINA", "", "refused"),
    ],
)
def test_a_line_is_read_rightly_or_says_why_not(cast, text, username, name, how):
    [line] = pasted_people.read(text)
    found = "refused" if line.problem else "shown" if line.notes else "sure"
    assert (line.username, line.name, found) == (username, name, how)


def test_a_doubtful_list_is_added_only_as_its_preview_showed_it(ada):
    preview = paste(ada, "Mwangi, John\n1\tJohn Kamau\t0712345678")
    assert "Left out: 1, 0712345678" in preview.text and added() == []
    edited = ada.send(form_in(preview, "people") | {"people": "Otieno, Cara"})
    assert "cara.otieno" in edited.text and added() == []
    assert ada.send(form_in(preview, "people")).status_code == 303
    assert added() == [("john.kamau", "John Kamau"), ("john.mwangi", "John Mwangi")]


def test_any_list_can_be_previewed(ada):
    assert "cara.otieno" in paste(ada, "Cara Otieno", do="preview").text and added() == []


def test_namesakes_are_added_and_told_apart(ada):
    assert paste(ada, "twin1, Test Namesake\ntwin2, Test Namesake").status_code == 303
    ada.send(form_in(paste(ada, "John Mwangi\nJohn Mwangi"), "people"))
    assert [username for username, _ in added()] == ["john.mwangi", "john.mwangi2", "twin1", "twin2"]
    rows = list(User.objects.filter(last_login=None).values_list("id", flat=True))
    cards = ada.send(form_in(ada.get("/ops/setup/people/"), "seed") | {"rows": rows})
    assert len(set(re.findall("<figcaption>(.*?)</figcaption>", cards.text, re.S))) == 4
    assert "Test Namesake (twin2)" in ada.get("/ops/setup/keys/").text
    assert "also on line 1" in paste(ada, "dk, Dan Kim\nDK1, Dee\ndk, Di Kerr").text


def test_a_repeat_for_a_name_with_a_password_gets_the_first_answer(ada):
    form = form_in(ada.get("/ops/setup/people/"), "people") | {"people": "Cara Otieno", "password": PASSWORD}
    assert [ada.send(form).status_code for _ in range(2)] == [303, 303] and len(added()) == 1


def test_a_username_can_be_changed_and_the_person_keeps_all_else(amina, ada):
    record = amina.record()
    assert change(ada, "amina", username="BRÍAN").status_code == 422
    assert change(ada, "amina", username="two words").status_code == 422
    assert change(ada, "amina", username="wanjiru").status_code == 303
    assert (sign_in(username="Wanjiru"), sign_in(username="amina")) == (302, 200)
    assert amina.client.get(record.get_absolute_url()).status_code == 200
    assert "username amina → wanjiru" in ada.get("/ops/activity/").text


@pytest.mark.parametrize("leaving", [{"disabled": "on"}, {"role": "operator"}])
def test_the_last_admin_is_one_who_can_sign_in(ada, leaving):
    paste(ada, "boss", role="admin")
    assert "Needs a password" in ada.get("/ops/setup/people/").text
    assert "last admin who can sign in" in change(ada, "ada", **leaving).text
    assert User.objects.working_admins().get() == ada.user
    change(ada, "boss", password="another-phrase-8")
    assert change(ada, "ada", **leaving).status_code == 303


def test_a_site_whose_admins_cannot_sign_in_can_be_claimed_again(ada):
    paste(ada, "boss", role="admin")
    assert not links.unclaimed()
    User.objects.filter(username="ada").update(is_active=False)
    assert links.unclaimed()


def test_revoking_a_key_asks_first(amina, ada):
    assert amina.api("GET", "types").status_code == 200
    listed = ada.get("/ops/setup/keys/").text
    assert 'name="revoke"' not in listed
    question = ada.get("/ops/setup/keys/" + re.search(r'href="(\?revoke=\d+)"', listed)[1])
    assert "a key of amina?" in question.text and not ApiKey.objects.get().revoked_at
    ada.send(form_in(question, "revoke"))
    assert amina.api("GET", "types").status_code == 401
