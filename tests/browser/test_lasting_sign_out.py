from playwright.sync_api import expect

from accounts.models import SignIn
from tests.browser.steps import no_signal, record, sign_in


def test_an_offline_sign_out_outlasts_the_cookie_that_a_script_set(page, network, amina):
    no_signal(network)
    record(page, "77")
    page.get_by_role("link", name="Sign out").click()
    page.locator("dialog").get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/accounts/login/")
    page.context.clear_cookies(name="signed_out")  # As Safari does after seven days.

    network.choose = lambda method, path: None
    page.goto("/records/?wait")
    assert "/accounts/login/" in page.url and not SignIn.objects.filter(user=amina.user).exists()
    sign_in(page, "amina")
    expect(page.locator("[data-state]")).to_have_text(["Accepted by the server"])
