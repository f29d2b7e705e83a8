"""What a phone sends and receives, in bytes: the form's first load, and one collection."""

from dataclasses import dataclass
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Page

from tools.meter import Meter
from tools.site import Site

PHONE: dict[str, Any] = {
    "user_agent": "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/156.0.0.0 Mobile Safari/537.36",
    "permissions": ["geolocation"],
    "geolocation": {"latitude": -1.1071234567891, "longitude": 36.6431234567891, "accuracy": 12.345678901234},
}
OVER_HTTPS, OVER_HTTP = "gzip, br", "gzip"  # The codings that a browser offers.
WITH_FIELDS = ("#x_fat", "[data-place=found]", ".camera")
ON_A_ROUND = (*WITH_FIELDS, "#stop bdi")
WEIGHT = """[...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
    .filter(({name}) => !name.includes("/phone/catalog"))
    .reduce((sum, each) => sum + each.encodedBodySize, 0)"""
HAS_FETCHED = "(path) => performance.getEntriesByType('resource').some(({name}) => name.includes(path))"


@dataclass(frozen=True)
class Cost:
    requests: list[str]
    bytes: int


def add_fields(site: Site) -> None:
    site.run("add_field", "milk", "fat", "--name", "Fat %", "--kind", "number", "--decimals", 1)
    site.run("add_field", "milk", "grade", "--name", "Grade", "--kind", "choice", "--choices", "A,B")
    site.query("UPDATE records_type SET place = true, photo = 'optional'")


def add_round(site: Site) -> None:
    [(username,)] = site.query("SELECT username FROM accounts_user WHERE role = 'collector'")
    codes = site.query("SELECT code FROM records_source ORDER BY id LIMIT 50")
    rows = [f"Morning,{username},milk,daily,00:00,23:59,{code},7" for (code,) in codes]
    file = site.home / "rounds.csv"
    file.write_text("\n".join(["round,collector,type,days,from,until,source,usual", *rows]))
    site.run("import_rounds", file)


def signed_in(context: BrowserContext, url: str, cookies: str) -> Page:
    """The server adds the rest of its cookies with the first page."""
    pairs = (cookie.split("=") for cookie in cookies.split("; "))
    context.add_cookies([{"name": name, "value": value, "url": url} for name, value in pairs])
    context.set_default_timeout(120_000)
    return context.new_page()


def open_form(page: Page, url: str, *parts: str) -> Page:
    page.goto(f"{url}/records/new/")
    page.wait_for_function(HAS_FETCHED, arg="/phone/rounds")  # It comes last.
    for part in parts:
        page.wait_for_selector(part)
    return page


def first_load(browser: Browser, url: str, cookies: str, parts: tuple[str, ...], codings: str) -> int:
    """The bodies of all that the page asks for, but for the list of sources."""
    # A service worker would fill the cache in a coding of its own.
    takes = {"Accept-Encoding": codings}
    with browser.new_context(**PHONE, service_workers="block", extra_http_headers=takes) as context:
        page = signed_in(context, url, cookies)
        open_form(page, url, *parts).wait_for_load_state("networkidle")
        return int(page.evaluate(WEIGHT))


def collection(
    browser: Browser, meter: Meter, url: str, cookies: str, parts: tuple[str, ...]
) -> tuple[Cost, Cost]:
    """Of filling the form in, and of saving it."""
    with browser.new_context(**PHONE) as context:
        page = open_form(signed_in(context, url, cookies), url, "[data-offline=ready]", *parts)
        _taken(page, meter)
        if parts != ON_A_ROUND:
            page.fill("#source", "50")
            page.wait_for_function(HAS_FETCHED, arg="/phone/done")
        page.fill("#quantity", "12.5")
        if parts:
            page.fill("#x_fat", "3.5")
        filling = _taken(page, meter)
        page.click("#record > button")
        page.wait_for_selector("#outcome [data-state=accepted]")
        return filling, _taken(page, meter)


def _taken(page: Page, meter: Meter) -> Cost:
    page.wait_for_timeout(1000)  # For any request that follows.
    return Cost(*meter.take())
