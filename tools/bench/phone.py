"""The form's weight and the time that Save takes, on a throttled phone."""

import time

from playwright.sync_api import BrowserContext, Page, sync_playwright

from tools import chromium
from tools.bench import report
from tools.places import Places
from tools.proxy import Fault, Proxy
from tools.site import Site

TIMED_SAVE = """async (n) => {
    const form = document.querySelector("#record"), outcome = document.querySelector("#outcome");
    [form.source.value, form.quantity.value] = [19000 + n, n + 1];
    form.dispatchEvent(new Event("input"));
    const shown = new Promise((resolve) => {
        const ready = () => !form.quantity.value && outcome.querySelector("[data-state]") && resolve();
        new MutationObserver(ready).observe(outcome, {childList: true});
    });
    const began = performance.now();
    form.requestSubmit();
    await shown;
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - began;
}"""
WEIGHT = """[...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
    .filter((each) => each.initiatorType !== "fetch").reduce((sum, each) => sum + each.encodedBodySize, 0)"""


def measure(places: Places) -> None:
    site = places.site()
    collector = site.seed(1, 20_000, 0)[0]
    site.serve()
    with (
        sync_playwright() as playwright,
        Proxy(site.port) as network,
        playwright.chromium.launch_persistent_context(
            site.home / "profile", base_url=network.url, **chromium.options()
        ) as context,
    ):
        page = _open_form(context, network.url, collector["cookies"])
        report.line("The form's first load, KB compressed", f"{page.evaluate(WEIGHT) / 1000:.1f}")
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        saves = []
        for n in range(20):
            page.wait_for_timeout(400)
            saves.append(page.evaluate(TIMED_SAVE, n))
        report.line("Save until its state is painted, ms", report.spread(saves))
        network.choose = lambda method, path: Fault.HANG
        began = time.monotonic()
        page.goto("/records/new/")
        page.wait_for_selector("#type option[value=milk]", state="attached")
        report.line("Opening the form on a connection that hangs, s", f"{time.monotonic() - began:.1f}")
        network.release.set()
    _weigh_with_everything(site, collector["cookies"])


def _weigh_with_everything(site: Site, cookies: str) -> None:
    site.run("add_field", "milk", "fat", "--name", "Fat %", "--kind", "number", "--decimals", 1)
    site.run("add_field", "milk", "grade", "--name", "Grade", "--kind", "choice", "--choices", "A,B")
    site.query("UPDATE records_type SET place = true, photo = 'optional'")
    _weigh(site, cookies, "with fields, a place and a photo", ".camera")
    [(username,)] = site.query("SELECT username FROM accounts_user WHERE role = 'collector'")
    codes = site.query("SELECT code FROM records_source ORDER BY id LIMIT 50")
    rows = [f"Morning,{username},milk,daily,00:00,23:59,{code},7" for (code,) in codes]
    file = site.home / "rounds.csv"
    file.write_text("\n".join(["round,collector,type,days,from,until,source,usual", *rows]))
    site.run("import_rounds", file)
    _weigh(site, cookies, "with those and a round of 50 stops", ".camera", "#stop bdi")


def _weigh(site: Site, cookies: str, what: str, *parts: str) -> None:
    with sync_playwright() as playwright, playwright.chromium.launch(**chromium.options()) as browser:
        page = _open_form(browser.new_context(base_url=site.url), site.url, cookies)
        for part in parts:
            page.wait_for_selector(part)
        report.line(f"The first load {what}, KB", f"{page.evaluate(WEIGHT) / 1000:.1f}")


def _open_form(context: BrowserContext, url: str, cookies: str) -> Page:
    pairs = (cookie.split("=") for cookie in cookies.split("; "))
    context.add_cookies([{"name": name, "value": value, "url": url} for name, value in pairs])
    page = context.new_page()
    page.goto("/records/new/")
    page.wait_for_selector("[data-offline=ready]")
    return page
