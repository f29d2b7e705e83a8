"""A restore with nothing to carry over loses whoever was added after the backup, but not their phone."""

import json
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from accounts.models import User
from records.models import Dispute, Photo
from records.phones.rescue_files import MOST_ENTRIES
from tests.accounts.test_getting_in import card
from tests.browser.photo_steps import form_with_camera, photo_state, record_with
from tests.browser.steps import no_signal, pending, ready, record, sign_in, ticket
from tests.helpers import books
from tools.site import PASSWORD

PHONE = {"viewport": {"width": 360, "height": 640}}
# Copies of the first entry, under the numbers that follow it.
MULTIPLY = """async (count) => {
    const { result, transact } = await import(modules.src.replace("page.js", "phone/database.js"));
    await transact("readwrite", async (entries, facts) => {
        const [first] = await result(entries.getAll());
        const copy = { ...first, pending: 0, state: "accepted" };
        for (let number = 2; number <= count; number++)
            entries.add({ ...copy, number, key: String(number).padStart(32, "0") });
        facts.put(count, `last number of ${first.owner}`);
    });
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, username):
    page.fill("#username", username)
    page.fill("#password", PASSWORD)
    press(page, "Sign in")
    expect(page.locator("#who")).to_have_text(username)
    return page


def rescue_button(page):
    return page.get_by_role("button", name="Save a rescue file")


def saved_file(page):
    with page.expect_download() as download:
        rescue_button(page).click()
    return Path(download.value.path()).read_bytes()


def accepted(page, quantity, source="00001"):
    record(page, quantity, source=source)
    expect(ticket(page)).to_have_text("Accepted by the server")
    pending(page, 0)


def bring_in(desk, file, whose=None):
    desk.goto("/ops/phones/rescue/")
    upload = {"name": "rescue.json", "mimeType": "application/json", "buffer": file}
    desk.set_input_files("#file", upload)
    press(desk, "Import")
    if whose:
        desk.select_option("#person", whose)
        desk.set_input_files("#file", upload)
        press(desk, "Import")
    return desk.get_by_text("Entries from")


@pytest.mark.process
@pytest.mark.slow
def test_what_a_lost_server_accepted_comes_back_and_counts_once(visit, new_site):
    site = new_site()
    site.furnish(["amina"])
    site.run("add_user", "olive", "--role", "operator")
    site.serve("--workers", "1")
    amina = ready(enter(visit(None, "/records/new/", url=site.url, **PHONE), "amina"))
    accepted(amina, "1")
    site.run("backup", "before")
    accepted(amina, "2", "00002")
    amina.goto("about:blank")
    site.run("add_user", "dan", "--role", "collector")
    dan = ready(enter(visit(None, "/records/new/", url=site.url, **PHONE), "dan"))
    accepted(dan, "10")
    accepted(dan, "20", "00003")

    site.kill()
    empty = new_site()  # Its data directory and database take the place of the site's.
    site.env, site.database_url, site.sqlite = empty.env, empty.database_url, empty.sqlite
    site.run("restore", site.home / "before", "--no-input")
    site.run("add_user", "dan", "--role", "collector")
    site.serve("--workers", "1")

    dan.evaluate("dispatchEvent(new Event('online'))")  # The form was open all along.
    expect(dan.locator("#queue").get_by_role("link", name="Sign in")).to_be_visible()
    file = saved_file(dan)
    dan.reload()
    expect(dan.get_by_text("Entries that dan saved on this phone: 2.")).to_be_visible()
    assert "/accounts/login/" in dan.url and saved_file(dan) == file

    # He signs in as the new person, so now only an operator is offered the file.
    ready(enter(dan, "dan"))
    expect(dan.locator("[data-state], [data-rescue]")).to_have_count(0)
    dan.get_by_role("link", name="Sign out").click()
    desk = enter(dan, "olive")
    desk.goto("/ops/phones/restores/")
    desk.get_by_role("link", name="Import a rescue file").click()
    assert saved_file(desk) == file

    expect(bring_in(desk, file, "dan")).to_contain_text("0 already here, 2 held")
    amina.goto("/records/new/")
    hers = saved_file(amina)
    expect(bring_in(desk, hers)).to_contain_text("1 already here, 1 held")
    desk.goto("/ops/disputes/")
    press(desk, "All that are open here: 3")
    desk.get_by_label("Record them as they were sent").check()
    press(desk, "Show the effect")
    desk.fill("#reason", "Lost with the disk")
    press(desk, "Decide 3 disputes")
    expect(desk.get_by_text("Decided: 3 of the 3")).to_be_visible()

    expect(bring_in(desk, file, "dan")).to_contain_text("2 already here, 0 held")
    desk.goto("/ops/phones/restores/")
    expect(desk.get_by_role("row", name="dan").locator("td")).to_have_text(["dan", "2", "0"])
    ready(enter(amina, "amina"))
    accepted(amina, "4", "00003")
    counted = "SELECT username, quantity FROM records_record JOIN accounts_user u ON u.id = collector_id"
    assert sorted(site.query(counted)) == [
        *(("amina", litres * 1000) for litres in (1, 2, 4)),
        *(("dan", litres * 1000) for litres in (10, 20)),
    ]
    site.run("verify")


def shut_out(page):
    page.context.clear_cookies(name="sessionid")
    page.goto("/accounts/login/")


def test_only_an_operator_is_offered_the_entries_of_someone_who_signed_out(page, olive):
    accepted(page, "1", "00417")
    page.get_by_role("link", name="Sign out").click()
    page.wait_for_url("**/accounts/login/", wait_until="networkidle")
    expect(rescue_button(page)).to_have_count(0)
    sign_in(page, "olive")
    expect(page.locator("#who")).to_be_visible()
    page.goto("/ops/phones/rescue/")
    expect(page.get_by_text("Entries that amina saved on this phone: 1.")).to_be_visible()
    assert json.loads(saved_file(page))["entries"][0]["source_name"] == "Mary Kamau"


def test_what_waited_for_a_lost_account_stops_waiting_once_it_is_brought_in(visit, amina, brian, olive):
    page = form_with_camera(visit, amina)
    page.route("**/phone/sync", lambda route: route.abort())
    record_with(page, "1", "red")
    pending(page, 1)
    shut_out(page)
    file = saved_file(page)
    User.objects.filter(username="amina").update(uuid=uuid4())
    page.unroute("**/phone/sync")
    waiting = page.get_by_text("Waiting for someone else")
    ready(enter(page, "brian"))
    page.wait_for_load_state("networkidle")
    expect(waiting).to_be_visible()
    olive.upload("/ops/phones/rescue/", "rescue.json", file, person="brian")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#queue")).to_have_text("Nothing is waiting on this phone")
    assert (Dispute.objects.get().collector, Photo.objects.count()) == (brian.user, 1)


def test_the_page_of_a_qr_card_offers_the_file_first(page, ada, brian):
    accepted(page, "1", "00417")
    page.context.clear_cookies(name="sessionid")
    page.goto(card(ada, brian)[1])
    assert len(json.loads(saved_file(page))["entries"]) == 1


def test_the_file_has_sent_photos_and_doubles_nothing_that_the_site_has(visit, amina, olive):
    page = form_with_camera(visit, amina)
    record_with(page, "1", "red")
    expect(photo_state(page)).to_have_text("Photo sent")
    shut_out(page)
    data = saved_file(page)
    file = json.loads(data)
    assert (list(file["photos"]), file["entries"][0]["was"]) == (["1"], "accepted")
    olive.upload("/ops/phones/rescue/", "rescue.json", data)
    assert (books(), Photo.objects.count(), Dispute.objects.count()) == ({"milk": (1, 1)}, 1, 0)


def test_with_no_signal_a_full_file_keeps_the_unsent_and_the_newest_and_says_so(page, network):
    no_signal(network)
    record(page)
    page.evaluate(MULTIPLY, MOST_ENTRIES + 2)
    numbers = [entry["number"] for entry in json.loads(saved_file(page))["entries"]]
    assert numbers == [1, *range(4, MOST_ENTRIES + 3)]
    expect(page.locator("dialog")).to_contain_text("did not fit in the file: 2.")
