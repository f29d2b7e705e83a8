"""Restores beside a running server. Each test is one story, since each command is a process."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace

import httpx
import pytest

from records.values import keys
from tests.helpers import entry, form_in, signed_in
from tools.receiver import Receiver
from tools.site import PASSWORD, Site, eventually

pytestmark = pytest.mark.process
MILK = {"type": "milk", "source": "00001", "quantity": "10"}

# The real command, held with the site closed and all carried over, until a file is removed.
HELD = """
import pathlib, time, django
django.setup()
from django.core.management import call_command
from records.site import restores
carry_over = restores._carry_over
def held(report):
    carry_over(report)
    pathlib.Path("closed").touch()
    while pathlib.Path("closed").exists():
        time.sleep(0.05)
restores._carry_over = held
call_command("restore", "copy", "--no-input")
"""


class Office:
    """A running site with a collector, an admin and a webhook receiver."""

    def __init__(self, site, stack):
        self.site, self.stack = site, stack
        site.furnish(["amina", "brian", "cara"])
        site.run("add_user", "ada", "olive", "--role", "admin")
        site.serve()
        self.ada = self.sign_in("ada")
        self.keys = {name: self.add_key(name) for name in ("amina", "ada")}
        self.receiver = self.add_receiver()

    def sign_in(self, username, password=PASSWORD):
        return self.stack.enter_context(closing(signed_in(self.site, username, password)))

    def id_of(self, username):
        return self.site.query(f"SELECT id FROM accounts_user WHERE username = '{username}'")[0][0]

    def set_up(self, page, having="token", **values):
        form = form_on(self.ada.get(f"/ops/setup/{page}/"), having)
        answer = self.ada.post(form.action, data=form | values)
        assert answer.status_code == 200, answer.text
        return form, answer

    def add_key(self, username):
        return self.set_up("keys", "secret", name="Scale", user=self.id_of(username))[0]["secret"]

    def add_receiver(self):
        receiver = self.stack.enter_context(Receiver())
        receiver.secret = self.set_up("webhooks", "secret", url=receiver.url)[0]["secret"]
        return receiver

    def api(self, who, method, path, body=None, key=None, **headers):
        headers |= {"Authorization": f"Bearer {self.keys[who]}", "Idempotency-Key": key or keys.new()}
        url = f"{self.site.url}/api/v1/{path}"
        return httpx.request(method, url, json=body, headers=headers, trust_env=False, timeout=30)

    def record(self, key, **values):
        return self.api("amina", "POST", "records", MILK | values, key).raise_for_status().json()["id"]

    def change(self, id, **values):
        method, path = ("PATCH", f"records/{id}") if values else ("POST", f"records/{id}/void")
        answer = self.api("ada", method, path, values | {"reason": "r"}, **{"If-Match": "*"})
        return answer.raise_for_status().json()["version"]

    def read(self, id):
        answer = self.api("ada", "GET", f"records/{id}")
        return None if answer.status_code == 404 else answer.raise_for_status().json()

    def agrees(self, figures, *receivers):
        """Once all is delivered, the site and each receiver have these figures."""
        listed = self.api("ada", "GET", "records").json()["records"]
        assert {each["id"]: Decimal(each["quantity"]) for each in listed} == figures
        for receiver in receivers or [self.receiver]:
            eventually(lambda receiver=receiver: receiver.figures() == figures, 30)


@pytest.fixture
def office(new_site):
    with ExitStack() as stack:
        yield Office(new_site(COUNTERFOIL_WEBHOOK_NETWORKS="127.0.0.0/8"), stack)


def form_on(page, having="token"):
    page.wsgi_request = SimpleNamespace(get_full_path=lambda: page.url.path)  # For a form with no action.
    return form_in(page, having)


def sync(phone, *entries):
    return phone.post("/phone/sync", json={"owner": phone.cookies["signed_in_as"], "entries": entries})


def is_in(client):
    return "login" not in client.get("/records/").url.path


def test_while_it_runs_every_channel_is_told_to_send_again_and_a_kill_changes_nothing(office, new_site):
    site, phone = office.site, office.sign_in("amina")
    before = datetime.now(UTC).replace(microsecond=0)
    site.run("backup", "copy")
    after = datetime.now(UTC)
    saved = office.record("since")
    form, queued = form_on(phone.get("/records/new/")) | MILK | {"note": "typed once"}, entry(MILK)
    sends = [
        lambda: office.api("amina", "POST", "records", MILK, "during"),
        lambda: phone.post("/records/", data=form, follow_redirects=False),
        lambda: sync(phone, queued),
    ]

    def held_restore():
        process = site.spawn([sys.executable, "-c", HELD])
        eventually(lambda: (site.home / "closed").exists() or process.poll() is not None, 120)
        assert process.poll() is None, site.log.read_text()[-2000:]
        return process

    process = held_restore()
    with ThreadPoolExecutor() as pool:
        by_api, by_form, by_phone = pool.map(lambda send: send(), sends)
    for answer in (by_api, by_form):
        assert answer.status_code in (409, 503) and answer.headers["Retry-After"]
    assert "typed once" in by_form.text and form["token"] in by_form.text
    assert by_phone.json()["entries"] == [{"key": queued["key"], "number": 1, "retry": "server"}]
    assert site.healthy() and office.read(saved)

    process.kill(), process.wait(), (site.home / "closed").unlink()
    last = office.record("after the kill")
    assert office.read(saved) and site.query("SELECT * FROM records_restoration") == []

    process = held_restore()
    (site.home / "closed").unlink()
    assert process.wait(120) == 0, site.log.read_text()[-2000:]
    said = re.search(r"Changes since (\S+) are gone.*\nRecords lost: 2\.", site.log.read_text())
    assert before <= datetime.fromisoformat(said[1]) <= after
    assert [send().status_code for send in sends] == [201, 303, 200]
    assert site.query("SELECT count(*) FROM records_record") == [(3,)] and not office.read(saved)

    other = new_site()
    other.run("restore", max((site.home / "data").glob("before-restore-*")), "--no-input")
    assert {saved, last} == set(re.findall(f"{saved}|{last}", other.run("export_records")))


def test_people_and_what_they_collected_from_are_kept_and_whoever_was_shut_out_stays_out(office):
    site, ids = office.site, {name: office.id_of(name) for name in ("amina", "brian", "cara", "olive")}
    brian, olive, gone, lost_phone = map(office.sign_in, ["brian", "olive", "ada", "cara"])
    links = [
        re.search("/link/.*?/", office.set_up("people", "seed", rows=ids[name])[1].text)[0]
        for name in ("amina", "cara")
    ]
    site.run("backup", "copy")

    with httpx.Client(base_url=site.url, trust_env=False) as amina:
        amina.post(links[0], data=form_on(amina.get(links[0]), "csrfmiddlewaretoken"))
    office.set_up("keys", "token", revoke=site.query("SELECT min(id) FROM accounts_apikey")[0][0])
    office.set_up(f"people/{ids['brian']}", "role", disabled="on", username="brian-old")
    office.set_up(f"people/{ids['olive']}", "role", role="collector")
    office.set_up(f"people/{ids['cara']}", "password", password="another-phrase-8")
    gone_cookies = dict(gone.cookies)
    gone.post("/accounts/logout/", data={"csrfmiddlewaretoken": gone.cookies["csrftoken"]})
    gone.cookies.update(gone_cookies)
    office.set_up("people", people="brian", password=PASSWORD)
    office.set_up("types", code="wool", name="Wool", unit="kg")
    for code in ("new", "unused"):
        office.set_up("sources", code=code, name=f"Farm {code}")
    newcomer, office.keys["brian"] = office.sign_in("brian"), office.add_key("brian")
    wool = entry({"type": "wool", "source": "new", "quantity": "3"})
    [first] = sync(newcomer, wool).json()["entries"]

    assert "Everything agrees" in site.run("restore", "copy", "--no-input")
    [again] = sync(newcomer, wool | {"was": "accepted"}).json()["entries"]
    assert (again["state"], again["about"]) == ("accepted", first["about"])
    assert [office.api(who, "GET", "types").status_code for who in ("brian", "amina")] == [200, 401]
    assert [is_in(each) for each in (brian, gone, lost_phone, office.sign_in("brian-old"))] == [False] * 4
    assert [is_in(office.sign_in("cara", each)) for each in (PASSWORD, "another-phrase-8")] == [False, True]
    assert olive.get("/ops/").status_code == 403
    assert [httpx.get(site.url + link, trust_env=False).status_code for link in links] == [410, 410]
    assert site.query("SELECT code FROM records_source WHERE code IN ('new', 'unused')") == [("new",)]
    assert "Review who has access" not in office.ada.get("/ops/phones/restores/").text


def test_a_receiver_that_only_keeps_the_highest_version_ends_with_the_right_figures(office):
    site = office.site
    corrected, voided, untouched = (office.record(key) for key in "abc")
    removed = office.add_receiver()
    site.run("backup", "copy")
    office.set_up(f"webhooks/{site.query('SELECT max(id) FROM records_endpoint')[0][0]}", do="remove")
    late_receiver = office.add_receiver()
    lost_version = max(office.change(corrected, quantity=each) for each in ("20", "30"))
    office.change(voided)
    lost, sent_again = office.record("d", quantity="4"), office.record("e", quantity="5")
    office.change(sent_again, quantity="50")
    office.agrees(before := {corrected: 30, untouched: 10, lost: 4, sent_again: 50})
    cursor = office.api("ada", "GET", "events").json()["next"]

    assert "Records lost: 2. Records put back as they were then: 2." in site.run(
        "restore", "copy", "--no-input"
    )
    office.agrees({corrected: 10, voided: 10, untouched: 10})
    eventually(lambda: late_receiver.figures() == {corrected: 10, voided: 10})
    assert office.api("ada", "GET", f"events?after={cursor}").status_code == 410
    stale = {"If-Match": f'"{lost_version}"'}
    assert office.api("ada", "POST", f"records/{corrected}/void", {"reason": "r"}, **stale).status_code == 412
    assert office.change(corrected, quantity="12") > lost_version
    assert office.record("e", quantity="5") == sent_again
    office.agrees({corrected: 12, voided: 10, untouched: 10, sent_again: 5})
    assert "Restored from a backup" in office.ada.get(f"/ops/records/{corrected}/").text

    [kept] = (site.home / "data").glob("before-restore-*")
    assert "Everything agrees" in site.run("restore", kept, "--no-input")
    office.agrees(before)
    assert "site.restored" not in {event["type"] for event in removed.events.values()}


def test_damage_to_the_records_lets_nobody_back_in_and_a_later_release_leaves_no_table(site):
    site.run("add_user", "amina", "--role", "collector")
    site.run("backup", "copy")
    site.query("UPDATE accounts_user SET is_active = false")
    site.query("ALTER TABLE records_phone RENAME TO records_of_a_later_release")
    said = site.run("restore", "copy", "--no-input", "--no-copy")
    assert "cannot be counted" in said and "as they were just now" in said and "Everything agrees" in said
    assert site.query("SELECT count(*) FROM accounts_user WHERE is_active") == [(0,)]
    site.query("ALTER TABLE records_phone RENAME TO records_of_a_later_release")  # The name is free again.


def test_when_the_present_data_is_gone_an_admin_reviews_access_and_a_receiver_reads_again(office, new_site):
    old, follower, simple = office.site, office.receiver, office.add_receiver()
    follower.read = office.read
    corrected, changed_later = office.record("a"), office.record("b")
    old.run("backup", "copy")
    office.change(corrected, quantity="30"), office.change(changed_later, quantity="30")
    lost = office.record("c")
    office.agrees({corrected: 30, changed_later: 30, lost: 10}, follower, simple)
    old.run("backup", "newer")
    old.kill()

    site = office.site = new_site(COUNTERFOIL_WEBHOOK_NETWORKS="127.0.0.0/8")
    assert "An admin must review access" in site.run("restore", old.home / "copy", "--no-input")
    site.serve()
    office.agrees({corrected: 10, changed_later: 10})
    office.change(changed_later, quantity="12")
    office.agrees({corrected: 10, changed_later: 12})
    eventually(lambda: simple.figures()[changed_later] == 12)
    assert site.run("verify") == "Everything agrees.\n"

    ada, page = office.sign_in("ada"), "/ops/phones/restores/"
    assert "review who has access" in ada.get("/ops/").text
    ada.post(page, data=form_on(ada.get(page), "after"))
    assert "review who has access" not in ada.get("/ops/").text

    # A newer backup turns up, which knows more than the site does.
    assert "An admin must review access" in site.run("restore", old.home / "newer", "--no-input")
    office.agrees({corrected: 30, changed_later: 30, lost: 10}, follower, simple)


def test_a_sqlite_backup_restored_into_a_running_postgresql_site_carries_people_over(new_site):
    site = new_site()
    if not site.database_url:
        pytest.skip("It needs PostgreSQL.")
    earlier = Site(site.home)
    earlier.run("add_user", "amina", "--role", "collector")
    earlier.run("backup", "copy")
    site.run("restore", "copy", "--no-input")
    site.run("add_user", "brian", "--role", "collector")
    people = site.query("SELECT id, uuid FROM accounts_user ORDER BY id")
    assert "as they were just now" in site.run("restore", "copy", "--no-input")
    site.run("add_user", "cara", "--role", "collector")
    assert site.query("SELECT id, uuid FROM accounts_user ORDER BY id")[:-1] == people
