"""Printed cards on real sites: after a restore, and behind the proxy."""

import ssl
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from tests.helpers import signed_in
from tests.records.site.test_restores import form_on
from tools import programs
from tools.site import eventually, free_port


def test_cards_outlive_a_restore_and_a_replaced_one_stays_dead(site, new_site):
    def card(code):
        return urlsplit(site.run("source_link", code).strip()).path

    def answers(where, *paths):
        return [httpx.get(where.url + path, trust_env=False).status_code for path in paths]

    site.furnish(["amina"])
    site.run("add_user", "ada", "--role", "admin")
    site.run("backup", "copy")  # Before any link is asked for.
    kept, lost = card("00001"), card("00002")
    site.serve("--no-worker", "--workers", "1")
    [(id,)] = site.query("SELECT id FROM records_source WHERE code = '00002'")
    with closing(signed_in(site, "ada")) as ada:
        form = form_on(ada.get(f"/ops/setup/sources/{id}/"), "link")
        ada.post(form.action, data=form)
    reprinted = card("00002")

    site.run("restore", "copy", "--no-input")
    assert answers(site, kept, lost, reprinted) == [200, 404, 200]
    site.kill()

    elsewhere = new_site()
    elsewhere.serve("--no-worker", "--workers", "1")
    assert answers(elsewhere, kept) == [404]
    elsewhere.run("restore", site.home / "copy", "--no-input")
    assert answers(elsewhere, kept, reprinted) == [200, 200]


@pytest.mark.skipif(not programs.CADDY.find(), reason=programs.CADDY.advice())
def test_the_proxy_logs_no_link_while_the_site_is_down(new_site):
    address = f"https://localhost:{free_port()}"
    site = new_site(COUNTERFOIL_URL=address)
    local = "admin off\ndefault_bind 127.0.0.1\nskip_install_trust\nauto_https disable_redirects"
    text = (Path(__file__).parents[3] / "deploy/Caddyfile").read_text()
    (site.home / "Caddyfile").write_text(
        text.replace("admin off", local).replace("duration 5s", "duration 0s")
    )
    site.env |= {"WEB_HOST": "127.0.0.1", "WEB_PORT": str(site.port)}
    site.env |= dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(site.home))
    site.spawn([programs.CADDY.require(), "run", "--config", "Caddyfile"])
    eventually(lambda: "certificate obtained" in site.log.read_text() or "Error" in site.log.read_text())
    trust = ssl.create_default_context(cafile=site.home / "caddy/pki/authorities/local/root.crt")

    assert httpx.get(f"{address}/s/thesecret?page=2", verify=trust, trust_env=False).status_code in (502, 503)
    eventually(lambda: '"uri":"/s/"' in site.log.read_text())
    assert "thesecret" not in site.log.read_text()
