"""The receipt that a collector gives a source. `--basetemp FOLDER` keeps the PDFs to look at."""

import re
from datetime import timedelta
from urllib.parse import unquote

import pytest
from django.db import transaction
from django.utils import timezone
from playwright.sync_api import expect

from records.history.events import Act
from records.models import Record, Source
from records.rounds import editions
from records.site import preferences
from tests.browser.steps import go_back, no_signal, pending, ready, record, settled, sign_in, signal
from tests.browser.test_round import COUNT_TOUCHES, PHONE, THREE, at, touches, weigh
from tests.rounds import give_round

MARY, HILL = "+254712345678", "+254722000417"
STORED = """async () => {
    const database = await new Promise((resolve) => {
        indexedDB.open("counterfoil").onsuccess = ({ target }) => resolve(target.result);
    });
    const all = database.transaction("facts").objectStore("facts").getAll();
    await new Promise((resolve) => { all.onsuccess = resolve });
    database.close();
    return JSON.stringify(all.result);
}"""


@pytest.fixture(autouse=True)
def dairy(cast, settings):
    Source.objects.filter(code="00417").update(phone=MARY, account="ACCOUNT-1")
    Source.objects.filter(code="417").update(phone=HILL)
    preferences.load()  # Or an earlier test's would be replaced later, and these with them.
    settings.SITE_NAME, settings.SITE_CONTACT = "Limuru <Dairy> & Co", "Office: 0700 111 222"


def on_a_round(visit, person):
    page = ready(visit(person, "/records/new/", viewport=PHONE))
    expect(page.locator("#progress")).to_be_visible()
    return page


def open_slip(page):
    page.locator("[data-slip]").first.click()
    expect(page.locator(".slip")).to_be_visible()
    return page.locator(".slip")


def sms(page):
    number, body = page.locator(".slip a").get_attribute("href").removeprefix("sms:").split("?&body=")
    return number, unquote(body)


def test_with_no_signal_it_is_unconfirmed_and_then_follows_the_record(visit, network, amina, olive):
    give_round(amina, THREE[:2])
    page = on_a_round(visit, amina)
    no_signal(network)
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.reload()
    at(page, "Mary Kamau", "0 of 2")
    page.evaluate("() => { navigator.share = async ({ text }) => { window.shared = text } }")
    page.evaluate(COUNT_TOUCHES)
    weigh(page)
    at(page, "José Njoroge", "1 of 2")
    assert touches(page) == 4
    assert not page.evaluate("performance.getEntries().some(({name}) => name.includes('slip'))")

    slip = open_slip(page)
    expect(slip).to_contain_text("Limuru <Dairy> & Co")
    expect(slip.locator(".state")).to_have_text("Not yet confirmed by the server")
    number, unsent = sms(page)
    assert number == MARY and "accepted" not in (unsent + slip.inner_text()).lower()
    slip.get_by_role("button", name="Share").click()
    assert page.evaluate("shared") == unsent

    signal(network, page)
    expect(slip.locator(".state")).to_have_text("Accepted by the server")
    saved = Record.objects.get()
    when = f"{timezone.localtime(saved.collected_at):%Y-%m-%d %H:%M}"
    rest = f"Milk 7.5 L\nMary Kamau (00417)\n{when}\nReceipt {saved.receipt}"
    assert unsent == f"Limuru <Dairy> & Co\nNot yet confirmed by the server\n{rest}"
    assert sms(page)[1] == f"Limuru <Dairy> & Co\nAccepted by the server\n{rest}"

    olive.send(olive.correction(saved, source="417", quantity="6"))
    signal(network, page)
    expect(slip).to_contain_text(re.compile(r"Corrected by the office6\sL.*Hill Farm"))
    assert sms(page)[0] == ""  # It has a number, but is on none of her rounds.
    olive.send(olive.selection("void", Record.objects.get()))
    signal(network, page)
    expect(slip.locator(".struck")).to_have_text("6\xa0L")
    assert "Void: does not count" in sms(page)[1]

    go_back(page)
    expect(slip).to_have_count(0)
    expect(page.locator("#quantity")).to_be_focused()


