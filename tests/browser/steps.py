from playwright.sync_api import expect

from tests.helpers import PASSWORD
from tools.proxy import Fault
from tools.site import eventually


def fill(page, quantity="12.5", source="00417", type="milk"):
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
    page.evaluate("history.back()")  # Playwright's own waits for a load, which a cached page never fires.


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
