import gzip
import json
import re
import sqlite3
import stat
import threading
from contextlib import closing

import httpx
import pytest

from tests.helpers import entry, rows_of, signed_in
from tools.site import ROOT, Site

pytestmark = pytest.mark.process
STORED = ROOT / "tests/stored"
SUCCESSORS = {
    "records_progress": ["records_cursor", "records_catalog", "records_counter", "records_milestone"]
}
CONTENT = {"type": "milk", "source": "00001", "quantity": "12.5"}


def post(site, secret, key, content=CONTENT):
    headers = {"Authorization": f"Bearer {secret}", "Idempotency-Key": key}
    return httpx.post(
        f"{site.url}/api/v1/records", json=content, headers=headers, trust_env=False, timeout=30
    )


def test_a_backup_made_under_load_restores_beside_a_running_server_and_phones_recover_the_rest(site):
    site.furnish(["amina"])
    site.run("add_user", "olive", "--role", "operator")
    secret, stop = site.run("add_api_key", "amina").strip(), threading.Event()
    site.serve()
    with closing(signed_in(site, "amina")) as phone, closing(signed_in(site, "olive")) as desk:
        first = post(site, secret, "before").json()
        load = threading.Thread(
            target=lambda: [post(site, secret, str(n)) for n in range(2000) if not stop.is_set()]
        )
        load.start()
        site.run("backup", "copy")
        stop.set(), load.join()
        assert stat.S_IMODE((site.home / "copy").stat().st_mode) == 0o600
        late = post(site, secret, "after").json()

        assert "Nothing was restored" in site.attempt("restore", "copy").stderr
        assert late["id"] in site.run("export_records")
        assert "Everything agrees" in site.run("restore", "copy", "--no-input")
        ids = {row["id"] for row in rows_of(site.run("export_records"))}
        assert first["id"] in ids and late["id"] not in ids
        assert post(site, secret, "before").headers["Idempotent-Replayed"] == "true"

        sent = {
            "owner": phone.cookies["signed_in_as"],
            "entries": [entry(CONTENT, key="after", was="accepted")],
        }
        assert phone.post("/phone/sync", json=sent).json()["entries"][0]["about"] == [late["id"]]
        assert "A restore lost the changes" in desk.get("/ops/").text
        assert re.search(r'<td>amina</td>\s*<td class="n">1</td>', desk.get("/ops/phones/restores/").text)


def test_what_is_not_a_whole_backup_replaces_nothing(site):
    site.furnish(["amina"])
    site.run("backup", "whole")
    whole = (site.home / "whole").read_bytes()
    site.query(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('records', '9999_later', '2030-01-01')"
    )
    site.run("backup", "newer")
    for name, data in {"cut": whole[: len(whole) * 9 // 10], "text": b"hello", "empty": b""}.items():
        (site.home / name).write_bytes(data)
    for name in ("cut", "text", "empty", "newer", "absent"):
        done = site.attempt("restore", name, "--no-input")
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), (name, done.stderr)
    assert site.query("SELECT count(*) FROM django_migrations WHERE name = '9999_later'") == [(1,)]
    assert (
        "left alone" in site.attempt("backup", "whole", COUNTERFOIL_DATA_DIR="other", DATABASE_URL="").stderr
    )
    assert "No such file" in site.attempt("backup", "nowhere/copy").stderr


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.sqlite3.gz")), ids=lambda path: path.name)
def test_a_database_as_a_release_stored_it_opens_whole(site, stored):
    """On SQLite it is migrated in place. On PostgreSQL this is also the move from one to the other."""
    expected = json.loads(stored.with_name(stored.name.replace("sqlite3.gz", "json")).read_text())
    site.sqlite.parent.mkdir()
    site.sqlite.write_bytes(gzip.decompress(stored.read_bytes()))
    if site.database_url:
        Site(site.home).run("backup", "moving")
        site.run("restore", "moving", "--no-input")
    assert site.run("verify") == "Everything agrees.\n"
    for table in ("records", "disputes"):
        rows = rows_of(site.run(f"export_{table}"))
        assert [{name: row[name] for name in expected[table][0]} for row in rows] == expected[table]
    for table, count in expected["rows"].items():
        now_in = SUCCESSORS.get(table, [table])
        assert sum(site.query(f"SELECT count(*) FROM {each}")[0][0] for each in now_in) >= count, table

    site.serve("--no-worker")
    again = post(site, expected["api_key"], *expected["sent"])
    assert (again.headers["Idempotent-Replayed"], again.json()["id"]) == ("true", expected["its_id"])
    assert post(site, expected["api_key"], "new", expected["sent"][1]).status_code == 201
    with closing(signed_in(site, "olive")) as desk:
        assert "spilt" in desk.get("/ops/handovers/").text


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.sqlite3.gz")), ids=lambda path: path.name)
def test_a_backup_before_an_upgrade_is_the_database_as_its_release_stored_it(tmp_path, stored):
    def contents(path):
        with closing(sqlite3.connect(path)) as database:
            return sorted(database.iterdump())

    site = Site(tmp_path)
    site.sqlite.parent.mkdir()
    site.sqlite.write_bytes(gzip.decompress(stored.read_bytes()))
    before = contents(site.sqlite)
    site.run("backup", "copy")
    assert contents(tmp_path / "copy") == contents(site.sqlite) == before


def test_a_backup_of_a_fresh_directory_can_be_restored(site):
    site.run("backup", "copy")
    assert "Everything agrees" in site.run("restore", "copy", "--no-input")
