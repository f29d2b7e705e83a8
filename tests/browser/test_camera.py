"""The form's photo control."""

import base64

import pytest
from playwright.sync_api import expect

from records.models import Photo, Record
from tests.browser.photo_steps import (
    album,
    choose,
    colour_of,
    form_with_camera,
    from_a_camera,
    photo_state,
    photos_waiting,
    preview,
    record_with,
    take,
)
from tests.browser.steps import fill, go_back, no_signal, pending, record, save, sign_in, signal, ticket
from tests.pictures import picture
from tools.proxy import Fault

# Shrinking stops until `finish()` is called.
SLOW = """() => {
    const {toBlob} = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.toBlob = function (...given) {
        HTMLCanvasElement.prototype.toBlob = toBlob;
        window.finish = () => toBlob.apply(this, given);
    };
}"""


@pytest.fixture
def page(visit, amina):
    return form_with_camera(visit, amina)


def shown(page):
    return base64.b64decode(preview(page).get_attribute("src").partition(",")[2])


def test_a_site_with_no_photos_runs_none_of_their_code(visit, amina):
    page = visit(amina, "/records/new/")
    record(page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    loaded = page.evaluate("performance.getEntriesByType('resource').map(({name}) => name.split('/').pop())")
    assert "form.js" in loaded
    assert not {"camera.js", "camera.css", "pictures.js", "shrink.js", "uploads.js"} & set(loaded)
    expect(page.locator(".camera, [data-photo]")).to_have_count(0)


def test_save_during_shrinking_sends_it_small_and_upright(page):
    fill(page)
    page.evaluate(SLOW)
    choose(page, from_a_camera())
    expect(page.get_by_text("Preparing the photo")).to_be_visible()
    save(page)
    expect(page.locator("#record .busy")).to_be_visible()
    page.wait_for_function("() => window.finish")
    with page.expect_request("**/phone/photo?*") as upload:
        page.evaluate("finish()")
    expect(photo_state(page)).to_have_text("Photo sent")
    assert 60_000 < int(upload.value.all_headers()["content-length"]) <= 160_000 < len(from_a_camera()) / 10
    photo = Photo.objects.get()
    assert (photo.height > photo.width, colour_of(photo.image)) == (True, "red")
    expect(preview(page)).to_have_count(0)


def test_it_can_be_retaken_or_removed_and_a_bad_file_leaves_the_good_one(page):
    fill(page, "1")
    take(page, "red")
    take(page, "blue")
    choose(page, b"not a picture")
    expect(page.locator("#photo-error")).to_contain_text("cannot read that")
    save(page)
    expect(photo_state(page)).to_have_text("Photo sent")
    take(page, "lime")
    page.get_by_role("button", name="Remove").click()
    record(page, "2")
    take(page, "yellow")
    record(page, "3", type="cash")
    record(page, "4")
    pending(page, 0)
    assert album() == {1: "blue", 2: None, 3: None, 4: None}
    assert Record.objects.filter(photo_taken=True).count() == 1


def test_a_required_photo_is_insisted_on_but_a_broken_camera_loses_no_collection(visit, amina):
    page = form_with_camera(visit, amina, "required")
    for quantity in "12":  # The first answer does not stand for the second.
        fill(page, quantity)
        save(page)
        expect(page.locator("#outcome")).to_contain_text("Take a photo of this collection")
        page.get_by_role("button", name="I cannot take a photo").click()
        page.get_by_role("button", name="Yes, save it").click()
        expect(ticket(page)).to_have_text("Accepted by the server")
    assert album() == {1: None, 2: None}


def test_a_photo_alone_outlasts_a_reload_during_shrinking_and_back_with_no_signal(page, network):
    no_signal(network)
    page.goto("/records/new/")
    page.select_option("#type", "milk")
    page.evaluate(SLOW)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Take a photo", exact=True).click()
    chooser.value.set_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": picture("red", format="PNG")}
    )
    page.wait_for_function("() => window.finish")
    page.reload()
    assert colour_of(shown(page)) == "red"
    page.get_by_role("link", name="My list").click()
    expect(page.get_by_role("heading", name="On this phone")).to_be_visible()
    go_back(page)
    expect(preview(page)).to_be_visible()
    record(page, "1")
    page.reload()
    record(page, "2")
    signal(network, page)
    pending(page, 0)
    photos_waiting(page, 0)
    assert album() == {1: "red", 2: None}


def test_a_page_that_is_ended_behind_the_camera_keeps_what_was_typed_and_says_so(page):
    fill(page, "7")
    with page.expect_file_chooser():
        page.get_by_role("button", name="Take a photo", exact=True).click()
    again = page.context.new_page()
    page.close()
    again.goto("/records/new/")
    expect(again.locator("#photo-error")).to_contain_text("The page closed before the photo came")
    expect(again.locator("#quantity")).to_have_value("7")


def test_two_tabs_of_one_draft_give_its_photo_to_one_entry(page):
    fill(page, "1")
    take(page, "red")
    other = page.context.new_page()
    other.goto(page.url)
    expect(preview(other)).to_be_visible()
    other.fill("#quantity", "2")
    save(page)
    expect(photo_state(page)).to_have_text("Photo sent")
    save(other)
    other.get_by_role("button", name="Another collection").click()
    expect(ticket(other)).to_have_text("Accepted by the server")
    expect(photo_state(other)).to_have_count(0)
    assert album() == {1: "red", 2: None}


def test_the_next_person_gets_neither_a_draft_photo_nor_a_waiting_one(page, network, brian):
    network.choose = lambda method, path: Fault.BAD_GATEWAY if method == "PUT" else None
    record_with(page, "1", "red")
    pending(page, 0)
    take(page, "blue")
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_role("dialog")).to_contain_text("Photos waiting: 1")
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, "brian")
    expect(page.locator("#queue")).to_contain_text("someone else to sign in on this phone: 1")
    signal(network, page)
    record(page, "2")
    expect(ticket(page)).to_have_text("Accepted by the server")
    assert album() == {1: None, 2: None}
