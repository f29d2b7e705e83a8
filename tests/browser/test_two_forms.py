"""One collection typed on two forms is saved once, and two collections are two, however alike."""

from playwright.sync_api import expect

from tests.browser.steps import fill, pending, ready, record, save, ticket
from tests.helpers import books


def another_tab(page):
    tab = page.context.new_page()
    tab.goto("/records/new/")
    return ready(tab)


def test_a_draft_that_was_typed_again_elsewhere_and_saved_is_not_offered(page):
    second = another_tab(page)
    fill(page, "43")
    page.goto("/records/")
    record(second, "43")
    page.goto("/records/new/")
    expect(ready(page).locator("[data-entries=latest] li")).to_have_count(1)
    expect(page.locator("#quantity")).to_have_value("")
    assert page.evaluate("Object.keys(localStorage).filter((name) => name.startsWith('draft'))") == []


def test_saving_what_another_form_has_saved_meanwhile_asks(page):
    second = another_tab(page)
    fill(page, "43")
    record(second, "43")
    save(page)
    page.get_by_role("button", name="The same collection").click()
    expect(ticket(page)).to_have_attribute("data-state", "accepted")
    assert books() == {"milk": (1, 43)}


def test_an_identical_collection_typed_later_on_a_used_form_is_kept(page):
    key = page.input_value("[name=token]")
    record(page, "14")
    pending(page, 0)
    page.context.set_offline(True)
    page.goto(f"/records/new/{key}/")
    fill(page, "14")
    page.reload()
    expect(page.locator("#quantity")).to_have_value("14")
    page.context.set_offline(False)
    save(page)
    page.get_by_role("button", name="Another collection").click()
    expect(ticket(page)).to_have_attribute("data-state", "accepted")
    assert books() == {"milk": (2, 28)}


def test_a_draft_outlives_another_tab_saving_something_else_over_it(page):
    fill(page, "8")
    second = another_tab(page)
    expect(second.locator("#quantity")).to_have_value("8")
    record(second, "9", source="417")
    page.wait_for_function("() => Object.values(localStorage).some((draft) => draft.includes('00417'))")
    page.goto("/records/new/")
    expect(page.locator("#quantity")).to_have_value("8")


def test_a_draft_comes_back_saying_that_its_date_had_no_time(page):
    fill(page, "8")
    page.click("summary")
    page.locator("#collected_at").press_sequentially("03302025")
    save(page)
    page.reload()
    expect(page.locator("#collected_at-error")).to_have_text(
        "Give both the date and the time, or clear both."
    )
