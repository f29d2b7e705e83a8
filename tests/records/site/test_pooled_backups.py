import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.pooler import needs_pgbouncer, on_postgresql, pooled

pytestmark = [pytest.mark.process, on_postgresql, needs_pgbouncer]
SESSION = """SELECT current_setting('search_path'), current_setting('row_security'),
    (SELECT count(*) FROM pg_prepared_statements)"""


def sessions_seen_during(url, work):
    seen = set()
    with (
        ThreadPoolExecutor(1) as beside,
        psycopg.connect(url, autocommit=True, prepare_threshold=None) as other,
    ):
        running = beside.submit(work)
        while not running.done():
            seen.add(other.execute(SESSION).fetchone())
        running.result()
        return seen | {other.execute(SESSION).fetchone()}


def unpacked(path):
    script = subprocess.check_output(["pg_restore", "--file=-", path], text=True)
    return [line for line in script.splitlines() if "restrict " not in line]  # Those hold a random key.


def test_a_backup_and_a_restore_through_pgbouncer_leave_its_connections_as_they_were(site):
    site.furnish(["amina"], sources=50)
    [healthy] = site.query(SESSION)
    with pooled(site.database_url) as url:
        site.env["DATABASE_URL"] = url
        assert sessions_seen_during(url, lambda: [site.run("backup", name) for name in "ab"]) == {healthy}
        assert sessions_seen_during(url, lambda: site.run("restore", "b", "--no-input")) == {healthy}
    assert site.query("SELECT count(*) FROM records_source") == [(50,)]


def test_the_dump_through_pgbouncer_is_the_one_made_without_it(site):
    site.furnish(["amina"], sources=50)
    site.query("DELETE FROM django_migrations WHERE app = 'axes'")  # Then a backup notes nothing in it.
    site.run("backup", "direct")
    with pooled(site.database_url, size=1) as url:
        site.env["DATABASE_URL"] = url
        site.run("backup", "pooled")
    assert unpacked(site.home / "pooled") == unpacked(site.home / "direct")
