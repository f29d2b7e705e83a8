import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from accounts.models import SignIn
from records.models import Dispute
from tests.browser.steps import fill, save
from tests.helpers import PASSWORD, books
from tests.routes import furnished
from tools.proxy import Fault

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


def decide(page, key, reason):
    page.keyboard.press(key)
    page.keyboard.type(reason)
    page.keyboard.press("Enter")


def test_a_conflict_goes_from_back_and_retype_to_the_collector_reading_the_decision(visit, amina, olive):
    phone = visit(amina, "/records/new/", java_script_enabled=False)
    # A page kept from before it was sent, as the back-forward cache keeps one.
    kept = phone.content()
    address = phone.url
    fill(phone)
    save(phone)
    expect(phone.get_by_text("Accepted by the server")).to_be_visible()
    phone.route(address, lambda route: route.fulfill(body=kept, content_type="text/html"))
    phone.go_back()
    fill(phone, "15")
    save(phone)
    expect(phone.get_by_text("The first stands")).to_be_visible()
    phone.get_by_role("button", name="A correction").click()
    expect(phone.get_by_text("The office knows")).to_be_visible()

    desk = visit(olive, "/ops/disputes/")
    desk.get_by_role("link", name="Sent twice").click()
    expect(desk.get_by_text("says that the second is a correction")).to_be_visible()
    desk.wait_for_load_state()
    decide(desk, "2", "The can held 15")
    expect(desk.get_by_text("No disputes match")).to_be_visible()

    phone.get_by_role("link", name="My list").click()
    expect(phone.locator("li", has_text="Corrected by the office")).to_contain_text("The can held 15")
    assert books() == {"milk": (1, 15)}


def test_the_second_of_two_operators_is_told_who_decided_what(visit, cast):
    path = f"/ops/disputes/{cast.amina.dispute().id}/"
    first, second = visit(cast.olive, path), visit(cast.oscar, path)
    decide(first, "1", "Two cans")
    expect(first.get_by_text("Decided.")).to_be_visible()
    decide(second, "3", "A slip of the thumb")
    expect(second.get_by_text("olive has already decided this. Recorded.")).to_contain_text(
        "A slip of the thumb"
    )
    assert books() == {"milk": (2, 27.5)}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault.BAD_GATEWAY, "Not confirmed"),
        (Fault.DROP_ANSWER, "No answer"),
        (Fault.HANG, "No answer"),
        (Fault.PORTAL, "No answer"),
    ],
)
def test_a_failed_request_shows_a_message_and_keeps_the_input(visit, network, amina, olive, fault, message):
    path = f"/ops/disputes/{amina.dispute().id}/"
    page = visit(olive, path)
    page.evaluate("htmx.config.timeout = 1500" if fault is Fault.HANG else "0")
    network.spoil("POST", path, *[fault] * 9)
    decide(page, "1", "Two cans")
    expect(page.locator(".trouble .banner:visible")).to_contain_text(message)
    expect(page.locator("#reason")).to_have_value("Two cans")
    network.spoil("POST", path)
    page.evaluate("htmx.config.timeout = 15000")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Decided.")).to_be_visible()
    assert books() == {"milk": (2, 27.5)}


def test_being_signed_out_or_refused_keeps_the_input(visit, amina, olive):
    page = visit(olive, f"/ops/disputes/{amina.dispute().id}/")
    SignIn.objects.all().delete()
    decide(page, "1", "Two cans")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in, then try again").click()
    opened.value.fill("#username", "olive")
    opened.value.fill("#password", PASSWORD)
    opened.value.get_by_role("button", name="Sign in").click()
    opened.value.wait_for_url("**/ops/")
    for role, message in [("collector", "The server refused that"), ("operator", "Decided.")]:
        type(olive.user).objects.filter(username="olive").update(role=role)
        page.press("#reason", "Enter")
        expect(page.get_by_text(message)).to_be_visible()
    assert Dispute.objects.get().reason == "Two cans"


def test_a_search_is_in_the_address_and_survives_a_failure(visit, network, amina, olive):
    wanted, other = amina.record(), amina.record(source="417")
    page = visit(olive, "/ops/records/")
    page.get_by_label("Search").fill("mary")
    expect(page.get_by_text(other.receipt)).to_be_hidden()
    expect(visit(olive, page.url).locator("tbody tr")).to_have_text([re.compile(wanted.receipt)])
    network.choose = lambda method, path: Fault.BAD_GATEWAY
    page.get_by_label("Search").fill("hill")
    expect(page.locator(".trouble .banner:visible")).to_be_visible()
    expect(page.get_by_label("Search")).to_have_value("hill")


def test_ticking_every_row_approves_the_page(visit, amina, olive):
    amina.record(), amina.record(quantity="1"), amina.record(type="cash", quantity="5")
    page = visit(olive, "/ops/records/?type=milk")
    page.get_by_label("Select every row").check()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("heading", name="2 records")).to_be_visible()
    page.get_by_role("button", name="Approve").click()
    page.wait_for_url("**/ops/records/?type=milk")
    assert books(status="approved") == {"milk": (2, 13.5)}


@pytest.mark.axe
@pytest.mark.parametrize(("scheme", "width"), [("light", 360), ("dark", 1280)])
def test_no_page_has_a_serious_fault_or_scrolls_sideways(visit, cast, scheme, width):
    options = {"color_scheme": scheme, "viewport": {"width": width, "height": 740}}
    addresses = furnished(cast)
    phone, desk = visit(cast.amina, "/", **options), visit(cast.ada, "/", **options)
    faults, pages = [], 0
    for name, address in addresses.items():
        page = desk if address.startswith("/ops/") else phone
        reply = page.request.get(address)
        if reply.ok and reply.text().lower().startswith("<!doctype"):
            page.goto(address)
            page.wait_for_load_state("networkidle")
            page.evaluate(AXE.read_text())
            found = page.evaluate("axe.run().then((result) => result.violations)")
            faults += [
                (name, v["id"], v["nodes"][0]["html"])
                for v in found
                if v["impact"] in ("serious", "critical")
            ]
            faults += [(name, "too wide")] * (page.evaluate("document.documentElement.scrollWidth") > width)
            pages += 1
    assert faults == [] and pages > 25
