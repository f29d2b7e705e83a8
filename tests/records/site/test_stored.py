"""What a release stored must open whole. Its file has no key for what it could not yet store."""

import sqlite3
from contextlib import closing

import httpx
import pytest

from tests.helpers import rows_of, signed_in
from tests.pictures import opened
from tests.records.site.test_backups import post
from tests.releases import NUMBERS, each_release
from tools.site import Site

pytestmark = [pytest.mark.process, each_release]
SUCCESSORS = {
    "records_progress": ["records_cursor", "records_catalog", "records_counter", "records_milestone"]
}
# The worker's own pass, at a time after any release. The worker itself would also post to the stored webhook.
FINISH_JOBS = """
from datetime import UTC, datetime
from records.site import long_actions
while long_actions.carry_on(now=datetime(9000, 1, 1, tzinfo=UTC)): pass
"""


def client_of(site, username):
    return (
        signed_in(site, username)
        if username
        else httpx.Client(base_url=site.url, trust_env=False, timeout=30)
    )


def test_a_database_as_a_release_stored_it_opens_whole(site, release):
    expected = release.read()
    release.open_in(site)
    assert site.run("verify") == "Everything agrees.\n"
    exports = {f"export_{table}": expected[table] for table in ("records", "disputes")}
    for command, wanted in (exports | expected.get("exports", {})).items():
        rows = rows_of(site.run(*command.split()))
        assert [{name: row[name] for name in wanted[0]} for row in rows] == wanted
    for table, count in expected["rows"].items():
        now_in = SUCCESSORS.get(table, [table])
        assert sum(site.query(f"SELECT count(*) FROM {each}")[0][0] for each in now_in) >= count, table

    site.serve("--no-worker")
    for username, path, texts in [("olive", "/ops/handovers/", ["spilt"]), *expected.get("pages", [])]:
        with closing(client_of(site, username)) as client:
            page = client.get(path).text
        assert [text for text in texts if text not in page] == [], path
    for id, size in expected.get("photos", {}).items():
        with closing(signed_in(site, "olive")) as desk:
            assert list(opened(desk.get(f"/photos/{id}.jpg").content).size) == size
    again = post(site, expected["api_key"], *expected["sent"])
    assert (again.headers["Idempotent-Replayed"], again.json()["id"]) == ("true", expected["its_id"])
    assert post(site, expected["api_key"], "new", expected["sent"][1]).status_code == 201

    for note in expected.get("left_to_the_worker", []):
        written = f"SELECT 1 FROM records_record WHERE note = '{note}'"
        assert not site.query(written)
        site.run("shell", "--command", FINISH_JOBS)
        assert site.query(written) == [(1,)]
        assert site.run("verify") == "Everything agrees.\n"


def test_a_rescue_file_of_a_release_is_taken_whole(site, release):
    release.open_in(site)
    site.serve("--no-worker")
    with closing(signed_in(site, "olive")) as desk:
        csrf = {"csrfmiddlewaretoken": desk.cookies["csrftoken"]}
        desk.post("/ops/phones/rescue/", data=csrf, files={"file": release.file("rescue.json").read_bytes()})
    release.check_phones_entries_are_in(site)


def test_a_backup_before_an_upgrade_is_the_database_as_its_release_stored_it(tmp_path, release):
    def contents(path):
        with closing(sqlite3.connect(path)) as database:
            return sorted(database.iterdump())

    site = Site(tmp_path)
    release.unpack(site)
    if release.number == NUMBERS[-1]:  # No migration may follow it yet, so its last is made to seem new.
        last = "SELECT max(name) FROM django_migrations WHERE app = 'records'"
        site.query(f"DELETE FROM django_migrations WHERE app = 'records' AND name = ({last})")
    before = contents(site.sqlite)
    site.run("backup", "copy")
    assert contents(tmp_path / "copy") == contents(site.sqlite) == before
