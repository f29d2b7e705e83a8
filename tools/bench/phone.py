"""The bytes that a phone pays for, and the time that Save takes when it is throttled."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, Playwright, sync_playwright

from tools import chromium, programs
from tools.bench import air, report
from tools.meter import Meter
from tools.proxy import Fault, Proxy
from tools.scratch import Sites
from tools.site import Site, eventually, free_port

TIMED_SAVE = """async (n) => {
    const form = document.querySelector("#record"), outcome = document.querySelector("#outcome");
    form.source.value ||= 19000 + n;
    form.quantity.value = n + 1;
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
CADDYFILE = """{{
    admin off
    skip_install_trust
    auto_https disable_redirects
    storage file_system caddy
    servers {{
        protocols h1 h2
    }}
}}
https://localhost:{port} {{
    bind 127.0.0.1
    tls internal
    reverse_proxy 127.0.0.1:{upstream}
}}
"""


def measure(where: Sites) -> None:
    with sync_playwright() as playwright:
        _time(playwright, where.site())
        for secure in (False, True) if programs.CADDY.find() else (False,):
            _count(playwright, where.site(), secure)


def _time(playwright: Playwright, site: Site) -> None:
    cookies = site.seed(1, 20_000, 0)[0]["cookies"]
    site.serve()
    with (
        Proxy(site.port) as network,
        playwright.chromium.launch_persistent_context(
            site.home / "profile", **air.PHONE, **chromium.options()
        ) as context,
    ):
        page = air.open_form(
            air.signed_in(context, network.url, cookies), network.url, "[data-offline=ready]"
        )
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        report.line("Save until its state is painted, ms", _saves(page))
        network.choose = lambda method, path: Fault.HANG
        began = time.monotonic()
        page.goto(f"{network.url}/records/new/")
        page.wait_for_selector("#type option[value=milk]", state="attached")
        report.line("Opening the form on a connection that hangs, s", f"{time.monotonic() - began:.1f}")
        network.choose = lambda method, path: None
        network.release.set()
        air.add_fields(site)
        air.add_round(site)
        air.open_form(page, network.url, *air.ON_A_ROUND)
        report.line("Save on a round of 50 stops, with fields and a place, ms", _saves(page))
    site.kill()


def _saves(page: Page) -> str:
    taken = []
    for n in range(20):
        page.wait_for_timeout(400)
        taken.append(page.evaluate(TIMED_SAVE, n))
    return report.spread(taken)


def _count(playwright: Playwright, site: Site, secure: bool) -> None:
    cookies = site.seed(1, 200, 0)[0]["cookies"]
    trusting = ["--ignore-certificate-errors"]  # Caddy's own, on loopback.
    with (
        _served(site, secure) as (meter, url),
        playwright.chromium.launch(**chromium.options(), args=trusting) as browser,
    ):

        def count(what: str, parts: tuple[str, ...]) -> None:
            if not secure:
                ways = (air.OVER_HTTPS, air.OVER_HTTP)
                loads = (air.first_load(browser, url, cookies, parts, codings) for codings in ways)
                report.line(
                    f"First load, {what}, KB in Brotli and in gzip", *(f"{n / 1000:.1f}" for n in loads)
                )
            costs = air.collection(browser, meter, url, cookies, parts)
            way = "HTTP/2 and TLS" if secure else "HTTP/1.1"
            cells = (" ".join([f"{cost.bytes:,}", *cost.requests]) for cost in costs)
            report.line(f"One collection, {what}, over {way}: bytes to fill it in, and to save it", *cells)

        count("plain", ())
        air.add_fields(site)
        count("with fields and a place", air.WITH_FIELDS)
        air.add_round(site)
        count("with those on a round of 50 stops", air.ON_A_ROUND)
    site.kill()


@contextmanager
def _served(site: Site, secure: bool) -> Iterator[tuple[Meter, str]]:
    """The meter and the site's address. A secure one is behind Caddy, as a real site is."""
    port = free_port() if secure else site.port
    with Meter(port) as meter:
        url = meter.url
        if secure:
            url = site.env["COUNTERFOIL_URL"] = url.replace("http://127.0.0.1", "https://localhost")
            site.env["XDG_CONFIG_HOME"] = str(site.home)
            (site.home / "Caddyfile").write_text(CADDYFILE.format(port=port, upstream=site.port))
            site.spawn([str(programs.CADDY.require()), "run"])
            eventually(lambda: list(site.home.glob("caddy/certificates/*/localhost/*.crt")))
        site.serve()
        yield meter, url
