import re

import openpyxl
from playwright.sync_api import expect

from tests.browser.steps import fill, ready, ticket
from tests.helpers import PASSWORD
from tests.records.imports.test_sources import SKIPS
from tools.proxy import Fault, Proxy
from tools.site import eventually


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_from_an_empty_site_to_a_first_record_and_a_workbook(visit, new_site, tmp_path):
    site = new_site(COUNTERFOIL_TIME_ZONE="")
    site.serve()
    desk = visit(None, re.search("http.*/link/.*", site.log.read_text())[0], url=site.url)
    for name, text in {"name": "Ada", "people": "ada", "password": PASSWORD, "again": PASSWORD}.items():
        desk.fill(f"#{name}", text)
    press(desk, "Start")

    press(desk, "Confirm the time zone", "link")
    desk.select_option("#time_zone", "Africa/Blantyre")
    press(desk, "Save")
    expect(desk.get_by_text("It takes effect in a few seconds")).to_be_visible()
    eventually(lambda: "Confirm the time zone</a>" not in desk.request.get("/ops/", max_retries=3).text())

    desk.goto("/ops/setup/types/")
    for name, text in {"name": "Waste", "code": "waste", "unit": "m³", "high": "10"}.items():
        desk.fill(f"#{name}", text)
    press(desk, "Save")
    expect(desk.get_by_role("link", name="Waste")).to_be_visible()

    press(desk, "Sources", "link"), press(desk, "Import a spreadsheet", "link")
    desk.set_input_files("#file", {"name": "skips.csv", "mimeType": "text/csv", "buffer": SKIPS.encode()})
    press(desk, "Preview")
    desk.wait_for_load_state("networkidle")
    desk.select_option("#code", "(make codes)")
    press(desk, "Import all of it")
    expect(desk.get_by_text("Imported: 4 new")).to_be_visible()

    press(desk, "People", "link")
    desk.fill("#people", "Chisomo Banda")
    press(desk, "Add")
    desk.get_by_label("Chisomo Banda").check()
    press(desk, "Make QR sign-ins")
    link = desk.locator(".codes .code").inner_text()

    with Proxy(site.port) as network:
        phone = visit(None, link.removeprefix(site.url), url=network.url)
        press(phone, "Sign in")
        ready(phone)
        press(phone, "Language", "link"), press(phone, "Français")
        kept = "caches.match('/phone/form', {ignoreVary: 1}).then((it) => it.headers.get('Content-Language'))"
        expect(phone.get_by_text("S’ouvre sans réseau")).to_be_visible()
        eventually(lambda: phone.evaluate(kept) == "fr")
        network.choose = lambda method, path: None if method == "POST" else Fault.DROP_REQUEST
        phone.goto("/records/new/")
        fill(phone, "12,5", source="S002", type="waste")
        press(phone, "Enregistrer"), press(phone, "Oui, enregistrer")
        expect(ticket(phone)).to_have_text("Accepté par le serveur")

    desk.goto("/ops/records/")
    with desk.expect_download() as download:
        desk.get_by_role("link", name="Excel").first.click()
    download.value.save_as(tmp_path / "records.xlsx")
    row = dict(zip(*openpyxl.load_workbook(tmp_path / "records.xlsx").active.values, strict=True))
    wanted = {
        "collector": "chisomo.banda",
        "source": "S002",
        "source_name": "BCA",
        "quantity": 12.5,
        "unit": "m³",
    }
    assert wanted.items() <= row.items()
    assert "+02:00" in site.run("export_records")
