"""What is typed or photographed outlasts a change of fields, and a save on another form."""

from playwright.sync_api import expect

from records.models import Record
from tests.browser.photo_steps import album, form_with_camera, photo_state, preview, take
from tests.browser.steps import fill, ready, record, save, signal, ticket
from tests.browser.test_own_fields import change_milk, with_catalog
from tests.helpers import CAN, FAT, give_fields


def another_form(page):
    other = page.context.new_page()
    other.goto("/records/new/")
    other.select_option("#type", "milk")
    expect(other.get_by_role("button", name="Take a photo", exact=True)).to_be_visible()
    return other


def test_typing_goes_on_where_it_was_when_a_new_field_arrives(visit, network, cast):
    give_fields("milk", CAN)
    page = with_catalog(ready(visit(cast.amina, "/records/new/")))
    fill(page)
    page.locator("#x_can").press_sequentially("Blue ")
    change_milk(cast, FAT, CAN)
    signal(network, page)
    expect(page.locator("#x_fat")).to_be_visible()
    page.keyboard.type("7")
    page.fill("#x_fat", "4")
    page.press("#x_can", "Enter")
    expect(ticket(page)).to_have_text("Accepted by the server")
    assert Record.objects.get().extra == {"can": "Blue 7", "fat": "4"}
    expect(page.locator("#x_can")).to_have_value("")


def test_the_same_collection_saved_elsewhere_with_no_photo_takes_this_one(visit, amina):
    page = form_with_camera(visit, amina)
    other = another_form(page)
    fill(page, "8")
    take(page, "red")
    record(other, "8")
    expect(ticket(other)).to_have_text("Accepted by the server")
    save(page)
    page.get_by_role("button", name="The same collection").click()
    expect(photo_state(page)).to_have_text("Photo sent")
    assert album() == {8: "red"}


def test_a_photo_with_nothing_typed_is_not_taken_for_another_collection(visit, amina):
    page = form_with_camera(visit, amina)
    other = another_form(page)
    take(page, "blue")
    page.wait_for_function("() => Object.keys(localStorage).some((name) => name.startsWith('draft '))")
    record(other, "9")
    page.goto("/records/new/")
    expect(preview(page)).to_be_visible()
    record(page, "3")
    expect(photo_state(page)).to_have_text("Photo sent")
    assert album() == {9: None, 3: "blue"}


def test_an_optional_photo_is_marked_as_an_optional_field_is(visit, amina):
    expect(form_with_camera(visit, amina).locator(".camera legend")).to_have_text("Photo Optional")
