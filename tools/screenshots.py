"""Redraw the pictures in docs/images from the demo: .venv/bin/python -m tools.screenshots"""

import base64
import re
from datetime import UTC, datetime

from playwright.sync_api import Browser, Page, sync_playwright

from tools import chromium, scratch
from tools.site import ROOT, Site

IMAGES = ROOT / "docs/images"


def signed_in(browser: Browser, site: Site, role: str, width: int, height: int) -> Page:
    [(username, password)] = re.findall(rf"^  {role} +(\S+) +(\S+)$", site.log.read_text(), re.MULTILINE)
    context = browser.new_context(base_url=site.url, viewport={"width": width, "height": height})
    context.grant_permissions(["geolocation"])
    context.set_geolocation({"latitude": -1.044, "longitude": 36.786, "accuracy": 9})
    page = context.new_page()
    page.goto("/accounts/login/")
    page.fill("#username", username)
    page.fill("#password", password)
    page.click("main button")
    return page


def phone(browser: Browser, page: Page) -> None:
    """The next stop, the one after a save with no signal, and the round's list."""
    page.wait_for_selector("#stop bdi")
    page.wait_for_selector("[data-offline=ready]")
    page.wait_for_load_state("networkidle")  # Or the first report would take the entry along.
    page.fill("#quantity", "12.5")
    page.fill("[name=x_fat]", "3.9")
    page.evaluate("scrollTo(0, 0)")
    shots = [page.screenshot()]
    page.context.set_offline(True)
    page.click("#record > button")
    page.wait_for_selector("#outcome [data-state=waiting]")
    page.wait_for_selector("#record > button[aria-disabled=false]")
    shots.append(page.screenshot())
    page.evaluate("document.querySelector('#stops').scrollIntoView()")
    shots.append(page.screenshot())
    sheet = browser.new_page(viewport={"width": 392 * len(shots), "height": 672})
    style = "margin:15px;border:1px solid #999;border-radius:14px"
    images = (
        f'<img style="{style}" src="data:image/png;base64,{base64.b64encode(png).decode()}">' for png in shots
    )
    sheet.set_content(f'<body style="margin:0;display:flex">{"".join(images)}')
    sheet.screenshot(path=IMAGES / "phone.png", omit_background=True)


def desk(page: Page) -> None:
    page.screenshot(path=IMAGES / "overview.png")
    page.goto("/ops/today/")
    page.screenshot(path=IMAGES / "today.png")
    page.locator("a[href^='/ops/records/sheet/?']").first.click()
    page.wait_for_url("**/sheet/?*")
    page.screenshot(path=IMAGES / "sheet.png")
    for name, path, link in [
        ("dispute", "disputes/?kind=conflict", "a"),
        ("period", "pay/", "a"),
        ("handover", "handovers/", "tr:has-text('Milk') a"),
    ]:
        page.goto(f"/ops/{path}")
        page.click(f"tbody {link}")
        page.wait_for_load_state()
        page.screenshot(path=IMAGES / f"{name}.png")


def main() -> None:
    afternoon = f"Etc/GMT{(datetime.now(UTC).hour - 14 + 12) % 24 - 12:+}"  # So that today has collections.
    with scratch.on("sqlite") as where, sync_playwright() as playwright:
        site = where.site(COUNTERFOIL_TIME_ZONE=afternoon)
        site.serve("--demo")
        browser = playwright.chromium.launch(**chromium.options())
        phone(browser, signed_in(browser, site, "collector", 360, 640))
        desk(signed_in(browser, site, "operator", 1200, 720))


if __name__ == "__main__":
    main()
