"""The form's weight and the time that Save takes, on a throttled phone."""

import time

from playwright.sync_api import sync_playwright

from tools import chromium
from tools.bench import report
from tools.places import Places
from tools.proxy import Fault, Proxy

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
        cookies = (cookie.split("=") for cookie in collector["cookies"].split("; "))
        context.add_cookies([{"name": name, "value": value, "url": network.url} for name, value in cookies])
        page = context.new_page()
        page.goto("/records/new/")
        page.wait_for_selector("[data-offline=ready]")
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