def test_a_held_entry_says_that_it_does_not_count_yet(page):
    page.fill("#source", "Mama Njeri")
    page.check("#unlisted")
    record(page, source="Mama Njeri")
    expect(open_slip(page).locator(".state")).to_have_text("Under review: does not count yet")
    page.get_by_role("button", name="Close").dblclick()
    expect(page.locator(".slip")).to_have_count(0)
    expect(page.locator("#outcome")).to_contain_text("Mama Njeri")


def test_a_records_page_gives_one_that_hears_of_a_void_and_leaves_out_the_note(page, network, olive):
    page.click("#record summary")
    page.fill("#note", "Smelt sour")
    page.fill("#reference", "S-19")
    record(page)
    page.locator("#outcome li > a").click()
    page.wait_for_selector("#slip-facts", state="attached")
    pending(page, 0)
    slip = open_slip(page)
    expect(slip).to_contain_text("S-19")
    expect(slip).not_to_contain_text("Smelt sour")
    olive.send(olive.selection("void", Record.objects.get()))
    signal(network, page)
    expect(slip.locator(".state")).to_have_text("Void: does not count")


def test_it_prints_alone_on_one_page_of_58_mm_and_of_a4(visit, amina, tmp_path):
    Source.objects.filter(code="00417").update(name="Wanjiru Nyambura Smallholder Dairy Farmers " + "W" * 30)
    page = visit(amina, amina.record(type="cash", quantity="125000").get_absolute_url(), color_scheme="dark")
    pending(page, 0)
    open_slip(page)
    for name, paper in {"roll": {"width": "58mm", "height": "110mm"}, "a4": {"format": "A4"}}.items():
        printed = page.pdf(path=tmp_path / f"{name}.pdf", **paper)
        assert len(re.findall(rb"/Type /Page\b", printed)) == 1
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 181, "height": 600})  # 48 mm.
    assert page.evaluate("document.documentElement.scrollWidth") == 181
    expect(page.locator("main:visible, .slip-actions:visible")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("main")).to_be_visible()


def test_numbers_go_with_the_round_and_after_a_loan_even_with_no_signal(visit, network, amina, brian):
    give_round(amina, ["00417"])
    lent = give_round(brian, ["417"], name="Hills")
    with transaction.atomic():
        editions.lend(lent, timezone.localdate(), amina.user, Act(None, timezone.now()))
    page = on_a_round(visit, amina)
    stored = page.evaluate(STORED)
    assert MARY in stored and HILL in stored and "ACCOUNT-1" not in stored
    give_round(amina, ["00418"])
    signal(network, page)
    settled(page, lambda: MARY not in page.evaluate(STORED))
    assert HILL in page.evaluate(STORED)
    no_signal(network)
    page.clock.set_system_time(timezone.now() + timedelta(days=1))
    page.reload()
    settled(page, lambda: HILL not in page.evaluate(STORED))


@pytest.mark.parametrize("signs_out", [True, False])
def test_the_next_person_finds_no_receipt_and_no_number(visit, amina, signs_out):
    give_round(amina, THREE)
    page = on_a_round(visit, amina)
    weigh(page)
    expect(page.locator("#outcome [data-state=accepted]")).to_be_visible()
    expect(open_slip(page)).to_contain_text(MARY)
    other = page.context.new_page()
    if signs_out:
        other.goto("/records/")
        other.get_by_role("link", name="Sign out").click()
    else:
        page.context.clear_cookies()
        other.goto("/accounts/login/")
    sign_in(other, "brian")
    expect(page.locator(".slip")).to_have_count(0)
    settled(other, lambda: MARY not in page.evaluate(STORED))
