from contextlib import contextmanager
from datetime import UTC, datetime

from playwright.sync_api import Error, expect

from tests.helpers import PASSWORD
from tools.proxy import Fault
from tools.site import eventually


def loaded(page, part):
    """A part shows before the scripts listen to it. Playwright's own wait fails on a cached page."""
    eventually(lambda: page.locator(part).first.evaluate("() => document.readyState") == "complete")


def fill(page, quantity="12.5", source="00417", type="milk"):
    loaded(page, "#quantity")
    page.select_option("#type", type, force=True)  # A single type has no row.
    page.fill("#source", source)
    page.fill("#quantity", quantity)


def save(page, **options):
    page.get_by_role("button", name="Save", exact=True).click(**options)


def record(page, quantity="12.5", **more):
    """Save through the queue, and wait until the form is ready for the next."""
    fill(page, quantity, **more)
    save(page)
    expect(page.locator("#quantity")).to_have_value("")


def go_back(page):
    try:
        page.evaluate("history.back()")  # Playwright's own waits for a load, which a cached page never fires.
    except Error as error:
        if "because of a navigation" not in error.message:  # The page may go before it has answered.
            raise


@contextmanager
def stopped_clock(page):
    """No timer that is set in here runs by itself, however slow the machine."""
    now = datetime.now(UTC)
    page.clock.set_fixed_time(now)  # Or the moment to pause at might have passed.
    page.clock.pause_at(now)
    yield page.clock
    page.clock.set_system_time(datetime.now(UTC))
    page.clock.resume()


def ticket(page):
    return page.locator("#outcome [data-state]")


def ready(page):
    expect(page.locator("[data-offline=ready]")).to_have_text("Opens with no signal")
    return page


def pending(page, count, **options):
    expect(page.locator("#queue")).to_have_attribute("data-pending", str(count), **options)


def settled(page, begun=lambda: True):
    """Wait until a round has begun, and then long enough for any request that follows it to be seen."""
    eventually(lambda: page.wait_for_timeout(50) or begun())
    page.wait_for_timeout(400)


def answered(page, begun=lambda: True):
    """Settled, with no request still open, however long the server takes."""
    settled(page, begun)
    while page.evaluate("requestsOpen"):
        settled(page, lambda: not page.evaluate("requestsOpen"))


def sign_in(page, username):
    page.fill("#username", username)
    page.fill("#password", PASSWORD)
    page.get_by_role("button", name="Sign in").click()


SYNC = ("POST", "/phone/sync")


def no_signal(network, fault=Fault.DROP_REQUEST):
    network.choose = lambda method, path: fault


def signal(network, page):
    network.choose = lambda method, path: None
    page.evaluate("dispatchEvent(new Event('online'))")
