"""The product as its own processes."""

import contextlib
import re
import socket
import stat
import subprocess
import sys
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import form_in, rows_of, signed_in
from tools.site import ROOT

pytestmark = pytest.mark.process


def test_the_wheel_serves_from_any_directory(site, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    venv.create(tmp_path / "env", symlinks=True)
    [wheel], python = tmp_path.glob("*.whl"), tmp_path / "env/bin/python"
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel],
        check=True,
    )
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(
        sysconfig.get_path("purelib")
    )  # Without the checkout's own link.
    site.command = [str(tmp_path / "env/bin/counterfoil")]
    site.furnish(["amina"])
    site.serve()
    with contextlib.closing(signed_in(site, "amina")) as client:
        page = client.get("/records/new/")
        assert {client.get(path).status_code for path in re.findall('"(/static/.*?)"', page.text)} == {200}
        form = form_in(page) | {"source": "00001", "quantity": "15"}
        assert (
            "Accepté par le serveur"
            in client.post("/records/", data=form, headers={"Accept-Language": "fr"}).text
        )
    assert [row["quantity"] for row in rows_of(site.run("export_records"))] == ["15"]
    private = [site.home / "data", site.home / "data/secret-key", *site.home.glob("data/*.sqlite3*")]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in private} == {0}


def test_a_cut_off_upload_is_refused_by_the_real_server(site):
    site.serve()
    with socket.create_connection(("127.0.0.1", site.port)) as raw:
        raw.sendall(b"POST /records/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 13\r\n\r\nquantity=15")
        raw.shutdown(socket.SHUT_WR)
        assert raw.recv(12) == b"HTTP/1.1 400"


def test_the_demo_keeps_apart_from_real_data_and_says_what_it_is(site):
    site.serve("--demo")
    sign_ins = re.findall(r"^  (collector|operator|admin) +(\S+) +(\S+)$", site.log.read_text(), re.MULTILINE)
    assert [role for role, _, _ in sign_ins] == ["collector", "operator", "admin"]
    with contextlib.closing(signed_in(site, *sign_ins[1][1:])) as client:
        page = client.get("/ops/disputes/?state=all").text
    assert "is generated" in page and re.search(r"Sent twice, differently\s*</a>", page)
    assert site.attempt("verify", COUNTERFOIL_DEMO="1").returncode == 0
    assert rows_of(site.run("export_records")) == []


def test_commands_can_start_together_on_a_fresh_directory(site):
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(site.run, ["verify"] * 3)) == {"Everything agrees.\n"}


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["verify"], {"COUNTERFOIL_TIME_ZONE": "Nairobi"}, "COUNTERFOIL_TIME_ZONE must be"),
        (["verify"], {"COUNTERFOIL_URL": "milk.example"}, "COUNTERFOIL_URL must be"),
        (["verify"], {"COUNTERFOIL_LOCALE": "klingon"}, "COUNTERFOIL_LOCALE must be"),
        (["verify"], {"COUNTERFOIL_TOKEN_TTL": "soon"}, "COUNTERFOIL_TOKEN_TTL must be"),
        (["verify"], {"DATABASE_URL": "mysql://localhost/db"}, "DATABASE_URL must be"),
        (["add_user", "x", "--role", "boss"], {}, "invalid choice"),
        (["add_user", "x", "--role", "admin"], {"COUNTERFOIL_PASSWORD": ""}, "Set COUNTERFOIL_PASSWORD"),
        (["import_sources", "absent.csv"], {}, "absent.csv"),
        (["serve", "--bind", "8000"], {}, "--bind must be"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(site, arguments, settings, cause):
    done = site.attempt(*arguments, **settings)
    assert done.returncode and done.stderr.count("\n") == 1 and cause in done.stderr


def test_output_is_utf_8_in_any_locale(site):
    (site.home / "s.csv").write_text("code,name\n1,José\n", encoding="utf-8")
    assert "José" in site.attempt("import_sources", "s.csv", "--preview", PYTHONIOENCODING="ascii").stdout


def test_manage_py_hands_test_to_bin_test_with_no_package_installed():
    bare_python = [sys.executable, "-I", "-S"]
    said = subprocess.check_output([*bare_python, ROOT / "manage.py", "test", "--help"], text=True)
    assert said.startswith("usage: bin/test")
