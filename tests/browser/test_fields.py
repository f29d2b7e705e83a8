"""The phone follows the server's list of fields, and opens what was stored under an earlier list."""

from playwright.sync_api import expect

from records.models import Dispute, Record, Type
from records.values import content, fields, kinds
from tests.browser.steps import fill, no_signal, pending, ready, record, save, signal, ticket
from tests.helpers import books, milliseconds

ENTRIES = """async () => {
    const opening = indexedDB.open("counterfoil", 1);
    await new Promise((resolve) => { opening.onsuccess = resolve });
    const reading = opening.result.transaction("entries").objectStore("entries").getAll();
    await new Promise((resolve) => { reading.onsuccess = resolve });
    return reading.result;
}"""
PUT = """async ([entries, facts]) => {
    const opening = indexedDB.open("counterfoil", 1);
    await new Promise((resolve) => { opening.onsuccess = resolve });
    const writing = opening.result.transaction(["entries", "facts"], "readwrite");
    for (const entry of entries) writing.objectStore("entries").put(entry);
    for (const [name, value] of Object.entries(facts)) writing.objectStore("facts").put(value, name);
    await new Promise((resolve) => { writing.oncomplete = resolve });
}"""


def test_a_field_added_to_the_list_is_checked_saved_and_cleared(visit, network, amina, request):
    fields.FIELDS.append(fields.Field("churn", kinds.Line(3), "Churn", ""))
    content.SENT.append("churn")
    request.addfinalizer(fields.FIELDS.pop)
    request.addfinalizer(content.SENT.pop)
    page = ready(visit(amina, "/records/new/"))
    no_signal(network)  # The server has no column for it.
    page.click("summary")
    page.get_by_label("Churn").fill("1234")
    fill(page)
    save(page)
    expect(page.locator("#churn-error")).to_have_text("Shorten this to 3 characters.")
    page.fill("#churn", " 123 ")
    record(page)
    expect(page.locator("#churn")).to_have_value("")
    expect(page.locator("#churn-error")).to_have_text("")
    assert [entry["content"]["churn"] for entry in page.evaluate(ENTRIES)] == ["123"]


def test_a_quantity_outside_the_range_is_asked_about(visit, amina):
    Type.objects.filter(code="milk").update(low=1000, high=200_000)
    page = ready(visit(amina, "/records/new/"))
    fill(page, "1250")
    save(page)
    expect(page.locator("dialog")).to_contain_text("Is 1,250\xa0L right?")
    page.get_by_role("button", name="No, change it").click()
    record(page, "125")
    expect(ticket(page)).to_have_text("Accepted by the server")
    assert books() == {"milk": (1, 125)}


def test_an_entry_of_the_first_release_is_known_again_and_sent(page, network, amina):
    key, owner = page.input_value("[name=token]"), str(amina.user.uuid)
    typed = {"type": "milk", "source": "00417", "quantity": "12.5"}
    stored = {
        "owner": owner,
        "key": key,
        "content": typed | {"collected_at": "", "reference": "", "note": "", "unlisted": ""},
        "summary": {"type": "Milk", "unit": "L", "source": "Mary Kamau", "quantity": "12.5"},
        "saved_at": milliseconds(),
        "format": 1,
        "number": 1,
        "clock_went_back": False,
        "pending": 1,
        "state": "saved",
    }
    no_signal(network)
    page.evaluate(PUT, [[stored], {f"last number of {owner}": 1}])
    fill(page)
    save(page)
    page.get_by_role("button", name="The same collection").click()
    expect(page.locator("#quantity")).to_have_value("")
    assert len(page.evaluate(ENTRIES)) == 1
    signal(network, page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    pending(page, 0)
    assert (Record.objects.get().key, Dispute.objects.count()) == (key, 0)


def test_a_catalog_that_another_release_folded_is_folded_again(page, network):
    name = "مُحَمَّد"
    catalog = {"version": 1, "types": [], "sources": [["7", name, "", f"7 {name} "]]}
    no_signal(network)
    page.evaluate(PUT, [[], {"catalog": catalog}])
    page.reload()
    page.locator("#source").press_sequentially("محم")
    expect(page.locator(".picks button")).to_contain_text(name)
