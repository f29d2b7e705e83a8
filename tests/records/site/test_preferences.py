import gzip
import json
import shutil
import uuid
from contextlib import closing

import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured

from counterfoil import environment, processes
from records.models import Preference
from records.values import regions
from tests.helpers import form_in, rows_of, signed_in
from tools.site import ROOT, Site, eventually

STORED = ROOT / "tests/stored"
TYPED = {"type": "milk", "source": "00001", "quantity": "1", "collected_at": "2025-01-30T09:40"}
UNSET = {"COUNTERFOIL_TIME_ZONE": "", "TZ": "UTC"}


def offsets(site):
    return {row["collected_at"][-6:] for row in rows_of(site.run("export_records"))}


def release(site):
    return httpx.get(f"{site.url}/healthz", trust_env=False).headers["Counterfoil-Release"]


def recorded_at(site, secret):
    headers = {"Authorization": f"Bearer {secret}", "Idempotency-Key": uuid.uuid4().hex}
    with httpx.Client(base_url=site.url, headers=headers, trust_env=False, timeout=30) as client:
        made = client.post("/api/v1/records", json=TYPED).json()
        return client.get(f"/api/v1/records/{made['id']}").json()["collected_at"]


def stored_site(site, *, file=False, history=None):
    """The data directory as release 0.1.0 left it, perhaps with a choice in its history."""
    site.sqlite.parent.mkdir(exist_ok=True)
    site.sqlite.write_bytes(gzip.decompress((STORED / "0.1.0.sqlite3.gz").read_bytes()))
    if file:
        shutil.copy(STORED / "0.1.0.preferences.json", site.sqlite.with_name("preferences.json"))
    if history:
        payload = json.dumps({"summary": "Set the site", "preferences": history})
        Site(site.home).query(
            "INSERT INTO records_event (uuid, type, at, reason, routine, payload) "
            f"VALUES ('{uuid.uuid4().hex}', 'setup.site', '2026-01-01 00:00:00', '', 0, '{payload}')"
        )


@pytest.mark.process
def test_every_node_and_command_follows_the_console_but_the_environment_comes_first(new_site):
    one = new_site(**UNSET)
    other = Site(one.home, one.database_url, **UNSET)
    one.furnish(["amina"]), one.run("add_user", "ada", "--role", "admin")
    secret = one.run("add_api_key", "amina").strip()
    try:
        one.serve("--workers=1", "--no-worker"), other.serve("--workers=1", "--no-worker")
        before = release(other)
        assert recorded_at(other, secret) == "2025-01-30T09:40:00+00:00"
        with closing(signed_in(one, "ada")) as desk:
            form = form_in(desk.get("/ops/setup/site/")) | {"time_zone": "Asia/Tokyo", "locale": "fr"}
            desk.post(form.action, data=form)
            eventually(lambda: before != release(other) == release(one), 10)
            assert "1\u202f250,5" in desk.get("/ops/setup/site/").text
            assert '"zone": "Asia/Tokyo"' in desk.get(f"/phone/words/{release(one)}/en.js").text
        assert recorded_at(other, secret) == "2025-01-30T09:40:00+09:00"
    finally:
        other.kill()
    assert offsets(one) == {"+09:00"}
    one.env["COUNTERFOIL_TIME_ZONE"] = "Africa/Nairobi"
    assert offsets(one) == {"+03:00"}


@pytest.mark.process
def test_a_web_process_that_could_not_read_the_choice_at_first_has_it_for_its_first_record(
    new_site,
):
    site = new_site(**UNSET)
    site.furnish(["amina"])
    secret = site.run("add_api_key", "amina").strip()
    site.query("INSERT INTO records_preference VALUES ('time_zone', 'Asia/Tokyo')")
    site.query("ALTER TABLE records_preference RENAME TO away")
    site.spawn([*processes.gunicorn(bind=f"127.0.0.1:{site.port}", workers=1), "counterfoil.wsgi"])
    eventually(site.healthy)
    site.query("ALTER TABLE away RENAME TO records_preference")
    assert recorded_at(site, secret) == "2025-01-30T09:40:00+09:00"


@pytest.mark.process
@pytest.mark.parametrize(
    ("file", "history", "offset"),
    [
        (True, {"time_zone": "Asia/Tokyo"}, "+02:00"),
        (False, {"time_zone": "Asia/Tokyo"}, "+09:00"),
        (False, {"time_zone": "Mars/Olympus"}, "+00:00"),
    ],
)
def test_an_upgrade_takes_in_the_file_or_else_the_history(tmp_path, file, history, offset):
    site = Site(tmp_path, **UNSET)
    stored_site(site, file=file, history=history)
    assert offsets(site) == {offset}
    assert (("locale", "fr") in site.query("SELECT name, value FROM records_preference")) == file


@pytest.mark.process
def test_a_restored_backup_keeps_its_own_preferences_beside_a_stale_file(new_site):
    """On PostgreSQL this is also the move from SQLite."""
    site = new_site(**UNSET)
    stored_site(site, file=True, history={"time_zone": "Asia/Tokyo"})
    Site(site.home).run("backup", "old")
    assert "+09:00" in site.run("restore", "old", "--no-input")
    assert site.query("SELECT name, value FROM records_preference") == [("time_zone", "Asia/Tokyo")]


@pytest.mark.process
def test_a_backup_from_before_the_zone_was_chosen_leaves_it_chosen(new_site):
    site = new_site(**UNSET)
    site.run("backup", "early")
    site.query("INSERT INTO records_preference (name, value) VALUES ('time_zone', 'Asia/Tokyo')")
    assert "+09:00" in site.run("restore", "early", "--no-input")


def test_a_zone_that_the_system_lacks_is_not_offered_accepted_or_started_in(
    ada, settings, monkeypatch, tmp_path
):
    settings.FIXED_PREFERENCES = {}
    (tmp_path / "Asia").mkdir(), (tmp_path / "Asia/Kolkata").touch()
    monkeypatch.setattr(regions, "SYSTEM_ZONES", tmp_path)
    page = ada.get("/ops/setup/site/")
    assert "Asia/Kolkata" in page.text and "Asia/Calcutta" not in page.text
    assert ada.send(form_in(page) | {"time_zone": "Asia/Calcutta"}).status_code == 422
    assert ada.send(form_in(page) | {"time_zone": "Asia/Kolkata"}).status_code == 303
    assert Preference.objects.get(name="time_zone").value == "Asia/Kolkata"
    monkeypatch.setenv("COUNTERFOIL_TIME_ZONE", "Asia/Calcutta")
    with pytest.raises(ImproperlyConfigured, match="COUNTERFOIL_TIME_ZONE must be"):
        environment.read.__wrapped__()


def test_what_the_environment_sets_cannot_be_chosen(ada):
    page = ada.get("/ops/setup/site/")
    ada.send(form_in(page) | {"time_zone": "Asia/Tokyo", "locale": "sw-KE"})
    assert "Set by COUNTERFOIL_TIME_ZONE" in page.text
    assert list(Preference.objects.values_list("name", "value")) == [("locale", "sw_KE")]
