"""Sign-ins that end, and phones that change hands."""

from playwright.sync_api import expect

from accounts.models import SignIn
from tests.browser.steps import no_signal, pending, record, sign_in, ticket
from tests.helpers import books
from tools.proxy import Fault


def test_a_sign_in_that_expires_mid_queue_loses_nothing(page):
    record(page, "1")
    pending(page, 0)
    SignIn.objects.all().delete()
    record(page, "2")
    expect(ticket(page)).to_have_text("Sign in to send")
    page.locator("#queue").get_by_role("link", name="Sign in").click()
    pending(page, 1)
    sign_in(page, "amina")
    pending(page, 0)
    assert books() == {"milk": (2, 3)}


def test_signing_out_offline_holds_and_the_next_user_sees_and_sends_nothing_of_the_last(page, network, amina):
    left_open = page.context.new_page()
    left_open.goto("/records/")
    no_signal(network)
    record(page, "77")
    page.get_by_role("link", name="Sign out").click()
    expect(page.locator("dialog")).to_contain_text("Not yet confirmed: 1")
    page.locator("dialog").get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/accounts/login/")
    page.goto("/records/")
    for tab in (page, left_open):
        expect(tab.get_by_text("You are signed out.", exact=True)).to_be_visible()
        expect(tab.get_by_text("77\xa0L")).to_be_hidden()

    network.choose = lambda method, path: None
    page.goto("/records/?wait")
    sign_in(page, "brian")
    page.get_by_role("link", name="Record", exact=True).click()
    record(page, "1")
    expect(page.locator("[data-state]")).to_have_text(["Accepted by the server"])
    assert books() == {"milk": (1, 1)}

    page.get_by_role("link", name="Sign out").click()
    sign_in(page, "amina")
    expect(page.locator("[data-state]")).to_have_text(["Accepted by the server"])
    assert books(collector=amina.user) == {"milk": (1, 77)}


def test_a_page_from_the_cache_belongs_to_whoever_signed_in_last(page, network, brian):
    SignIn.objects.all().delete()
    record(page, "77")
    page.goto("/accounts/login/")
    network.choose = lambda method, path: None if method == "POST" else Fault.DROP_REQUEST
    sign_in(page, "brian")
    page.wait_for_url(f"{network.url}/")
    record(page, "5")
    expect(page.locator("[data-state]")).to_have_text(["Accepted by the server"])
    assert books() == books(collector=brian.user) == {"milk": (1, 5)}
