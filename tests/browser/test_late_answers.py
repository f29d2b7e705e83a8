"""An answer that lands after a newer one, a sign-out or a sign-in. Each test forces the order."""

import pytest
from playwright.sync_api import expect

from accounts.models import SignIn
from records.models import Source
from tests.browser.steps import SYNC, answered, fill, pending, ready, record, save, settled, sign_in, signal
from tests.browser.test_round import THREE, states, weigh
from tests.browser.test_source_receipt import MARY, STORED, on_a_round
from tests.helpers import books, form_in
from tests.rounds import give_round
from tools.proxy import Fault

# Holds the next answer from an address until letGo(), and marks it, so that it can be told from another.
HOLD = """(held) => {
    const send = fetch;
    window.fetch = async (address, options) => {
        if (!address.startsWith(held)) return send(address, options);
        window.fetch = send;
        const answer = await send(address, options);
        const body = (await answer.text()).replaceAll("Morning", "Held back");
        await new Promise((resolve) => { window.letGo = resolve });
        return new Response(body, { headers: answer.headers });
    };
}"""


@pytest.fixture
def on_round(visit, amina):
    Source.objects.filter(code="00417").update(phone=MARY)
    give_round(amina, THREE)
    return on_a_round(visit, amina)


def another_tab(page, path="/records/?wait"):
    tab = page.context.new_page()
    tab.goto(path)
    answered(ready(tab))
    return tab


def ask_and_hold(page, network, address):
    page.evaluate(HOLD, address)
    signal(network, page)
    page.wait_for_function("() => window.letGo")


def let_go(page):
    page.evaluate("letGo()")
    answered(page)


def sign_out(tab):
    tab.get_by_role("link", name="Sign out").click()
    tab.wait_for_selector("#username")


def rename(admin, code, name):
    address = f"/ops/setup/sources/{Source.objects.get(code=code).id}/"
    admin.send(form_in(admin.get(address), "name") | {"name": name})


def test_numbers_that_arrive_after_the_sign_out_are_not_kept(on_round, network):
    other = another_tab(on_round)
    ask_and_hold(on_round, network, "/phone/rounds")
    sign_out(other)
    on_round.evaluate("letGo()")
    settled(on_round, lambda: "Held back" in on_round.evaluate(STORED))
    assert MARY not in on_round.evaluate(STORED)


def test_signing_out_on_the_servers_own_page_drops_the_numbers_too(on_round):
    on_round.goto("/accounts/logout/")
    assert MARY in on_round.evaluate(STORED)
    on_round.locator("main form").evaluate("(form) => setTimeout(() => form.submit())")
    on_round.wait_for_selector("#username")
    settled(on_round, lambda: MARY not in on_round.evaluate(STORED))


def test_one_tabs_older_rounds_do_not_replace_anothers_newer(on_round, network, brian):
    ask_and_hold(on_round, network, "/phone/rounds")
    brian.record(source="00418")
    another_tab(on_round)
    expect(states(on_round)).to_have_text(["To do", "Done", "To do"])
    let_go(on_round)
    assert "Held back" not in on_round.evaluate(STORED)
    expect(states(on_round)).to_have_text(["To do", "Done", "To do"])


def test_news_that_comes_during_a_download_is_fetched_after_it(on_round, network, amina):
    ask_and_hold(on_round, network, "/phone/rounds")
    give_round(amina, THREE[:2])
    network.seen.clear()
    signal(network, on_round)
    answered(on_round, lambda: (*SYNC, None) in network.seen)
    let_go(on_round)
    expect(on_round.locator("#progress")).to_have_text("0 of 2")


def test_a_form_takes_the_catalog_that_another_tab_fetched_and_not_its_own_older_one(page, network, ada):
    rename(ada, "417", "Valley Farm")
    ask_and_hold(page, network, "/phone/catalog")
    rename(ada, "417", "River Farm")
    another_tab(page)
    page.fill("#source", "river")
    expect(page.locator(".picks button")).to_contain_text("River Farm")
    let_go(page)
    assert "Valley Farm" not in page.evaluate(STORED)


def test_a_receipt_that_is_still_loading_at_a_sign_out_does_not_open(visit, amina):
    page = visit(amina, "/records/new/", service_workers="block")
    record(page)
    pending(page, 0)
    held = []
    page.route("**/slip.css", lambda route: held.append(route))
    page.locator("[data-slip]").click()
    settled(page, lambda: held)
    other = page.context.new_page()
    other.goto("/records/")
    sign_out(other)
    expect(page.get_by_text("You are signed out.", exact=True)).to_be_visible()
    held[0].continue_()
    expect(page.locator("link[href$='slip.css'], .slip")).to_have_count(0)


def test_a_question_is_not_left_for_the_next_person_to_answer(on_round):
    weigh(on_round)
    expect(states(on_round)).to_have_text(["Done", "To do", "To do"])
    on_round.keyboard.type("4")
    on_round.locator("#stops").get_by_role("button", name="Mary").click()
    save(on_round)
    expect(on_round.get_by_role("dialog")).to_contain_text("7.5")
    sign_out(another_tab(on_round))
    expect(on_round.get_by_role("dialog")).to_have_count(0)
    assert books() == {"milk": (1, 7.5)}


def test_a_late_answer_to_an_ended_sign_in_does_not_end_the_next(page, network, caplog):
    other = another_tab(page)
    SignIn.objects.all().delete()
    network.spoil(*SYNC, Fault.HOLD_ANSWER)
    page.evaluate("dispatchEvent(new Event('online'))")
    settled(page, lambda: '"status": 401' in caplog.text)
    other.goto("/accounts/login/")
    sign_in(other, "amina")
    fill(other)
    network.release.set()
    answered(page)
    assert "sessionid" in [cookie["name"] for cookie in page.context.cookies()]
    save(other)
    expect(other.locator("#outcome [data-state]")).to_have_text("Accepted by the server")
