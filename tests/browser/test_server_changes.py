"""The server is replaced under a phone: by a new release, or by an earlier database."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.steps import SYNC, no_signal, pending, ready, record, sign_in, signal
from tests.helpers import rows_of
from tools.proxy import Fault, Proxy
from tools.site import eventually


@pytest.fixture
def real(visit, site):
    """A phone, and a server that is a process of its own."""
    site.furnish(["amina"], sources=20_000)
    site.serve()
    with Proxy(site.port) as network:
        page = visit(None, "/", url=network.url)
        sign_in(page, "amina")
        yield ready(page), network


def test_a_new_release_replaces_the_app_and_keeps_the_queue(real, site):
    page, network = real
    before = page.evaluate("caches.keys()")
    network.choose = lambda *request: Fault.DROP_REQUEST if request == SYNC else None
    record(page, source="19999")
    site.kill()
    site.env["COUNTERFOIL_LOCALE"] = "en_DE"  # A phone keeps its decimal comma, so this is a new release.
    site.serve()
    page.goto("/records/?wait")
    eventually(lambda: before[0] not in page.evaluate("caches.keys()"))
    no_signal(network)
    page.goto("/records/")
    expect(page.locator("[data-entries] strong")).to_have_text("12,5\xa0L")
    signal(network, page)
    pending(page, 0)
    assert [row["quantity"] for row in rows_of(site.run("export_records"))] == ["12.5"]


def test_a_database_that_goes_back_gets_its_entries_again(real, site):
    page, _network = real
    record(page, "1", source="00001")
    pending(page, 0)
    site.kill()
    shutil.copytree(site.home / "data", site.home / "earlier")
    site.serve()
    for n in range(2, 10):
        record(page, str(n), source="00001")
    pending(page, 0)
    before = {row["id"]: row["collected_at"] for row in rows_of(site.run("export_records"))}
    site.kill()
    shutil.rmtree(site.home / "data")
    (site.home / "earlier").rename(site.home / "data")
    site.serve()
    page.goto("/phone/day")
    expect(page.get_by_text("Recovered: the server had lost it")).to_have_count(8)
    assert {row["id"]: row["collected_at"] for row in rows_of(site.run("export_records"))} == before


def test_lean_saves_after_a_restore_do_not_hide_what_it_lost(real, site):
    page, network = real
    site.kill()
    shutil.copytree(site.home / "data", site.home / "earlier")
    site.serve()
    record(page, "1", source="00001")
    pending(page, 0)
    site.kill()
    shutil.rmtree(site.home / "data")
    (site.home / "earlier").rename(site.home / "data")
    site.serve()
    for n in range(2, 9):
        record(page, str(n), source="00001")
        pending(page, 0)
    signal(network, page)
    eventually(lambda: len(rows_of(site.run("export_records"))) == 8)
