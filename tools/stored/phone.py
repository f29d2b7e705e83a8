"""What a phone with no signal has stored, taken from Chromium."""

import io
import json
from pathlib import Path
from typing import cast

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from tools import chromium
from tools.site import PASSWORD, Site

BALLAST = "room for entries"  # A megabyte of noise, which a phone drops when it is full.


def add_details(page: Page) -> None:
    page.fill("[name=x_fat]", "3.9")
    Image.new("RGB", (64, 48), "orange").save(photo := io.BytesIO(), "JPEG")
    page.locator(".camera input[capture]").set_input_files(
        {"name": "generated.jpg", "mimeType": "image/jpeg", "buffer": photo.getvalue()}
    )
    page.get_by_alt_text("The photo of this collection").wait_for()


def capture(site: Site, database: Path, rescue_file: Path) -> None:
    """Amina saves two entries, the second with details. Writes her IndexedDB and her rescue file."""
    with sync_playwright() as playwright, playwright.chromium.launch(**chromium.options()) as browser:
        context = browser.new_context(
            base_url=site.url,
            permissions=["geolocation"],
            geolocation={"latitude": -1.1003, "longitude": 36.6402, "accuracy": 12},
        )
        page = context.new_page()
        page.goto("/accounts/login/?next=/records/new/")
        page.fill("#username", "amina")
        page.fill("#password", PASSWORD)
        page.click("main button")
        page.wait_for_selector("[data-offline=ready]")
        page.wait_for_load_state("networkidle")
        context.route("**/phone/sync", lambda route: route.abort())
        context.set_offline(True)
        for number, quantity in enumerate(("21.5", "22.5"), 1):
            page.select_option("#type", "milk", force=True)
            page.fill("#source", "00417")
            page.fill("#quantity", quantity)
            if number == 2:
                add_details(page)
            page.get_by_role("button", name="Save", exact=True).click()
            expect(page.locator("#queue")).to_have_attribute("data-pending", str(number), timeout=30_000)
            page.wait_for_selector("#record > button:not([aria-disabled=true])")
        with page.expect_download() as download:
            page.get_by_role("button", name="Save a rescue file").click()
        download.value.save_as(rescue_file)
        [origin] = context.storage_state(indexed_db=True)["origins"]
    [stored] = cast(dict, origin)["indexedDB"]
    for store in stored["stores"]:
        store["records"] = [each for each in store["records"] if each.get("key") != BALLAST]
    database.write_text(json.dumps([stored], indent=1) + "\n")
