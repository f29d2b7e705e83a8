import re
import stat
import threading
from contextlib import closing

import httpx
import pytest

from tests.helpers import entry, rows_of, signed_in

pytestmark = pytest.mark.process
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


def test_a_backup_of_a_fresh_directory_can_be_restored(site):
    site.run("backup", "copy")
    assert "Everything agrees" in site.run("restore", "copy", "--no-input")
